about: The pods of two workloads stop answering on one Ready node.
anchors:
- &probing {nodeName: n1, containers: [{name: main, readinessProbe: {httpGet: {path: /, port: 80}}}]}
- &stopped
  phase: Running
  podIP: 10.0.0.1
  conditions: [{type: Ready, status: "False", lastTransitionTime: 5m ago}]
  containerStatuses: [{name: main, started: true, state: {running: {startedAt: 59m ago}}}]
- &webPod {namespace: shop, name: web-1, labels: {app: web}, ownerReferences: [{kind: StatefulSet, name: web, controller: true}]}
- &cartPod {namespace: shop, name: cart-1, ownerReferences: [{kind: StatefulSet, name: cart, controller: true}]}
- &probe {kind: Event, metadata: {namespace: shop, name: e}, involvedObject: {kind: Pod, namespace: shop, name: web-1}, type: Warning, reason: Unhealthy, lastTimestamp: 10s ago}
- &ownFaults
  - {reason: NoReadyEndpoints, object: Service shop/web, severity: critical}
  - &cartDown {reason: NoReadyPods, object: StatefulSet shop/cart, severity: critical}
objects:
- *n1
- *n2
- *web
- {kind: Pod, metadata: *webPod, spec: *probing, status: *stopped}
- {kind: Pod, metadata: *cartPod, spec: *probing, status: *stopped}
- {<<: *webSlice, endpoints: [*web1Unready]}
- {<<: *probe, message: 'Readiness probe failed: Get "http://10.0.0.1:80/": context deadline exceeded'}
expect:
- {reason: NodeFailsProbes, cause: PodsUnreachable, object: Node n1, severity: critical, says: [shop/cart-1, pod network]}
- {reason: NoReadyEndpoints, cause: PodsUnreachable, object: Service shop/web, severity: critical, causedBy: NodeFailsProbes, says: [node n1]}
- {<<: *cartDown, causedBy: NodeFailsProbes}
nearMiss:
  about: They answer again.
  objects:
  - {kind: Pod, metadata: *webPod, status: {<<: *running, containerStatuses: null}}
  - {kind: Pod, metadata: *cartPod, status: {<<: *running, containerStatuses: null}}
  - {<<: *webSlice, endpoints: [*web1Ready]}
variants:
- about: A pod answers that it is unwell, so the network works.
  objects: [{<<: *probe, message: 'Readiness probe failed: HTTP probe failed with statuscode: 503'}]
  expect: *ownFaults
- about: Another probed pod there is Ready.
  objects: [{kind: Pod, metadata: {namespace: shop, name: other}, spec: *probing, status: *running}]
  expect: *ownFaults
- about: A replica on another node has stopped too.
  objects: [{kind: Pod, metadata: {<<: *cartPod, name: cart-2}, spec: {<<: *probing, nodeName: n2}, status: *stopped}]
  expect: *ownFaults
- about: Their liveness probes time out too, so the kubelet keeps killing them.
  objects:
  - kind: Pod
    metadata: *webPod
    spec: &killing {containers: [{name: main, readinessProbe: {httpGet: {path: /, port: 80}}, livenessProbe: {httpGet: {path: /, port: 80}, initialDelaySeconds: 60}}]}
    status: &looping
      containerStatuses:
      - {name: main, restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: Error, exitCode: 143, startedAt: 150s ago, finishedAt: 20s ago}}}
  - {kind: Pod, metadata: *cartPod, spec: *killing, status: *looping}
  - {<<: *probe, count: 9, message: &timeout 'Liveness probe failed: Get "http://10.0.0.1:80/": context deadline exceeded'}
  - {<<: *probe, count: 9, message: *timeout, metadata: {namespace: shop, name: e2}, involvedObject: {kind: Pod, namespace: shop, name: cart-1}}
  expect:
  - {reason: NodeFailsProbes, object: Node n1, severity: critical}
  - {reason: NoReadyEndpoints, object: Service shop/web, severity: critical, causedBy: NodeFailsProbes}
  - {<<: *cartDown, causedBy: NodeFailsProbes}
