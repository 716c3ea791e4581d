#!/usr/bin/env bash
# The checks of deploy/ and packaging/ that start no server. `make test-deploy` runs it.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/deploy/checks.sh
command -v promtool >/dev/null || fail "this needs promtool, from Prometheus, on the PATH"

chart=deploy/helm/tabgen
required=(--values tests/deploy/required_values.yaml)
full=(--values tests/deploy/full_values.yaml)

render() { helm template demo "$chart" "${required[@]}" "$@"; }
count() { render "${@:2}" | grep --count -e "$1" || true; }
compose() { docker-compose --file deploy/compose/compose.yaml --profile '*' config --quiet; }

git ls-files --cached --others --exclude-standard '*.sh' .ci/run |
  xargs shellcheck --external-sources

helm lint --quiet --strict "$chart" "${required[@]}"
helm lint --quiet --strict "$chart" "${required[@]}" "${full[@]}"
version=$(sed -n 's/^project(tabgen VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
expect "the chart has the programs' version" 1 count "tabgen-server:$version\""

for value in images.repository database.secret store.url workerToken.secret tls.secret access.tenants; do
  refused "$value is required" "set $value" helm template demo "$chart"
done
refused "a misspelt value" replcas render --set server.replcas=3
refused "a misspelt key of a tenant" quotas render --set 'access.tenants[0].quotas.rows_per_job=1'
refused "a token in place of its hash" token_sha256 \
  render --set 'access.tenants[0].credentials.token_sha256[0]=a-token'
refused "an unknown kind of task" kinds render --set 'pools.cpu.kinds={trian}'
refused "a store that servers cannot share" store/url render --set store.url=/data
refused "a password in the store's URL" store/url render --set store.url=s3://me:secret@bucket
refused "two access files" "only one of" render --set access.secret=mine
refused "an anonymous tenant" "needs insecure" render --set 'access.tenants[0].anonymous=true'
refused "half of mutual TLS" workerSecret render --set tls.mutual.authoritySecret=authority
refused "autoscaling without metrics" prometheus.address render --set pools.cpu.autoscaling.enabled=true
refused "an empty range of replicas" minReplicas \
  render "${full[@]}" --set pools.gpu.autoscaling.minReplicas=11

expect "nothing is insecure by default" 0 count --insecure
expect "insecure needs no TLS or tenants" 2 count --insecure \
  --set insecure=true,tls.secret= --set-json 'access.tenants=[]'
expect "the server's key stays from workers" 1 count 'key: tls.key'
expect "no scrapers opens no metrics port" 0 count 'ports: \[{port: 9464' \
  --set-json 'networkPolicy.scrapers=[]'
expect "a pool's 0 beats the default" 1 count 'replicas: 0' --set pools.cpu.replicas=0

promtool test rules tests/deploy/alerts_test.yml
promtool check config --syntax-only deploy/compose/prometheus.yml

TABGEN_WORKER_TOKEN=a-token-for-the-tests compose
TABGEN_WORKER_TOKEN='' refused "Compose has no default token" "openssl rand" compose

rattler-build build --recipe packaging/conda --render-only --log-style plain 2>/dev/null |
  jq --exit-status --arg version "$version" 'all(.recipe.package.version == $version)' >/dev/null ||
  fail "the conda recipe does not render, or has another version than $version"
echo "static checks: passed"
