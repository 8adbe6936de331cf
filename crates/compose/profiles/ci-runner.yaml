# yaml-language-server: $schema=profile.schema.json
profile: podwright/v1
name: ci-runner
description: A Job that checks out a commit and runs a project's `build` container on it.

parameters:
  build_id: {format: dns-label}
  repository: {pattern: "https://.+", example: "https://git.example/app.git"}
  commit: {pattern: "[0-9a-f]{7,64}", example: "0a1b2c3"}
  timeout_seconds: {type: integer, min: 1, default: 3600}
  registries: {type: list, default: ["*"], description: "Where images may come from, as `registry.example/*`."}
  memory_cap: {type: quantity, default: 8Gi}

roles:
  build: {name: build, required: true}

inject:
  object:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: {$join: [build-, $build_id]}}
    spec: {backoffLimit: 0, activeDeadlineSeconds: $timeout_seconds, ttlSecondsAfterFinished: 600}
  pod:
    metadata:
      labels: {ci.example/build: $build_id}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      volumes: [{name: source, emptyDir: {}}]
      initContainers:
        - $first: true
          name: checkout
          image: docker.io/alpine/git:2.49.1
          command: [sh, -c, 'git clone -- "$1" /src && git -C /src checkout --detach "$2"', sh, $repository, $commit]
          volumeMounts: [&source {name: source, mountPath: /src}]
  containers:
    all:
      resources: {limits: {memory: {$default: $memory_cap}}}
    build:
      workingDir: {$default: /src}
      env: [{$first: true, name: CI_COMMIT, value: $commit}]
      volumeMounts: [*source]

rules:
  - {labels: [ci.example/*], env: [CI_*], allowHostPaths: [], allowSecrets: [build-*]}
  - {fields: [spec.serviceAccountName, spec.nodeName, "spec.**.serviceAccountToken"]}
  - {fields: [spec.hostNetwork, spec.hostPID, spec.hostIPC, "spec.**.privileged"], denied: [true]}
  - {in: all, fields: [image], allowed: $registries}
  - {in: all, fields: [resources.*.memory], max: $memory_cap}
