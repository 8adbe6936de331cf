apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  namespace: store
  labels:
    app.kubernetes.io/name: NAME
    app.kubernetes.io/part-of: store
    app.kubernetes.io/version: "1.4.2"
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: NAME
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: NAME
      annotations:
        prometheus.io/scrape: "true"
    spec:
      serviceAccountName: NAME
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
      containers:
        - name: web
          image: registry.example/store/NAME:1.4.2
          args: ["serve", "--listen=:8080"]
          ports:
            - name: http
              containerPort: 8080
          env:
            # Read once, at start-up.
            - name: LOG_LEVEL
              valueFrom:
                configMapKeyRef:
                  name: NAME
                  key: log-level
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: REGION
              value: eu-west
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 256Mi
          readinessProbe:
            httpGet:
              path: /ready
              port: http
            periodSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: settings
              mountPath: /etc/shop
              readOnly: true
      volumes:
        - name: settings
          configMap:
            name: NAME
---
apiVersion: v1
kind: Service
metadata:
  name: NAME
  namespace: store
  labels:
    app.kubernetes.io/name: NAME
spec:
  selector:
    app.kubernetes.io/name: NAME
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: NAME
  namespace: store
  labels:
    app.kubernetes.io/name: NAME
data:
  log-level: info
  shop.toml: |
    [cache]
    size = "64MB"
    lifetime = "10m"

    [database]
    host = "NAME-db.store.svc"
    pool = 20
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: NAME-reader
  namespace: store
  labels:
    app.kubernetes.io/name: NAME
rules:
  - apiGroups: [""]
    resources: [configmaps, endpoints]
    verbs: [get, list, watch]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: NAME-report
  namespace: store
  labels:
    app.kubernetes.io/name: NAME
spec:
  schedule: "15 3 * * 1-5"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: report
              image: registry.example/store/NAME:1.4.2
              command:
                - /bin/sh
                - -c
                - shop report --since yesterday | gzip > /tmp/report.gz
              envFrom:
                - configMapRef:
                    name: NAME
              resources:
                requests:
                  cpu: 500m
                  memory: 1Gi
