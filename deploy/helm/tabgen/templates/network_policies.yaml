{{- define "tabgen.dnsRule" -}}
- ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- end }}

{{- /* A rule with an empty `from` would admit everyone. */ -}}
{{- define "tabgen.scrapersRule" -}}
{{- with .scrapers -}}
- ports: [{port: 9464}]
  from:
    {{- toYaml . | nindent 4 }}
{{- end }}
{{- end }}

{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "tabgen.metadata" (list $ "server" "-server") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "tabgen.selector" (list $ "server") | nindent 6 }}
  policyTypes: [Ingress{{ if .serverEgress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: 50051}]
      from:
        - podSelector:
            matchLabels:
              {{- include "tabgen.selector" (list $ "worker") | nindent 14 }}
        {{- include "tabgen.items" .clients | nindent 8 }}
    {{- include "tabgen.scrapersRule" . | nindent 4 }}
  {{- with .serverEgress }}
  egress:
    {{- include "tabgen.dnsRule" . | nindent 4 }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "tabgen.metadata" (list $ "worker" "-worker") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "tabgen.selector" (list $ "worker") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- include "tabgen.scrapersRule" . | nindent 4 }}
  egress:
    {{- include "tabgen.dnsRule" . | nindent 4 }}
    - ports: [{port: 50051}]
      to:
        - podSelector:
            matchLabels:
              {{- include "tabgen.selector" (list $ "server") | nindent 14 }}
    {{- include "tabgen.items" .workerEgress | nindent 4 }}
{{- end }}
{{- end }}
