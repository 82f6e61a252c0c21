{{/* Short enough for the endings that Kubernetes adds to a StatefulSet's name. */}}
{{- define "longtail.name" -}}
{{- contains "longtail" .Release.Name | ternary .Release.Name (printf "%s-longtail" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "longtail.selector" -}}
app.kubernetes.io/name: longtail
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "longtail.labels" -}}
{{ include "longtail.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The kubelet has no client certificate, so under mutual TLS it cannot use the HTTP paths. */}}
{{- define "longtail.alive" -}}
{{- if .Values.tls.mutual -}}
tcpSocket: {port: http}
{{- else -}}
httpGet: {path: /healthz, port: http, scheme: {{ include "longtail.scheme" . }}}
{{- end -}}
{{- end }}

{{- define "longtail.ready" -}}
{{- if .Values.tls.mutual -}}
exec: {command: [longtail, health]}
{{- else -}}
httpGet: {path: /readyz, port: http, scheme: {{ include "longtail.scheme" . }}}
{{- end -}}
{{- end }}

{{- define "longtail.scheme" -}}
{{- if .Values.tls.secret }}HTTPS{{ else }}HTTP{{ end -}}
{{- end }}
