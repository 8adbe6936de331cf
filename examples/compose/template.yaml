spec:
  containers:
    - name: worker
      image: registry.example/render:4
      env:
        - {name: PREVIEW, value: "on"}
