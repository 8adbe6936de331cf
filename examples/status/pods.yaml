# In the shape of `kubectl get pods,events -o yaml`, with only the fields that matter here.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    status:
      phase: Running
      conditions: [{type: Ready, status: "True"}]
      containerStatuses: [{name: main, ready: true, state: {running: {}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: api, namespace: shop, uid: 5d1c}
    status:
      phase: Running
      conditions: [{type: Ready, status: "False"}]
      containerStatuses: [{name: main, ready: false, state: {running: {}}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: worker, namespace: shop}
    spec: {nodeName: node-1}
    status:
      phase: Running
      containerStatuses:
        - name: main
          restartCount: 5
          state: {waiting: {reason: CrashLoopBackOff}}
          lastState: {terminated: {exitCode: 137, reason: OOMKilled}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: trainer, namespace: shop, creationTimestamp: "2025-03-01T09:00:00Z"}
    status:
      phase: Pending
      conditions:
        - type: PodScheduled
          status: "False"
          reason: Unschedulable
          message: "0/3 nodes are available: 3 Insufficient nvidia.com/gpu."
  - apiVersion: v1
    kind: Pod
    metadata: {name: old, namespace: shop, deletionTimestamp: "2025-03-01T09:05:00Z", finalizers: [example.com/drain]}
    status: {phase: Succeeded}
  - apiVersion: v1
    kind: Pod
    metadata: {name: backup, namespace: shop}
    status: {phase: Succeeded}
  - apiVersion: v1
    kind: Pod
    metadata: {name: report, namespace: shop}
    status: {phase: Failed, reason: Evicted, message: "The node was low on resource: memory."}
  - apiVersion: v1
    kind: Event
    metadata: {name: api.1, namespace: shop}
    involvedObject: {kind: Pod, name: api, uid: 5d1c}
    type: Warning
    reason: Unhealthy
    message: "Readiness probe failed: HTTP probe failed with statuscode: 503"
