namespace: production
resources:
  - ../base
patches:
  - path: memory.yaml
