# An account that can `podwright run` Jobs with Secrets, and nothing more.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: podwright
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: podwright
rules:
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete, get, list, watch]
  - apiGroups: [""]
    resources: [pods, events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Name each kind of companion that the input has, or leave this rule out.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, delete, get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: podwright
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: podwright}
subjects:
  - {kind: ServiceAccount, name: podwright}
