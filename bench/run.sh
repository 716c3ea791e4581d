#!/usr/bin/env bash
# Usage: bench/run.sh TABLES [OPTIONS]. Measures tabgen beside its peers; --help lists the options.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/.env/bin

stubs=$(mktemp -d)
trap 'rm -rf "$stubs"' EXIT
"$tools/protoc" -I "$root/proto" --python_out="$stubs" --grpc_out="$stubs" \
  --plugin=protoc-gen-grpc="$tools/grpc_python_plugin" "$root"/proto/tabgen/v1/*.proto

# Nothing but PyPI and the model hub is contacted.
export AWS_EC2_METADATA_DISABLED=true DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1
PYTHONPATH=$root:$stubs "$tools/python" -m bench "$@"
