apiVersion: v1
kind: PodTemplate
template:
  metadata:
    labels: {team: search}
  spec:
    containers:
      - name: kandev-agent
        image: registry.example/toolbox:9
      - name: watcher
        image: registry.example/watcher:1
        volumeMounts:
          - {name: kandev-workspace, mountPath: /workspace, readOnly: true}
