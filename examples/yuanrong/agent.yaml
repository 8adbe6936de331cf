apiVersion: apps/v1
kind: Deployment
metadata:
  name: function-agent
  namespace: default
spec:
  selector:
    matchLabels: {app: function-agent}
  template:
    metadata:
      labels: {app: function-agent}
    spec:
      containers:
      - name: runtime-manager
        image: runtime-manager:1
        env:
        - {name: CPU4COMP, value: "1000"}
        - {name: DS_WORKER_PORT, value: "31501"}
      - name: function-agent
        image: function-agent:1
