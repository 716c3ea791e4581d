#!/usr/bin/env bash
# Builds the engine against any libtorch 2.10 or later, then runs its tests and its benchmark.
#
#   tools/engine_alone/run.sh [--device cuda] [--libtorch DIR] [CMAKE_OPTION...]
#
# Without --libtorch, the PyTorch that python3 has is used. Abseil, GoogleTest, Google Benchmark
# and nlohmann/json come from the system, or from -Dabsl_SOURCE=DIR, -DGTest_SOURCE=DIR,
# -Dbenchmark_SOURCE=DIR and -Dnlohmann_json_SOURCE=DIR.
set -euo pipefail
cd "$(dirname "$0")/../.."

export TABGEN_DEVICE=auto
libtorch=
while [[ ${1:-} == --device || ${1:-} == --libtorch ]]; do
  if [[ $1 == --device ]]; then TABGEN_DEVICE=$2; else libtorch=$2; fi
  shift 2
done
libtorch=${libtorch:-$(python3 -c 'import torch; print(torch.__path__[0])')}

build="build-engine"
cmake -S tools/engine_alone -B $build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$libtorch" "$@"
cmake --build $build -j "$(nproc)"
$build/test/engine_test --gtest_brief=1
$build/bench/engine_benchmark
