# Keeps nothing but the head and what is leased. A real policy keeps days, and needs no allowUnsafe.
apiVersion: squire.dev/v1alpha1
kind: RetentionPolicy
metadata:
  name: impatient
spec:
  cleanup:
    schedule: "@daily"
    keep: {within: 0s}
    settle: 1s
    allowUnsafe: true
  compaction:
    schedule: "@daily"
---
apiVersion: squire.dev/v1alpha1
kind: LanceTable
metadata:
  name: docs
spec:
  uri: s3://lake/db/docs.lance
  policyRef: {name: impatient}
  storage:
    secretRef: {name: lake}
