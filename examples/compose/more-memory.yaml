spec:
  containers:
    - name: worker
      resources:
        limits: {memory: 2Gi}
