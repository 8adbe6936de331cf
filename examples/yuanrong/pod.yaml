apiVersion: v1
kind: Pod
metadata:
  name: function-agent-warm-0
  labels: {app: function-agent-warm}
spec:
  containers:
  - {name: runtime-manager, image: "runtime-manager:1"}
