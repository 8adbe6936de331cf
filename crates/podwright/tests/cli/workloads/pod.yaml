# Close to many rules, and breaks none.
apiVersion: v1
kind: Pod
metadata: {generateName: web-}
spec:
  hostNetwork: true
  dnsConfig: {searches: [., _tcp.example.com.]}
  tolerations: [{operator: Exists}]
  resources: {limits: {cpu: 2}}
  initContainers:
  - {name: setup, image: setup, resources: {requests: {cpu: 2}}, ports: [{containerPort: 80}]}
  - {name: proxy, image: proxy, restartPolicy: Always, readinessProbe: {tcpSocket: {port: 81}}}
  containers:
  - name: web
    image: web
    ports: [{containerPort: 80}, {containerPort: 80, protocol: UDP}]
    env: [{name: 1st name}, {name: NODE, value: "", valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
    resources: {requests: {cpu: 1.0001}, limits: {cpu: 1001m, example.com/gpu: 1}}
    lifecycle: {preStop: {sleep: {seconds: 30}}}
    volumeMounts: [{name: scratch, mountPath: /a, subPath: a..b}]
  volumes: [{name: scratch}]
---
apiVersion: v1
kind: Pod
metadata: {name: containers}
spec:
  initContainers:
  - name: web
    image: setup
    livenessProbe: {exec: {command: [ok]}} #> conflict
  containers:
  - name: web #> duplicate
    image: " web" #> invalid-format
    imagePullPolicy: always #> unsupported-value
    ports:
    - {containerPort: 70000} #> out-of-range
    - {containerPort: 80, hostPort: 80, name: http_port} #> invalid-name
    - {containerPort: 81, hostPort: 80} #> duplicate
    env:
    - {name: A=b} #> invalid-name
    - {name: B, value: x, valueFrom: {secretKeyRef: {name: a, key: b}}} #> conflict
    - {name: C, valueFrom: {fieldRef: {fieldPath: status.phase}}} #> unsupported-value
    - {name: D, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Ki}}} #> unsupported-value
    - {name: E, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "+1"}}} #> unsupported-value
    envFrom: [{prefix: A}] #> required
    livenessProbe: {httpGet: {port: "80"}} #> invalid-name
    startupProbe: {grpc: {port: 80}, successThreshold: 2} #> out-of-range
    lifecycle: {preStop: {sleep: {seconds: 31}}} #> out-of-range
---
apiVersion: v1
kind: Pod
metadata: {name: resources}
spec:
  resources: {limits: {memory: 1Gi}} #> resources
  containers:
  - name: web
    image: web
    resources:
      claims: [{name: gpu}] #> undefined-reference
      limits:
        cpu: 1
        gpu: 1 #> resources
        example.com/half: 500m #> resources
        hugepages-2Mi: 3Mi #> resources
      requests:
        cpu: 1001m #> resources
        memory: 2Gi
        example.com/gpu: 1 #> resources
---
apiVersion: v1
kind: Pod
metadata: {name: volumes}
spec:
  containers:
  - name: web
    image: web
    volumeMounts:
    - {name: confg, mountPath: /a} #> undefined-reference
    - {name: config, mountPath: /a} #> duplicate
    - {name: config, mountPath: /b, subPath: ../x} #> invalid-format
    - {name: config, mountPath: /c, mountPropagation: Bidirectional} #> conflict
    volumeDevices: [{name: host, devicePath: /dev/a}] #> conflict
  volumes:
  - {name: config, configMap: {name: a, defaultMode: 644}} #> out-of-range
  - {name: host, hostPath: {path: /a}, emptyDir: {}} #> conflict
  - {name: share, nfs: {path: /a}} #> required
  - {name: disk, iscsi: {targetPortal: a, iqn: disk, lun: 0}} #> invalid-format
  - name: all
    projected:
      sources:
      - secret: {name: a, items: [{key: a, path: same}]}
      - configMap: {name: a, items: [{key: a, path: same}]} #> duplicate
      - serviceAccountToken: {path: token, expirationSeconds: 60} #> out-of-range
---
apiVersion: v1
kind: Pod
metadata:
  name: placement
  annotations:
    container.apparmor.security.beta.kubernetes.io/gone: unconfined #> undefined-reference
spec:
  os: {name: linux}
  hostNetwork: true
  dnsPolicy: None
  dnsConfig: {nameservers: [dns.example]} #> invalid-format
  tolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}] #> conflict
  topologySpreadConstraints: [{maxSkew: 0, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}] #> out-of-range
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {}}] #> required
  securityContext:
    sysctls: [{name: net.core.somaxconn, value: "1"}] #> conflict
    seccompProfile: {type: Localhost} #> required
    windowsOptions: {runAsUserName: a} #> conflict
  containers:
  - name: web
    image: web
    ports: [{containerPort: 80, hostPort: 8080}] #> conflict
    securityContext: {privileged: true, allowPrivilegeEscalation: false} #> conflict
