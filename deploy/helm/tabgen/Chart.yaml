apiVersion: v2
name: tabgen
description: A gRPC service that makes synthetic tables
type: application
version: 0.1.0
appVersion: 0.1.0
# gRPC probes and unhealthyPodEvictionPolicy
kubeVersion: ">=1.27.0-0"
annotations:
  licenses: Apache-2.0
