{{- $prometheus := .Values.prometheus -}}
{{- if $prometheus.serviceMonitor }}
{{- range $component := list "server" "worker" }}
---
# Apart from the API's Service, which may be a load balancer.
apiVersion: v1
kind: Service
metadata:
  {{- include "tabgen.metadata" (list $ $component (printf "-%s-metrics" $component)) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "tabgen.selector" (list $ $component) | nindent 4 }}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tabgen.metadata" (list $ $component (print "-" $component)) | nindent 2 }}
    {{- include "tabgen.items" $prometheus.labels | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "tabgen.selector" (list $ $component) | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $prometheus.interval }}
      # The labels that the alerts, the dashboard and KEDA go by.
      relabelings:
        - {action: replace, targetLabel: job, replacement: tabgen-{{ $component }}}
        - action: replace
          targetLabel: installation
          replacement: {{ include "tabgen.installation" $ | quote }}
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name]}
{{- end }}
{{- end }}
{{- if $prometheus.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "tabgen.metadata" (list $ "monitoring" "") | nindent 2 }}
    {{- include "tabgen.items" $prometheus.labels | nindent 4 }}
spec:
  {{- .Files.Get "monitoring/alerts.yml" | nindent 2 }}
{{- end }}
{{- if .Values.grafana.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tabgen.metadata" (list $ "monitoring" "-dashboard") | nindent 2 }}
    {{- include "tabgen.items" .Values.grafana.labels | nindent 4 }}
data:
  tabgen.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
