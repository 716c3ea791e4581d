# No value is itself a secret: each `secret` names a Secret in the release's namespace.

images:
  # Required. Where you pushed tabgen-server, tabgen-worker-cpu and tabgen-worker-cuda.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

database:
  # Required. Its `key` holds postgresql://USER:PASSWORD@HOST/NAME.
  secret: ""
  key: url
  # The most that each server opens.
  connections: 16

store:
  # Required. s3://BUCKET/PREFIX?region=REGION
  url: ""
  # Has AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Leave it out for a web identity, and annotate
  # the server's service account.
  secret: ""
  # Lets the server ask the node's metadata service for credentials.
  nodeCredentials: false

workerToken:
  # Required. Its `key` holds the token that admits workers, of at least 16 characters.
  secret: ""
  key: token

tls:
  # Required unless `insecure`. Has tls.crt and tls.key, for the name RELEASE-tabgen.NAMESPACE.svc,
  # and the ca.crt that workers trust. Workers are given ca.crt alone.
  secret: ""
  mutual:
    # Has the ca.crt that must have signed the certificate of every caller and worker.
    authoritySecret: ""
    # Has the workers' tls.crt and tls.key.
    workerSecret: ""

access:
  # Required unless `insecure` or `secret`. The `tenants` of the access file: see docs/access.md.
  tenants: []
  # Has an access.json of your own.
  secret: ""

# Allows a server without TLS or without tenants, for a mesh that encrypts and authenticates.
insecure: false

server:
  replicas: 2
  # How long a server goes on serving after SIGTERM, while it is taken out of the Service.
  drainSeconds: 10
  # How long a worker keeps a task without a heartbeat.
  lease: 10s
  # The disruption budget.
  maxUnavailable: 1
  serviceAccountAnnotations: {}
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 1Gi}
  # These can also be set for a pool of workers.
  extraArgs: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ""
  runtimeClassName: ""
  nodeSelector: {}
  affinity: {}
  tolerations: []

service:
  type: ClusterIP
  port: 50051
  annotations: {}

# Each pool is a Deployment. Add as many as you need. A pool takes what it leaves out from
# `poolDefaults`.
pools:
  cpu: {}
  gpu:
    enabled: false
    device: cuda
    kinds: [train, sample, impute]
    resources:
      limits: {nvidia.com/gpu: 1}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

poolDefaults:
  enabled: true
  # cpu or cuda
  device: cpu
  kinds: [profile, train, sample, impute, evaluate]
  # Not used with autoscaling.
  replicas: 1
  # A worker runs a thread for each core of its limit, and leaves tasks that need more than its
  # memory limit to other pools.
  resources:
    requests: {cpu: 4, memory: 8Gi}
    limits: {cpu: 4, memory: 8Gi}
  # Time to checkpoint and hand back after SIGTERM.
  terminationGracePeriodSeconds: 120
  # Room for base models from the hub and from callers.
  scratchSize: 20Gi
  # A PersistentVolumeClaim with base models to use in place of the hub's.
  modelClaim: ""
  # Needs KEDA, and `prometheus.address`.
  autoscaling:
    enabled: false
    minReplicas: 0
    maxReplicas: 10
    # Tasks that are queued or running, for each worker.
    tasksPerWorker: 1
    # How long the load must stay low before a worker is stopped.
    cooldownSeconds: 300

networkPolicy:
  enabled: true
  # Who may call the API, besides the workers. By default, the release's namespace.
  clients:
    - podSelector: {}
  # Who may read the metrics.
  scrapers:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # If there are any rules, the server can reach only these and DNS.
  serverEgress: []
  # What workers can reach besides the server and DNS: public addresses, for the model hub.
  workerEgress:
    - ports: [{port: 443, protocol: TCP}]
      to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]

prometheus:
  # Where KEDA sends its queries, such as http://prometheus-operated.monitoring:9090.
  address: ""
  # These two need the Prometheus Operator.
  serviceMonitor: false
  # The rules cover every installation, so one release for each Prometheus is enough.
  alerts: false
  interval: 15s
  # Labels by which your Prometheus selects them.
  labels: {}

grafana:
  # A ConfigMap for Grafana's sidecar to load.
  dashboard: false
  labels: {grafana_dashboard: "1"}
