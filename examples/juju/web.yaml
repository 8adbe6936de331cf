version: 3
containers:
  - name: web
    image: nginx:1.29
    ports: [{containerPort: 80}]
    envConfig: {WORKERS: 4}
