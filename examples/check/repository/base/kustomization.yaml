resources:
  - web.yaml
labels:
  - includeSelectors: true
    pairs:
      app: web
