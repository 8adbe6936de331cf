apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: gone, mountPath: /a}]}] #> warning pods-refused
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  dnsConfig: {searches: [.]} #> invalid-name
  containers:
  - name: web
    image: web
    restartPolicy: Never #> conflict
    lifecycle: {preStop: {sleep: {seconds: 0}}} #> out-of-range
