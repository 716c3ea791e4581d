#!/usr/bin/env bash
# Usage: tools/lint.sh BUILD_DIR JOBS. Runs every linter, after a full build. `make lint` calls it.
set -euo pipefail
build=$1 jobs=$2

sources() { git ls-files --cached --others --exclude-standard "$@"; }

sources '*.cc' '*.h' | xargs clang-format --dry-run --Werror
buf lint proto
buf format --diff --exit-code proto
ruff check --quiet
ruff format --quiet --check
sources '*.py' | xargs mypy --strict

# clang-tidy cannot read GCC's precompiled headers, and does not need them.
mkdir -p "$build/tidy"
sed -E 's/ -(Winvalid-pch|fpch-preprocess)//g; s/ -include [^ ]*cmake_pch[^ ]*//' \
  "$build/compile_commands.json" >"$build/tidy/compile_commands.json"
sources '*.cc' | xargs -P "$jobs" -n 1 tools/cached_tidy.sh "$build"
echo "lint: no findings"
