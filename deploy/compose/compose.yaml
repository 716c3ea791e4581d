# tabgen on one machine, with the API on 127.0.0.1:50051 and no credential for callers.
#
#   export TABGEN_WORKER_TOKEN=$(openssl rand -hex 24)
#   docker compose up --build                  # a server and a CPU worker
#   docker compose --profile gpu up --build    # and a CUDA worker
#   docker compose --profile monitoring up     # and Grafana on 127.0.0.1:3000
name: tabgen

x-build: &build
  context: ../..
  dockerfile: docker/Dockerfile

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped

x-token: &token
  TABGEN_WORKER_TOKEN: ${TABGEN_WORKER_TOKEN:?set it to the output of openssl rand -hex 24}

x-worker: &worker
  <<: *confined
  # The token stays on Compose's own network.
  command: [--server=server:50051, --insecure, --metrics-listen=0.0.0.0:9464]
  environment:
    <<: *token
    TMPDIR: /var/lib/tabgen
  volumes: [models:/var/lib/tabgen]
  # Compose stops a worker first, so that it can checkpoint and hand back.
  depends_on: [server]
  stop_grace_period: 2m

services:
  server:
    <<: *confined
    image: tabgen-server
    build: {<<: *build, target: server}
    command: [--listen=0.0.0.0:50051, --insecure, --metrics-listen=0.0.0.0:9464]
    environment:
      <<: *token
      AWS_EC2_METADATA_DISABLED: "true"
    volumes: [data:/var/lib/tabgen]
    ports: [127.0.0.1:50051:50051]

  worker:
    <<: *worker
    image: tabgen-worker-cpu
    build: {<<: *build, target: worker-cpu}
    networks: {default: {aliases: [workers]}}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    image: tabgen-worker-cuda
    build: {<<: *build, target: worker-cuda}
    networks: {default: {aliases: [workers]}}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../helm/tabgen/monitoring/alerts.yml:/etc/prometheus/rules/alerts.yml:ro
      - metrics:/prometheus

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    # Anyone on this machine may look, and nobody can sign in.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/tabgen.json
    volumes:
      - ./grafana_source.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ../helm/tabgen/monitoring/dashboard.json:/etc/grafana/tabgen.json:ro
    ports: [127.0.0.1:3000:3000]

volumes:
  data:
  models:
  metrics:
