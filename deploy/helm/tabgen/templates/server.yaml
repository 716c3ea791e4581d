{{- $server := .Values.server -}}
{{- $tls := .Values.tls -}}
{{- $access := .Values.access.secret -}}
{{- if .Values.access.tenants -}}
{{- $access = print (include "tabgen.name" .) "-access" -}}
# Servers read the file again when it changes, so a change restarts no pod.
apiVersion: v1
kind: Secret
metadata:
  {{- include "tabgen.metadata" (list $ "server" "-access") | nindent 2 }}
data:
  access.json: {{ dict "tenants" .Values.access.tenants | toJson | b64enc }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "tabgen.metadata" (list $ "server" "-server") | nindent 2 }}
spec:
  replicas: {{ $server.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "tabgen.selector" (list $ "server") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "tabgen.labels" (list $ "server") | nindent 8 }}
        {{- include "tabgen.items" $server.podLabels | nindent 8 }}
      annotations: {{ toJson $server.podAnnotations }}
    spec:
      {{- include "tabgen.pod" (list $ "server" $server) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $server.drainSeconds 20 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "tabgen.selector" (list $ "server") | nindent 14 }}
      containers:
        - name: server
          {{- include "tabgen.container" (list $ "tabgen-server" $server) | nindent 10 }}
          command: [tabgen-server]
          args:
            - --listen=0.0.0.0:50051
            - --health-listen=0.0.0.0:50052
            - --metrics-listen=0.0.0.0:9464
            - --workers=0
            - --data-dir=/var/lib/tabgen/data
            - {{ print "--store=" .Values.store.url | quote }}
            - --database-connections={{ .Values.database.connections }}
            - --lease={{ $server.lease }}
            - --drain={{ $server.drainSeconds }}s
            - --log-format=json
            {{- if $access }}
            - --access=/etc/tabgen/access/access.json
            {{- end }}
            {{- if $tls.secret }}
            - --tls-cert=/etc/tabgen/tls/tls.crt
            - --tls-key=/etc/tabgen/tls/tls.key
            {{- end }}
            {{- if $tls.mutual.authoritySecret }}
            - --tls-client-ca=/etc/tabgen/authority/ca.crt
            {{- end }}
            {{- if .Values.insecure }}
            - --insecure
            {{- end }}
            {{- include "tabgen.items" $server.extraArgs | nindent 12 }}
          {{- with .Values.store.secret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          env:
            - name: TABGEN_DATABASE
              valueFrom:
                secretKeyRef:
                  name: {{ quote .Values.database.secret }}
                  key: {{ quote .Values.database.key }}
            {{- include "tabgen.workerToken" . | nindent 12 }}
            - name: AWS_EC2_METADATA_DISABLED
              value: {{ not .Values.store.nodeCredentials | quote }}
            {{- include "tabgen.items" $server.extraEnv | nindent 12 }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: health, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
          # A server upgrades the schema before it listens.
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            timeoutSeconds: 5
          volumeMounts:
            - {name: scratch, mountPath: /var/lib/tabgen}
            {{- if $access }}
            - {name: access, mountPath: /etc/tabgen/access, readOnly: true}
            {{- end }}
            {{- if $tls.secret }}
            - {name: tls, mountPath: /etc/tabgen/tls, readOnly: true}
            {{- end }}
            {{- if $tls.mutual.authoritySecret }}
            - {name: authority, mountPath: /etc/tabgen/authority, readOnly: true}
            {{- end }}
            {{- include "tabgen.items" $server.extraVolumeMounts | nindent 12 }}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 16Mi}
        {{- with $access }}
        {{- include "tabgen.secretVolume" (list "access" . "access.json") | nindent 8 }}
        {{- end }}
        {{- with $tls.secret }}
        {{- include "tabgen.secretVolume" (list "tls" . "tls.crt" "tls.key") | nindent 8 }}
        {{- end }}
        {{- with $tls.mutual.authoritySecret }}
        {{- include "tabgen.secretVolume" (list "authority" . "ca.crt") | nindent 8 }}
        {{- end }}
        {{- include "tabgen.items" $server.extraVolumes | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "tabgen.metadata" (list $ "server" "") | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "tabgen.selector" (list $ "server") | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.service.port }}
      targetPort: grpc
      appProtocol: {{ empty $tls.secret | ternary "grpc" "tls" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "tabgen.metadata" (list $ "server" "-server") | nindent 2 }}
spec:
  maxUnavailable: {{ $server.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "tabgen.selector" (list $ "server") | nindent 6 }}
