# Goes on top of required_values.yaml, and turns on all that is optional.
store:
  url: s3://tabgen/files?region=us-east-1&endpoint_override=storage:8333&scheme=http
  secret: store
tls:
  mutual: {authoritySecret: authority, workerSecret: worker-tls}
server:
  podLabels: {team: data}
  extraEnv: [{name: SPDLOG_LEVEL, value: info}]
poolDefaults:
  extraArgs: [--checkpoint-every=1m]
pools:
  gpu:
    enabled: true
    modelClaim: models
    autoscaling: {enabled: true}
  spare:
    replicas: 0
    autoscaling: {enabled: false}
networkPolicy:
  serverEgress: [{ports: [{port: 5432}, {port: 8333}]}]
prometheus:
  address: http://prometheus:9090
  serviceMonitor: true
  alerts: true
  interval: 1s
  labels: {release: prometheus}
grafana: {dashboard: true}
