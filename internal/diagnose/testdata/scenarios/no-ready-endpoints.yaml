about: The only pod is old and fails its probe.
anchors: [&young {namespace: shop, name: web-1, labels: {app: web}, creationTimestamp: 1m ago}]
objects:
- *n1
- *web
- {<<: *web1, status: {<<: *unready, containerStatuses: [{name: app, image: "web:2", state: {running: {}}}]}}
- {<<: *webSlice, endpoints: [*web1Unready]}
expect:
- {reason: NoReadyEndpoints, object: Service shop/web, severity: critical, says: [0/1 ready, readiness probe]}
nearMiss:
  about: A new pod is still starting.
  objects: [{kind: Pod, metadata: *young}]
  expect: [{reason: NoReadyEndpoints, object: Service shop/web, severity: info}]
variants:
- about: A bad image will not pass.
  objects: [{kind: Pod, metadata: *young, status: {containerStatuses: [{name: app, image: "web:typo", state: {waiting: {reason: ImagePullBackOff}}}]}}]
  expect: [{reason: NoReadyEndpoints, object: Service shop/web, severity: critical, says: ["web:typo", ImagePullBackOff]}]
- about: A readiness gate holds healthy containers back.
  objects:
  - <<: *web1
    spec: {readinessGates: [{conditionType: target-health.elbv2.k8s.aws/web}]}
    status: {containerStatuses: null, conditions: [{type: Ready, status: "False", reason: ReadinessGatesNotReady}, {type: ContainersReady, status: "True"}]}
  expect: [{reason: NoReadyEndpoints, object: Service shop/web, severity: critical, says: [target-health.elbv2.k8s.aws/web, owns the gate]}]
- about: The slices alone show it.
  unseen: [pods]
  expect: [{reason: NoReadyEndpoints, object: Service shop/web, severity: critical, says: [cannot be seen]}]
- about: The pods alone show it.
  unseen: [endpointslices]
  expect: [{reason: NoReadyEndpoints, object: Service shop/web, severity: critical}]
- {about: Finished pods never warn., objects: [{<<: *web1, status: {phase: Succeeded}}, {<<: *webSlice, endpoints: []}]}
