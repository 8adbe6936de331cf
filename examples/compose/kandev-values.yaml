namespace: default
platform: linux/amd64
instance_id: i-204
executor_id: e-1
profile_id: p-1
task_id: t-88
session_id: s-12
environment_id: v-3
workspace: {mode: managed_pvc, size: 10Gi}
