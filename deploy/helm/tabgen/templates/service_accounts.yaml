# One each, so that a cloud identity for the store never reaches a worker.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tabgen.metadata" (list $ "server" "-server") | nindent 2 }}
  annotations: {{ toJson .Values.server.serviceAccountAnnotations }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tabgen.metadata" (list $ "worker" "-worker") | nindent 2 }}
