{{/* Leaves room for "-worker-" and a pool's name within 63 characters. */}}
{{- define "tabgen.name" -}}
{{- $name := contains "tabgen" .Release.Name | ternary .Release.Name (print .Release.Name "-tabgen") -}}
{{- if gt (len $name) 39 -}}
{{- $name = print ($name | trunc 30 | trimSuffix "-") "-" (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "tabgen.address" -}}
{{ include "tabgen.name" . }}.{{ .Release.Namespace }}.svc:{{ .Values.service.port }}
{{- end }}

{{/* The label that tells this release's metrics from another's. */}}
{{- define "tabgen.installation" -}}
{{ .Release.Namespace }}/{{ .Release.Name }}
{{- end }}

{{/* Takes (list $ IMAGE). */}}
{{- define "tabgen.image" -}}
{{- $ := first . -}}
{{ $.Values.images.repository }}/{{ last . }}:{{ $.Values.images.tag | default $.Chart.AppVersion }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "tabgen.selector" -}}
app.kubernetes.io/name: tabgen
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "tabgen.labels" -}}
{{- $ := first . -}}
{{ include "tabgen.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* Takes (list $ COMPONENT SUFFIX), and gives an object's name, namespace and labels. */}}
{{- define "tabgen.metadata" -}}
{{- $ := first . -}}
name: {{ include "tabgen.name" $ }}{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "tabgen.labels" (initial .) | nindent 2 }}
{{- end }}
