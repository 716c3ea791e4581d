# shellcheck shell=bash
# A Prometheus that is set up from the chart's objects, and questions to put to it.

start_prometheus() {
  jq --from-file "${here:?}/scrape.jq" objects.json >prometheus.json
  objects PrometheusRule .spec >rules.json
  prometheus_start=$(date +%s)
  prometheus --config.file=prometheus.json --storage.tsdb.path=metrics \
    --web.listen-address=127.0.0.1:9090 2>prometheus.log &
}

ask() { curl --silent --fail-with-body --get "http://127.0.0.1:9090/api/v1/$1" "${@:2}"; }

# is_now QUERY VALUE
is_now() {
  ask query --data-urlencode "query=$1" |
    jq --exit-status --arg wanted "$2" '[.data.result[].value[1]] | debug | . == [$wanted]'
}

# has_data QUERY: it has given a number at some time since Prometheus started.
has_data() {
  ask query_range --data-urlencode "query=$1" --data "start=$prometheus_start&end=$(date +%s)&step=1" |
    jq --exit-status 'any(.data.result[].values[][1]; . != "NaN")'
}

dashboard_queries() {
  objects ConfigMap '.data["tabgen.json"] // empty | fromjson | .panels[].targets[]?.expr' |
    sed "s|\$installation|$1|g; s|\$__rate_interval|20s|g"
}

# Each series that an alert selects, whatever its condition.
alert_selectors() { grep -Po '\b(up|tabgen_\w+)\b(\{[^}]*\})?' < <(jq -r '.groups[].rules[].expr' rules.json) | sort -u; }
