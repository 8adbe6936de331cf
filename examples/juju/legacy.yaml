dnsPolicy: Default
initContainers:
  - {name: prepare, image: "busybox:1.36"}
containers:
  - name: wiki
    image: wiki:4
    config: {WORKERS: 4}
    readinessProbe: {tcpSocket: {port: 3000}}
    files:
      - {name: conf, mountPath: /etc/wiki, files: {z.ini: z=1, a.ini: a=1}}
