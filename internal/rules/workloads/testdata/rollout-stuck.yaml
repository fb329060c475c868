about: The new pod is OOMKilled while the old one serves.
anchors:
- &deployment {kind: Deployment, metadata: {namespace: shop, name: web}}
- &new {namespace: shop, name: web-2, creationTimestamp: 40s ago, labels: {app: web, pod-template-hash: b}, ownerReferences: [{kind: ReplicaSet, name: web-b, controller: true}]}
objects:
- *n1
- *n2
- *web
- {<<: *web1, metadata: {namespace: shop, name: web-1, labels: {app: web, pod-template-hash: a}, ownerReferences: [{kind: ReplicaSet, name: web-a, controller: true}]}}
- kind: Pod
  metadata: *new
  spec: {nodeName: n2, containers: [{name: app, resources: {limits: {memory: 64Mi}}}]}
  status:
    phase: Running
    conditions: [{type: Ready, status: "False", lastTransitionTime: 40s ago}]
    containerStatuses: [{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]
- {<<: *webSlice, endpoints: [*web1Ready]}
- {<<: *deployment, spec: {replicas: 1, template: {metadata: {labels: {app: web}}}}, status: {replicas: 2, readyReplicas: 1, updatedReplicas: 1}}
expect:
- {reason: RolloutStuck, cause: OOMKilled, object: Service shop/web, severity: warning, says: [Deployment web, 64Mi, 1 of 1 pod]}
nearMiss:
  about: The new pod is starting.
  objects: [{kind: Pod, metadata: *new, status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}}]
variants:
- about: A quota leaves no room for the surge pod.
  remove: [Pod shop/web-2]
  objects:
  - <<: *deployment
    status:
      replicas: 1
      updatedReplicas: 0
      conditions: [{type: ReplicaFailure, status: "True", message: 'pods "web-b-x" is forbidden: exceeded quota: count, requested: pods=1, used: pods=1, limited: pods=1'}]
  expect: [{reason: RolloutStuck, cause: QuotaExceeded, object: Service shop/web, severity: warning}]
- about: The deadline has passed with no new pod.
  remove: [Pod shop/web-2]
  objects: [{<<: *deployment, status: &late {replicas: 1, updatedReplicas: 0, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}]
  expect: [{reason: RolloutStuck, cause: Unexplained, object: Service shop/web, severity: warning}]
- about: The rollout is paused.
  remove: [Pod shop/web-2]
  objects: [{<<: *deployment, spec: {paused: true}, status: *late}]
- about: The deadline had passed, and the rollout has finished since.
  remove: [Pod shop/web-2]
  objects: [{<<: *deployment, status: {<<: *late, updatedReplicas: 1}}]
- about: The template changed in the second in which the old pod was made.
  objects: [&sameSecond {kind: Pod, metadata: {namespace: shop, name: web-1, creationTimestamp: 40s ago}}]
  expect: [{reason: RolloutStuck, cause: OOMKilled, object: Service shop/web, severity: warning}]
- about: So it did, and the new pod is starting.
  objects:
  - *sameSecond
  - {kind: Pod, metadata: *new, status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}}
