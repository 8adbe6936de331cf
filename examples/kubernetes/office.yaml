apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-the-office
spec:
  podSelector: {}
  ingress:
    - from:
        - ipBlock:
            cidr: 192.0.2.7/24
