apiVersion: v1
kind: Service
metadata: {name: 1st} #> invalid-name
spec:
  externalTrafficPolicy: Local #> conflict
  ipFamilies: [IPv4, IPv6] #> conflict
  ports:
  - {name: http, port: 80, nodePort: 30080} #> conflict
  - {port: 80} #> duplicate, required
---
apiVersion: v1
kind: Service
metadata: {name: balanced}
spec:
  type: LoadBalancer
  clusterIP: None #> conflict
  loadBalancerSourceRanges: [192.0.2.1] #> invalid-format
  ports: [{port: 80, nodePort: 8080}] #> warning cluster-state
---
{apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  a/b: x #> invalid-name
  same: x
binaryData: {same: eA==} #> duplicate
---
apiVersion: v1
kind: Secret
metadata: {name: pull}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: user:password} #> invalid-format
---
apiVersion: v1
kind: Secret
metadata: {name: split-between-both-maps}
type: kubernetes.io/tls
data: {tls.crt: ""}
stringData: {tls.key: ""}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOncePod, ReadOnlyMany] #> conflict
  resources: {requests: {storage: 0}} #> out-of-range
---
apiVersion: v1
kind: Namespace
metadata:
  name: team.a #> invalid-name
  labels: {pod-security.kubernetes.io/enforce: strict} #> unsupported-value
