apiVersion: v2
name: squire
description: A Kubernetes operator that looks after Lance tables.
version: 0.1.0
appVersion: 0.1.0-SNAPSHOT
# The operator finds a table's leases with a field selector on a custom resource.
kubeVersion: ">=1.32.0-0"
