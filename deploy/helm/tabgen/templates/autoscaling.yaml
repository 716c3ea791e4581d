{{- range $name, $pool := include "tabgen.pools" . | fromYaml }}
{{- $scaling := $pool.autoscaling }}
{{- if $scaling.enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "tabgen.metadata" (list $ "worker" (print "-worker-" $name)) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "tabgen.name" $ }}-worker-{{ $name }}
  minReplicaCount: {{ $scaling.minReplicas }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  pollingInterval: 15
  cooldownPeriod: {{ $scaling.cooldownSeconds }}
  advanced:
    horizontalPodAutoscalerConfig:
      # KEDA's own choice can be too long.
      name: {{ include "tabgen.name" $ }}-worker-{{ $name }}
      behavior:
        scaleDown:
          stabilizationWindowSeconds: {{ $scaling.cooldownSeconds }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ quote $.Values.prometheus.address }}
        # Running tasks count, or a pool would shrink as soon as it had emptied the queue.
        # Every server reports the same queue, hence the max.
        query: >-
          sum(max by (kind, device, state) (tabgen_tasks{installation="{{ include "tabgen.installation" $ }}",
          kind=~"{{ join "|" $pool.kinds }}", device=~"any|{{ $pool.device }}"}))
        threshold: {{ quote $scaling.tasksPerWorker }}
        # No answer is an outage, and not an empty queue.
        ignoreNullValues: "false"
{{- end }}
{{- end }}
