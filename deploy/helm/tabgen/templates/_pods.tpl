{{/* The pools that are enabled, by name, with their defaults filled in. Read it with fromYaml. */}}
{{- define "tabgen.pools" -}}
{{- $pools := dict -}}
{{- range $name, $own := .Values.pools -}}
{{- $pool := mergeOverwrite (deepCopy $.Values.poolDefaults) $own -}}
{{- if $pool.enabled }}{{ $_ := set $pools $name $pool }}{{ end -}}
{{- end -}}
{{ toYaml $pools }}
{{- end }}

{{/* What all pods' specs share. Takes (list $ COMPONENT SETTINGS). */}}
{{- define "tabgen.pod" -}}
{{- $ := first . -}}
serviceAccountName: {{ include "tabgen.name" $ }}-{{ index . 1 }}
automountServiceAccountToken: false
# A Service called tabgen would otherwise fill the environment with TABGEN_ variables.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
{{- with $.Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick (last .) "affinity" "nodeSelector" "priorityClassName" "runtimeClassName" "tolerations" }}
{{- if $value }}
{{ toYaml (dict $key $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* What all containers share. Takes (list $ IMAGE SETTINGS). */}}
{{- define "tabgen.container" -}}
image: {{ include "tabgen.image" (initial .) | quote }}
imagePullPolicy: {{ (first .).Values.images.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources:
  {{- toYaml (last .).resources | nindent 2 }}
{{- end }}

{{/* More items for a list, or nothing. */}}
{{- define "tabgen.items" -}}
{{ with . }}{{ toYaml . }}{{ end }}
{{- end }}

{{- define "tabgen.workerToken" -}}
- name: TABGEN_WORKER_TOKEN
  valueFrom:
    secretKeyRef:
      name: {{ quote .Values.workerToken.secret }}
      key: {{ quote .Values.workerToken.key }}
{{- end }}

{{/* Takes (list VOLUME SECRET KEY...). No other key of the Secret reaches the pod. */}}
{{- define "tabgen.secretVolume" -}}
- name: {{ first . }}
  secret:
    secretName: {{ index . 1 | quote }}
    defaultMode: 0440
    items:
      {{- range slice . 2 }}
      - {key: {{ . }}, path: {{ . }}}
      {{- end }}
{{- end }}
