#!/usr/bin/env bash
# Usage: fuzz/run.sh SECONDS [TARGET...]. Builds the libFuzzer targets and runs each, after `make`.
# Only a target's parser is compiled anew, with sanitizers. The rest is linked from build/.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."
env=$PWD/.env out=build/fuzz seconds=$1
shift

declare -A parsers=(
  [csv]="core/csv/*.cc core/column_builder.cc core/text_input.cc"
  [json]="core/json/*.cc core/nested/*.cc"
  [numbers]="core/number_*.cc core/cell_format.cc"
  [dates]="core/time_*.cc core/cell_format.cc"
  [geojson]="worker/profile/geometry/geojson.cc worker/profile/geometry/area.cc"
  [safetensors]="worker/engine/safetensors.cc"
  [tokenizer]="worker/codec/tokenizer.cc worker/codec/word_pattern.cc"
)
(($# > 0)) || set -- "${!parsers[@]}"

# The last two flags keep Abseil's names and layouts the same as in the libraries, which GCC built.
clang=("$env/bin/ccache" "$env/bin/clang++-22" -std=c++20 -O1 -gline-tables-only -DNDEBUG -w
  -I. -Ibuild/proto -isystem "$env/include" "-fsanitize=fuzzer,address,undefined"
  -fno-sanitize-recover=all -fclang-abi-compat=17 -DNDEBUG_SANITIZER)
libraries=(-L"$env/lib" "-Wl,-rpath,$env/lib,--as-needed" --ld-path="$env/bin/mold"
  build/{worker/*,core,proto}/libtabgen_*.a "$env"/lib/libabsl_*.so
  -l{arrow,parquet,protobuf,simdjson,iconv,re2,pcre2-8,utf8proc,torch_cpu,c10})

for target; do
  objects=()
  for source in fuzz/$target.cc ${parsers[$target]}; do
    objects+=("$out/objects/$source.o")
    mkdir -p "$(dirname "${objects[-1]}")" "$out/corpus/$target"
    "${clang[@]}" -c "$source" -o "${objects[-1]}"
  done
  "${clang[@]}" "${objects[@]}" "${libraries[@]}" -o "$out/$target"
  ASAN_OPTIONS=detect_container_overflow=0 "$out/$target" -max_total_time="$seconds" -timeout=10 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$out/$target-" \
    "$out/corpus/$target" "fuzz/seeds/$target"
done
