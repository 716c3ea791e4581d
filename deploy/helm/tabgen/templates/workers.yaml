{{- $tls := .Values.tls -}}
{{- range $name, $pool := include "tabgen.pools" . | fromYaml }}
{{- $memoryLimit := dig "limits" "memory" "" $pool.resources }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tabgen.metadata" (list $ "worker" (print "-worker-" $name)) | nindent 2 }}
spec:
  {{- if not $pool.autoscaling.enabled }}
  replicas: {{ $pool.replicas }}
  {{- end }}
  # An old worker goes first, since a new one may need its GPU or its whole node.
  strategy:
    rollingUpdate: {maxUnavailable: 25%, maxSurge: 0}
  selector:
    matchLabels:
      {{- include "tabgen.selector" (list $ "worker") | nindent 6 }}
      tabgen/pool: {{ quote $name }}
  template:
    metadata:
      labels:
        {{- include "tabgen.labels" (list $ "worker") | nindent 8 }}
        tabgen/pool: {{ quote $name }}
        {{- include "tabgen.items" $pool.podLabels | nindent 8 }}
      annotations: {{ $pool.podAnnotations | default dict | toJson }}
    spec:
      {{- include "tabgen.pod" (list $ "worker" $pool) | nindent 6 }}
      terminationGracePeriodSeconds: {{ $pool.terminationGracePeriodSeconds }}
      containers:
        - name: worker
          {{- include "tabgen.container" (list $ (print "tabgen-worker-" $pool.device) $pool) | nindent 10 }}
          command: [tabgen-worker]
          args:
            - --server={{ include "tabgen.address" $ }}
            - --id=$(POD_NAME)
            - --device={{ eq $pool.device "cuda" | ternary "cuda:0" "cpu" }}
            - --kinds={{ join "," $pool.kinds }}
            - --metrics-listen=0.0.0.0:9464
            - --log-format=json
            {{- if $memoryLimit }}
            - --memory=$(MEMORY_LIMIT)
            {{- end }}
            {{- if $pool.modelClaim }}
            - --model-folder=/models
            {{- end }}
            {{- if $tls.secret }}
            - --tls-ca=/etc/tabgen/authority/ca.crt
            {{- else }}
            - --insecure
            {{- end }}
            {{- if $tls.mutual.workerSecret }}
            - --tls-cert=/etc/tabgen/tls/tls.crt
            - --tls-key=/etc/tabgen/tls/tls.key
            {{- end }}
            {{- include "tabgen.items" $pool.extraArgs | nindent 12 }}
          env:
            {{- include "tabgen.workerToken" $ | nindent 12 }}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            {{- if $memoryLimit }}
            - name: MEMORY_LIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory}
            {{- end }}
            - {name: HOME, value: /var/lib/tabgen}
            - {name: TMPDIR, value: /var/lib/tabgen}
            {{- include "tabgen.items" $pool.extraEnv | nindent 12 }}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {port: metrics, path: /metrics}
            periodSeconds: 2
            failureThreshold: 150
          # Lenient, since a training uses all of the pod's processor time.
          livenessProbe:
            httpGet: {port: metrics, path: /metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          volumeMounts:
            - {name: scratch, mountPath: /var/lib/tabgen}
            {{- if $pool.modelClaim }}
            - {name: models, mountPath: /models, readOnly: true}
            {{- end }}
            {{- if $tls.secret }}
            - {name: authority, mountPath: /etc/tabgen/authority, readOnly: true}
            {{- end }}
            {{- if $tls.mutual.workerSecret }}
            - {name: tls, mountPath: /etc/tabgen/tls, readOnly: true}
            {{- end }}
            {{- include "tabgen.items" $pool.extraVolumeMounts | nindent 12 }}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: {{ $pool.scratchSize }}}
        {{- with $pool.modelClaim }}
        - name: models
          persistentVolumeClaim: {claimName: {{ quote . }}, readOnly: true}
        {{- end }}
        {{- with $tls.secret }}
        {{- include "tabgen.secretVolume" (list "authority" . "ca.crt") | nindent 8 }}
        {{- end }}
        {{- with $tls.mutual.workerSecret }}
        {{- include "tabgen.secretVolume" (list "tls" . "tls.crt" "tls.key") | nindent 8 }}
        {{- end }}
        {{- include "tabgen.items" $pool.extraVolumes | nindent 8 }}
{{- end }}
