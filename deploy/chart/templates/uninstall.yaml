{{- /* Once the operator is gone, its finalizer would hold every LanceTable, and so its namespace, for ever. */}}
{{- define "squire.uninstallRules" }}
- apiGroups: [squire.dev]
  resources: [lancetables]
  verbs: [get, list, patch]
{{- end }}
{{- $name := printf "%s-uninstall" .Release.Name }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  annotations: {{ toJson $hook }}
{{- include "squire.role" (dict "root" . "name" $name "rules" (include "squire.uninstallRules" .) "annotations" $hook "bind" true) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  annotations: {{ merge (dict "helm.sh/hook-weight" "1") $hook | toJson }}
spec:
  template:
    metadata:
      # A mesh's sidecar would outlive the work, and Helm would wait for it for ever.
      labels:
        sidecar.istio.io/inject: "false"
        kuma.io/sidecar-injection: disabled
      annotations:
        linkerd.io/inject: disabled
        consul.hashicorp.com/connect-inject: "false"
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      {{- include "squire.pod" . | nindent 6 }}
      containers:
        - name: uninstall
          {{- include "squire.container" . | nindent 10 }}
          args: {{ prepend .Values.namespaces "uninstall" | toJson }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
