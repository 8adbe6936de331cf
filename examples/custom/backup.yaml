apiVersion: example.com/v1
kind: Backup
metadata:
  name: orders
spec:
  every: 720h
