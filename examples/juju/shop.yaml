version: 3
service: {scalePolicy: serial}
configMaps:
  tuning: {CACHE: "64"}
serviceAccount:
  roles:
    - rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
    - global: true
      rules: [{apiGroups: [""], resources: [nodes], verbs: [list]}]
containers:
  - name: api
    imageDetails: {imagePath: "reg.example.com/shop:2", username: bot, password: example}
    ports: [{name: http, containerPort: 8080}]
    envConfig:
      NODE: {field: {path: spec.nodeName}}
      DEBUG: false
      all: {config-map: {name: tuning}}
    volumeConfig:
      - name: motd
        mountPath: /etc/motd.d
        files: [{path: hello, content: hi, mode: 0444}]
