apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Backup, plural: backups}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [every]
            properties:
              every: {type: string, format: duration}
              keepFor: {type: string, format: duration, default: 168h}
              mode: {type: string, enum: [Full, Incremental], default: Full}
            x-kubernetes-validations:
            - rule: self.keepFor >= self.every
              message: a backup must be kept until the next is made
              fieldPath: .every
