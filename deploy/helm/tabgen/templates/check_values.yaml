{{- /* Names all that is missing at once. values.schema.json checks the form of what is there. */ -}}
{{- $problems := list -}}
{{- with .Values -}}

{{- if not .images.repository -}}
{{- $problems = append $problems "set images.repository to where you pushed the images of docker/Dockerfile" -}}
{{- end -}}
{{- if not .database.secret -}}
{{- $problems = append $problems "set database.secret to a Secret that holds a postgresql:// URL" -}}
{{- end -}}
{{- if not .store.url -}}
{{- $problems = append $problems "set store.url to s3://BUCKET/PREFIX?region=REGION" -}}
{{- end -}}
{{- if not .workerToken.secret -}}
{{- $problems = append $problems "set workerToken.secret to a Secret that holds a random token" -}}
{{- end -}}
{{- if not (or .tls.secret .insecure) -}}
{{- $problems = append $problems (printf "set tls.secret to a Secret with a certificate for %s.%s.svc, or insecure=true if the network is trusted" (include "tabgen.name" $) $.Release.Namespace) -}}
{{- end -}}
{{- if not (or .access.tenants .access.secret .insecure) -}}
{{- $problems = append $problems "set access.tenants or access.secret, or insecure=true to serve every caller" -}}
{{- end -}}
{{- if and .access.tenants .access.secret -}}
{{- $problems = append $problems "set only one of access.tenants and access.secret" -}}
{{- end -}}
{{- range .access.tenants -}}
{{- if and .anonymous (not $.Values.insecure) -}}
{{- $problems = append $problems (printf "the anonymous tenant %s needs insecure=true" .name) -}}
{{- end -}}
{{- end -}}
{{- $mutual := list .tls.secret .tls.mutual.authoritySecret .tls.mutual.workerSecret -}}
{{- if and (compact (rest $mutual)) (has "" $mutual) -}}
{{- $problems = append $problems "mutual TLS needs all of tls.secret, tls.mutual.authoritySecret and tls.mutual.workerSecret" -}}
{{- end -}}

{{- range $name, $pool := include "tabgen.pools" $ | fromYaml -}}
{{- if $pool.autoscaling.enabled -}}
{{- if not (and $.Values.prometheus.address $.Values.prometheus.serviceMonitor) -}}
{{- $problems = append $problems (printf "autoscaling the pool %s needs prometheus.address and prometheus.serviceMonitor=true" $name) -}}
{{- end -}}
{{- if gt (int $pool.autoscaling.minReplicas) (int $pool.autoscaling.maxReplicas) -}}
{{- $problems = append $problems (printf "the pool %s has more minReplicas than maxReplicas" $name) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{- end -}}
{{- if $problems -}}
{{- fail (printf "\n- %s" (join "\n- " $problems)) -}}
{{- end -}}
