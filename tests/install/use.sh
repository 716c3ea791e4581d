#!/usr/bin/env bash
# Runs the main job with the programs in a prefix, and then a program built from examples/cpp.
#
#   tests/install/use.sh PREFIX EXAMPLE
set -euo pipefail
usage="usage: tests/install/use.sh PREFIX EXAMPLE"
prefix=$(realpath "${1:?$usage}")
example=$(realpath "${2:?$usage}")
export PATH=$prefix/bin:/usr/bin:/bin AWS_EC2_METADATA_DISABLED=true
: >server.log
trap 'echo "FAILED: $BASH_COMMAND" >&2; cat server.log >&2' ERR

for program in server client worker; do "tabgen-$program" --version; done
test -f "$prefix/share/tabgen/proto/tabgen/v1/job_service.proto"

tabgen-server --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 2>>server.log &
server=$!
trap 'kill "$server" && wait "$server"' EXIT
until address=$(grep -Po 'listening on \K[0-9.:]+' server.log); do
  kill -0 "$server"
  sleep 0.1
done

echo size,colour,price >real.csv
colours=(red green blue)
for i in {1..300}; do echo "$((i % 7)),${colours[i % 3]},$((i % 7 * 10 + RANDOM % 10))"; done >>real.csv

timeout 600 tabgen-client --server "$address" submit real.csv --recipe fast --rows 50 --out rows.csv
test "$(grep -cE '^[0-6],(red|green|blue),[0-9]+$' rows.csv)" = 50

timeout 600 "$example" "$address" real.csv >example.csv
test "$(wc -l <example.csv)" = 101
