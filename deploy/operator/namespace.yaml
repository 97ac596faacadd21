apiVersion: v1
kind: Namespace
metadata:
  name: squire-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
