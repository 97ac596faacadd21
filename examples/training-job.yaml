# Every rank and every retry of this Job reads one version of the LanceTable "docs".
apiVersion: squire.dev/v1alpha1
kind: ReaderLease
metadata:
  name: run-17
spec:
  tableRef: {name: docs}
  # Nothing renews it: it lives while a pod has joined it, and for this long without one.
  leaseDurationSeconds: 900
---
apiVersion: batch/v1
kind: Job
metadata:
  name: run-17
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  template:
    metadata:
      annotations:
        squire.dev/lease: lease/run-17
    spec:
      schedulingGates: [{name: squire.dev/lease}]
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: train
          image: localhost/squire:dev # Stands in for yours.
          command: [sh, -c, 'echo "rank $JOB_COMPLETION_INDEX reads version $DOCS_VERSION"']
          env:
            - name: DOCS_VERSION
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['granted.squire.dev/docs']"}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
