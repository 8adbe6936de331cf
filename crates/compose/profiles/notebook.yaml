# yaml-language-server: $schema=profile.schema.json
profile: podwright/v1
name: notebook
description: One user's notebook server, with a home directory that outlives it.

parameters:
  user: {description: Any login; names are made from its hash.}
  name: {format: dns-label, default: {$join: [notebook-, {$hash: $user, digits: 12}]}}
  home_size: {type: quantity, min: 1Mi, default: 5Gi}
  gpus: {type: integer, min: 0, default: 0, description: The most that the user may ask for.}
  labels: {type: map, default: {}}

roles:
  notebook: {name: notebook, required: true}
  helper: {except: notebook}

inject:
  object:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: $name}
    spec:
      replicas: 1
      strategy: {type: Recreate}
      selector: {matchLabels: {notebook.example/server: $name}}
  pod:
    metadata:
      labels: {notebook.example/server: $name, $spread: $labels}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: {$default: 1000}, fsGroup: 100}
      volumes: [{name: home, persistentVolumeClaim: {claimName: $name}}]
  containers:
    all:
      securityContext: {allowPrivilegeEscalation: false}
    notebook:
      env: [{name: NOTEBOOK_USER, value: $user}, {$default: {name: TZ, value: UTC}}]
      ports: [{name: notebook, containerPort: 8888}]
      volumeMounts: [{name: home, mountPath: /home/user}]
  companions:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: $name}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: $home_size}}}

grants:
  - {to: helper, volume: home, path: /home/user, readOnly: true}

rules:
  - {allowHostPaths: [], allowSecrets: []}
  - {fields: ["spec.**.serviceAccountToken"]}
  - {fields: [spec.hostNetwork, spec.hostPID, spec.hostIPC], denied: [true]}
  - {in: all, fields: [resources.limits.memory], required: true, max: 16Gi, message: nodes are shared}
  - {in: notebook, fields: ['resources.*["nvidia.com/gpu"]'], max: $gpus}
  - {in: [helper, init], fields: ['resources.*["nvidia.com/gpu"]']}
