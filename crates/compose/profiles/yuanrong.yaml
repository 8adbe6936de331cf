# yaml-language-server: $schema=profile.schema.json
profile: podwright/v1
name: yuanrong
description: What an openYuanrong instance may add to the platform's pod. Each power is refused until it is granted.

parameters:
  protected_volumes:
    type: list
    default: [sts-config, etcd-client-certs]
    description: The template's volumes that an instance may not mount.
  host_paths: {type: list, default: [], description: "The node's folders that it may mount, and all below them."}
  secrets: {type: list, default: [], description: "The Secrets that it may mount or read variables from."}
  accounts: {type: list, default: [], description: "The service accounts that it may run as."}
  images: {type: list, default: [], description: "The images that it may give `runtime-manager`."}
  system: {type: boolean, default: false, description: "Whether it may be a system function."}
  privileged: {type: boolean, default: false, description: "Whether its containers may have power over the node."}

roles:
  manager: {name: runtime-manager}

rules:
  - volumes: $protected_volumes
    message: it is one of the `protected_volumes`
  - allowHostPaths: $host_paths
    message: the parameter `host_paths` grants them
  - allowSecrets: $secrets
    message: the parameter `secrets` grants them
  - fields: [spec.serviceAccountName]
    allowed: $accounts
    message: the parameter `accounts` grants them
  - in: manager
    fields: [image]
    allowed: $images
    message: the parameter `images` grants them
  - when: {system: false}
    fields: [spec.priorityClassName]
    message: a system function needs the parameter `system`
  - when: {privileged: false}
    in: all
    fields: [securityContext.privileged, securityContext.windowsOptions.hostProcess]
    denied: [true]
    message: it needs the parameter `privileged`
  # Runtimes take a capability's name in any case, so it is the harmless ones that are listed.
  - when: {privileged: false}
    in: all
    fields: ["securityContext.capabilities.add[]"]
    allowed: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, NET_RAW, SETFCAP,
              SETGID, SETPCAP, SETUID, SYS_CHROOT]
    message: others need the parameter `privileged`
