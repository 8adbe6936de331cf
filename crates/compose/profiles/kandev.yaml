# yaml-language-server: $schema=profile.schema.json
profile: podwright/v1
name: kandev
description: A long-lived pod for a Kandev agent session, from an administrator's PodTemplate.

template: {kinds: [PodTemplate], oneDocument: true, maxBytes: 262144}

parameters:
  namespace: {format: dns-label}
  platform: {allowed: [linux/amd64, linux/arm64]}
  main_container: {format: dns-label, default: kandev-agent}

  instance_id: {format: label-value}
  executor_id: {format: label-value}
  profile_id: {format: label-value}
  task_id: {format: label-value}
  session_id: {format: label-value}
  environment_id: {format: label-value}
  task_owned: {type: boolean, default: false, description: The pod belongs to a task and outlives one session.}
  pod_name:
    format: dns-subdomain
    default: {$join: [kandev-, {$hash: $instance_id, digits: 16}]}

  workspace.mode: {allowed: [empty_dir, managed_pvc, existing_claim], aliases: [workspace_mode]}
  workspace.size: {type: quantity, min: 1n, aliases: [workspace_size], when: &managed {workspace.mode: managed_pvc}}
  workspace.storage_class: {format: dns-subdomain, optional: true, aliases: [workspace_storage_class], when: *managed}
  workspace.access_modes:
    type: list
    default: [ReadWriteOnce]
    allowed: [ReadWriteOnce, ReadOnlyMany, ReadWriteMany, ReadWriteOncePod]
    contains: [ReadWriteOnce, ReadWriteMany, ReadWriteOncePod]
    aliases: [workspace_access_modes]
    when: *managed
  managed_claim_name: {format: dns-subdomain, default: {$join: [$pod_name, -workspace]}, when: *managed}
  workspace.claim_name: {format: dns-subdomain, aliases: [workspace_claim_name], when: {workspace.mode: existing_claim}}
  workspace.size_limit:
    {type: quantity, min: 1n, optional: true, aliases: [workspace_size_limit], when: {workspace.mode: empty_dir}}
  runtime_size_limit: {type: quantity, min: 1n, optional: true}
  auth_size_limit: {type: quantity, min: 1n, optional: true}

  control_port: {type: integer, min: 1, max: 65535, default: 8765}
  working_dir: {format: absolute-path, default: /workspace}
  command: {type: list, minItems: 1, default: [sh, -c], expand: true}
  start_script:
    description: Waits for the launcher, loads the variables that it delivered, prepares once, and becomes agentctl.
    expand: true
    default: |
      set -eu
      until [ -e /opt/kandev/start ]; do sleep 1; done
      set -a
      for file in /opt/kandev/*.env /run/kandev/*.env; do
        if [ -f "$file" ]; then . "$file"; fi
      done
      set +a
      if [ -f /opt/kandev/prepare.sh ] && [ ! -e /opt/kandev/prepared ]; then
        sh /opt/kandev/prepare.sh
        touch /opt/kandev/prepared
      fi
      exec /opt/kandev/agentctl
  args: {type: list, default: [$start_script], expand: true}

  risky_settings: {allowed: [warning, error], default: warning}
  bootstrap_hazards: {allowed: [warning, error], default: warning}
  strict_sidecars: {type: boolean, default: false, description: Keeps `HOME` and `envFrom` out of every container.}
  allowed_finalizers: {type: list, default: []}

roles:
  main: {name: $main_container, required: true}
  companion: {except: main}

inject:
  object: {apiVersion: v1, kind: Pod}
  pod:
    metadata:
      name: $pod_name
      namespace: $namespace
      labels: &labels
        app.kubernetes.io/name: kandev-agent
        app.kubernetes.io/managed-by: kandev
        app.kubernetes.io/instance: $instance_id
        app.kubernetes.io/component: {$lookup: $task_owned, in: {"true": task-environment, "false": agent-session}}
        kandev.ai/executor-id: $executor_id
        kandev.ai/profile-id: $profile_id
        kandev.ai/instance-id: $instance_id
        kandev.ai/task-id: $task_id
        kandev.ai/session-id: $session_id
        kandev.ai/environment-id: $environment_id
        kandev.ai/ownership-version: {$when: task_owned, $value: task-v1}
      annotations: &nonce
        kandev.ai/create-nonce: {$random: 64}
    spec:
      restartPolicy: Always
      os: {name: linux}
      automountServiceAccountToken: {$default: false}
      nodeSelector:
        kubernetes.io/os: linux
        kubernetes.io/arch: {$lookup: $platform, in: {linux/amd64: amd64, linux/arm64: arm64}}
      volumes:
        - name: kandev-runtime
          emptyDir: {sizeLimit: $runtime_size_limit}
        - name: kandev-auth
          emptyDir: {medium: Memory, sizeLimit: $auth_size_limit}
        - name: kandev-workspace
          emptyDir: {$when: {workspace.mode: empty_dir}, sizeLimit: $workspace.size_limit}
          persistentVolumeClaim:
            $when: {workspace.mode: [managed_pvc, existing_claim]}
            claimName: {$lookup: $workspace.mode, in: {managed_pvc: $managed_claim_name}, else: $workspace.claim_name}
  containers:
    main:
      command: $command
      args: $args
      workingDir: $working_dir
      ports:
        - {name: kandev-agentctl, containerPort: $control_port, protocol: TCP}
      volumeMounts:
        - {name: kandev-runtime, mountPath: /opt/kandev}
        - {name: kandev-auth, mountPath: /run/kandev}
        - {name: kandev-workspace, mountPath: /workspace}
  companions:
    - $when: *managed
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: $managed_claim_name, namespace: $namespace, labels: *labels, annotations: *nonce}
      spec:
        accessModes: $workspace.access_modes
        volumeMode: Filesystem
        storageClassName: $workspace.storage_class
        resources: {requests: {storage: $workspace.size}}

grants:
  - {to: companion, volume: kandev-workspace, path: /workspace}

rules:
  - fields:
      - metadata.generateName
      - metadata.uid
      - metadata.resourceVersion
      - metadata.creationTimestamp
      - metadata.deletionTimestamp
      - metadata.ownerReferences
      - metadata.finalizers
      - metadata.managedFields
      - spec.nodeName
      - spec.os
  - {fields: [metadata.generation], allowed: [0]}
  - labels: [kandev.ai/*]
    annotations: [kandev.ai/*]
    env: [AGENTCTL_*, KANDEV_*]
    paths: [/opt/kandev, /run/kandev, /workspace]
  - {in: main, env: [HOME]}
  - {in: main, fields: [envFrom], message: &env_from it could bring in reserved variables}
  - {in: all, env: [HOME], when: strict_sidecars}
  - {in: all, fields: [envFrom], message: *env_from, when: strict_sidecars}

  - fields: [spec.automountServiceAccountToken]
    denied: [true]
    severity: $risky_settings
    message: the agent could act as the pod's service account
  - fields: ["spec.volumes[].projected.sources[].serviceAccountToken"]
    severity: $risky_settings
    message: the agent could act as the pod's service account
  - fields: [spec.hostNetwork, spec.hostPID, spec.hostIPC]
    denied: [true]
    severity: $risky_settings
    message: it shares a namespace of the node
  - fields: ["spec.volumes[].hostPath"]
    severity: $risky_settings
    message: it exposes the node's files
  - fields: [spec.shareProcessNamespace]
    denied: [true]
    severity: $risky_settings
    message: a companion could read the agent's credentials through /proc
  - in: all
    fields: ["ports[].hostPort"]
    allowed: [0]
    severity: $risky_settings
    message: it opens a port on the node
  - in: all
    fields: [securityContext.privileged, securityContext.allowPrivilegeEscalation]
    denied: [true]
    severity: $risky_settings
    message: it raises the container's privileges
  - in: all
    fields: [securityContext.capabilities.add]
    severity: $risky_settings
    message: it raises the container's privileges
  - fields: ["spec.**.securityContext.runAsUser"]
    denied: [0]
    severity: $risky_settings
    message: that is the root user
  - fields: ["spec.**.seccompProfile.type", "spec.**.appArmorProfile.type"]
    denied: [Unconfined]
    severity: $risky_settings
    message: &unconfined it turns confinement off
  - fields: ["spec.**.procMount", 'metadata.annotations["container.apparmor.security.beta.kubernetes.io/*"]']
    denied: [Unmasked, unconfined]
    severity: $risky_settings
    message: *unconfined

  - in: main
    fields: [livenessProbe, readinessProbe, startupProbe, lifecycle, restartPolicy]
    severity: $bootstrap_hazards
    message: &hazard it can stop or stall a pod that is waiting to be bootstrapped
  - {fields: [spec.activeDeadlineSeconds], severity: $bootstrap_hazards, message: *hazard}
  - nodeKeys: [beta.kubernetes.io/os, beta.kubernetes.io/arch]
    severity: $bootstrap_hazards
    message: it can contradict the platform's node selector

drift:
  finalizers: $allowed_finalizers
