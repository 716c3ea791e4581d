#!/usr/bin/env bash
# Installs the chart on a real Kubernetes API server, runs its pods' programs with the arguments,
# variables and files that they are given, and has Prometheus watch them work. Then runs the
# programs of the Compose file. `make test-deploy` runs it.
#
#   tests/deploy/cluster/run.sh BUILD_DIR
#
# It needs root. All of it happens in namespaces of its own, which reach no network.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
checkout=$(realpath "$here/../../..")
programs=$(realpath "${1:?usage: tests/deploy/cluster/run.sh BUILD_DIR}/bin")
# shellcheck source-path=SCRIPTDIR
{
  source "$here/../checks.sh"
  source "$here/containers.sh"
  source "$here/control_plane.sh"
  source "$here/network.sh"
  source "$here/prometheus.sh"
  source "$here/storage.sh"
}

service=demo-tabgen.data.svc
export AWS_EC2_METADATA_DISABLED=true

# objects KIND FILTER
objects() { jq -r --arg kind "$1" ".items[] | select(.kind == \$kind) | $2" objects.json; }
pods() { objects Pod ".metadata.name | select(contains(\"$1\"))"; }

# certify NAME [OPTION...]: makes NAME.crt and NAME.key.
certify() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1 \
    -subj "/CN=$1" -out "$1.crt" -keyout "$1.key" "${@:2}" 2>>openssl.log
}

make_certificates() {
  local signed=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false)
  certify ca
  certify server "${signed[@]}" -addext "subjectAltName=DNS:$service,DNS:localhost"
  certify caller "${signed[@]}"
}

has_pods() { [[ $(kubectl get pods --output name | wc -l) == "$1" ]]; }

install_chart() {
  local secret=(kubectl create secret generic)
  "${secret[@]}" database --from-literal url="postgresql://tabgen:$password@storage/postgres"
  "${secret[@]}" store --from-literal AWS_ACCESS_KEY_ID=tabgen \
    --from-literal AWS_SECRET_ACCESS_KEY="$password"
  "${secret[@]}" worker-token --from-literal token="$(openssl rand -hex 24)"
  "${secret[@]}" server-tls --from-file tls.crt=server.crt,tls.key=server.key,ca.crt
  "${secret[@]}" worker-tls --from-file tls.crt=caller.crt,tls.key=caller.key
  "${secret[@]}" authority --from-file ca.crt

  local chart=$checkout/deploy/helm/tabgen required=(--values "$here/../required_values.yaml")
  local full=(--values "$here/../full_values.yaml")
  local validate=(kubectl create --dry-run=server --validate=strict --warnings-as-errors --filename -)
  helm template demo "$chart" "${required[@]}" | "${validate[@]}" >/dev/null
  helm template "$(printf 'x%.0s' {1..53})" "$chart" "${required[@]}" "${full[@]}" |
    "${validate[@]}" >/dev/null
  helm install demo "$chart" "${required[@]}" "${full[@]}"

  eventually "the restricted policy admits two servers and two workers" has_pods 4
  kubectl wait --for=jsonpath='{.status.expectedPods}'=2 --timeout=300s pdb --all
  kubectl get --output json pods,secrets,services,configmaps,servicemonitors,prometheusrules,scaledobjects \
    >objects.json
}

# probe POD readinessProbe|livenessProbe: as a kubelet does.
probe() {
  local spec
  spec=$(objects Pod "select(.metadata.name == \"$1\").spec.containers[0]")
  if jq -e ".$2.grpc" <<<"$spec" >/dev/null; then
    grpcurl -plaintext -d "$(jq -c ".$2.grpc | {service}" <<<"$spec")" \
      "$1:$(jq ".$2.grpc.port" <<<"$spec")" grpc.health.v1.Health/Check | grep -q '"SERVING"'
  else
    curl --silent --fail --output /dev/null "http://$1:$(jq -r \
      ".$2.httpGet as \$get | .ports[] | select(.name == \$get.port) | \"\(.containerPort)\(\$get.path)\"" <<<"$spec")"
  fi
}

is_draining() { ! probe "$1" readinessProbe && probe "$1" livenessProbe; }

client() {
  TABGEN_TOKEN=${TOKEN-a-token-for-the-tests} timeout 300 "$programs/tabgen-client" \
    --server "$service:50051" --tls-ca ca.crt --tls-cert caller.crt --tls-key caller.key "$@"
}

lines_of() { "$@" 2>>client.log | wc -l; }

start_servers() {
  local pod
  for pod in $(pods ''); do
    add_host "$pod"
    jq --from-file "$here/pod.jq" --arg name "$pod" objects.json >"$pod.json"
    make_volumes "$pod"
  done
  for pod in $(pods server); do start_container "$pod"; done
  route_service_to "$(pods server | head -n 1)"
  for pod in $(pods server); do
    eventually "a server starts" probe "$pod" startupProbe
    eventually "it is ready" probe "$pod" readinessProbe
  done
  eventually "Prometheus scrapes both" is_now 'sum(up{job="tabgen-server"})' 2
  TOKEN=a-token-of-nobody refused "an unknown token" token client jobs list
}

check_gpu_pod() {
  local pod
  pod=$(pods gpu)
  start_container "$pod"
  if wait_for_container "$pod"; then fail "the GPU pod ran without a GPU"; fi
  grep -Ei 'tabgen-worker: .*(cuda|gpu)' "$pod.log" || fail "the GPU pod lacks more than a GPU"
}

# Steps of one row, on a large table, make a training that lasts until it is cancelled.
check_scaling_and_draining() {
  local worker load job pod
  worker=$(pods cpu)
  load=$(objects ScaledObject '.spec.triggers[0].metadata.query')
  eventually "KEDA sees no load" is_now "$load" 0
  job=$(client submit orders.csv --recipe fast --batch-rows 1 --epochs 1000 --detach)
  eventually "KEDA sees a queued task once" is_now "$load" 1

  start_container "$worker"
  eventually "the worker passes its probe" probe "$worker" livenessProbe
  eventually "Prometheus sees the loss" has_data 'tabgen_worker_loss{rows="training"}'
  eventually "KEDA counts the running task" is_now "$load" 1

  terminate_container "$worker"
  wait_for_container "$worker" || fail "the worker did not exit cleanly"
  eventually "it handed its task back" is_now 'max(tabgen_tasks{kind="train",state="queued"})' 1
  eventually "at no cost" is_now 'sum(tabgen_lease_expiries_total)' 0
  client jobs cancel "$job"
  start_container "$worker"

  pod=$(pods server | head -n 1)
  terminate_container "$pod"
  eventually "a server drains: it is alive and not ready" is_draining "$pod"
  wait_for_container "$pod" || fail "the server did not exit cleanly"
  route_service_to "$(pods server | tail -n 1)"
  expect "the other server runs a job" 201 lines_of client submit few.csv --recipe fast --rows 200
}

check_queries() {
  local queries query
  # A rate needs a call that is scraped before and after it is repeated.
  client models list >/dev/null
  eventually "a call is counted" has_data 'tabgen_rpcs_total{method="ListModels"}'
  client models list >/dev/null
  queries=$(dashboard_queries data/demo && alert_selectors)
  while read -r query; do
    # Two kinds of series cannot be had here: a GPU's, and those of a server's own errors.
    if [[ $query == tabgen_worker_gpu_* ]]; then
      grep -q "${query%%\{*}" "$programs/tabgen-worker" || fail "the worker has no $query"
    elif [[ $query != *INTERNAL* ]]; then
      eventually "data from $query" has_data "$query"
    fi
  done <<<"$queries"
  ask rules | jq --exit-status '[.data.groups[].rules[].health] | unique == ["ok"]' >/dev/null ||
    fail "Prometheus cannot evaluate every alert"
}

check_compose() {
  local name
  TABGEN_WORKER_TOKEN=$password docker-compose --file "$checkout/deploy/compose/compose.yaml" \
    config --format json >compose.json
  for name in server worker; do
    add_host "$name"
    jq --from-file "$here/compose.jq" --arg name "$name" --rawfile dockerfile \
      "$checkout/docker/Dockerfile" compose.json >"$name.json"
    make_volumes "$name"
    start_container "$name"
  done
  for name in server worker; do
    eventually "Compose's $name has metrics" curl --silent --fail "http://$name:9464/metrics"
  done
  expect "Compose's services run a job" 51 lines_of \
    timeout 300 "$programs/tabgen-client" --server server:50051 submit few.csv --recipe fast --rows 50
}

# When process 1 of the namespaces ends, the kernel ends all that it started.
if (($$ != 1)); then
  ((EUID == 0)) || fail "this needs root, to run programs as other users"
  for tool in curl ip prometheus; do command -v $tool >/dev/null || fail "this needs $tool"; done
  scratch=$(mktemp -d)
  if ! env -i --chdir="$scratch" PATH="$PATH" HOME="$scratch" \
    unshare --net --pid --fork --kill-child --mount-proc "$here/run.sh" "$programs/.."; then
    tail -n 8 "$scratch"/*.log >&2
    fail "the logs are in $scratch"
  fi
  rm -rf "$scratch"
  echo "cluster checks: passed"
  exit
fi

password=$(openssl rand -hex 24)
"$programs/tabgen-demo-table" 50000 >orders.csv
head -n 301 orders.csv >few.csv
start_network "$service"
make_certificates
start_control_plane >control_plane.log
install_chart
stop_control_plane
start_postgres "$password"
start_s3 "$password"
start_prometheus
start_servers
check_gpu_pod
check_scaling_and_draining
check_queries
check_compose
