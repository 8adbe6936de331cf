# yaml-language-server: $schema=../../crates/compose/profiles/profile.schema.json
profile: podwright/v1
name: batch

parameters:
  job: {format: dns-label}
  memory_cap: {type: quantity, default: 4Gi}

roles:
  worker: {name: worker, required: true}

inject:
  object: {apiVersion: batch/v1, kind: Job, metadata: {name: $job}}
  pod:
    spec:
      restartPolicy: Never
      volumes: [{name: results, emptyDir: {}}]
  containers:
    worker:
      workingDir: {$default: /results}
      volumeMounts: [{name: results, mountPath: /results}]

rules:
  - {env: [BATCH_*], allowHostPaths: []}
  - {in: all, fields: [resources.limits.memory], max: $memory_cap, message: nodes are shared}
