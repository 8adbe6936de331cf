apiVersion: apps/v1
kind: Deployment
metadata: {name: my_app} #> invalid-name
spec:
  minReadySeconds: 600 #> conflict
  strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}} #> conflict
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: wbe}} #> selector-mismatch
    spec:
      restartPolicy: Never #> unsupported-value
      containers: [{name: web, image: web}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {rollingUpdate: {maxSurge: 1}} #> conflict
  selector: {} #> required
  template: {spec: {containers: [{name: agent, image: agent}]}}
---
# Accepted, though no pod will be.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a-name-that-leaves-no-room-for-the-hash-of-a-revision} #> warning pods-refused
spec:
  selector: {matchLabels: {app: db}}
  volumeClaimTemplates:
  - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
      - name: db
        image: "db\n" #> warning pods-refused
        volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: model, image: {reference: model}}] #> warning feature-gate
---
apiVersion: v1
kind: ReplicationController
metadata: {name: takes-its-selector-from-the-template}
spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  selector: {matchLabels: {app: db}} #> conflict
  backoffLimitPerIndex: 1 #> conflict
  podFailurePolicy:
    rules:
    - {action: FailJob, onExitCodes: {operator: In, values: [0, 1]}} #> unsupported-value
    - {action: Ignore, onExitCodes: {operator: In, values: [1], containerName: gone}} #> undefined-reference
  template:
    metadata: {labels: {app: db}}
    spec: #> required
      containers: [{name: migrate, image: db}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: 0 0 * * 7 #> schedule
  timeZone: europe/paris #> schedule
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4
      successPolicy: {rules: [{succeededIndexes: 0-4}]} #> invalid-format
      template: {spec: {restartPolicy: Never, containers: [{name: report, image: report}]}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: v1, kind: Deployment, name: web} #> invalid-format
  minReplicas: 3
  maxReplicas: 2 #> conflict
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization}}} #> required
  behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 3600}]}} #> out-of-range
