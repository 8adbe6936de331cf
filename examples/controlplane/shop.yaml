# A web shop with settings, a password, an autoscaler and a public address.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-settings
data:
  CURRENCY: EUR
---
apiVersion: v1
kind: Secret
metadata:
  name: shop-database
stringData:
  password: example-only
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      nodeSelector: {disk: ssd}
      containers:
        - name: web
          image: example.com/shop:4.2
          ports:
            - {name: web, containerPort: 3000}
          envFrom:
            - configMapRef: {name: shop-settings}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          readinessProbe:
            httpGet: {path: /ready, port: web}
          volumeMounts:
            - {name: database, mountPath: /etc/database}
            - {name: cache, mountPath: /tmp}
      volumes:
        - name: database
          secret: {secretName: shop-database}
        - name: cache
          emptyDir: {}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: shop
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector: {app: shop}
  ports:
    - {port: 80, targetPort: web}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: shop, port: {number: 80}}
