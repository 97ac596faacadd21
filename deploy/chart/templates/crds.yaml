{{- /* Templates, since Helm never upgrades what is in a chart's crds/ directory. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/*.yaml" }}
---
{{ merge (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) ($.Files.Get $path | fromYaml) | toYaml }}
{{- end }}
{{- end }}
