apiVersion: v1
kind: Service
metadata: {name: 1st}
spec:
  ports: [{port: 80}]
  externalIPs: [192.0.2.01] #> invalid-format
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: web
    restartPolicy: Never
    restartPolicyRules: [{action: Restart}] #> required
    env: [{name: A, valueFrom: {fileKeyRef: {volumeName: model, path: a, key: A}}}] #> conflict
  volumes: [{name: model, image: {}}] #> required
