#!/usr/bin/env bash
# Usage: tools/sanitize.sh [JOBS]. Builds the server, the lease loop and their tests in
# build-sanitized/, with AddressSanitizer and UndefinedBehaviorSanitizer, and runs the tests: on
# SQLite and a folder, on PostgreSQL and S3, and under faults. Run `make` once first.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/.env/bin:$PATH AWS_EC2_METADATA_DISABLED=true
build="build-sanitized"

flags=(-O0 -DNDEBUG -D_GLIBCXX_ASSERTIONS "-fsanitize=address,undefined" -fno-sanitize-recover=all)
# Abseil's containers and Protobuf's messages change when they detect the sanitizer, and would then
# no longer match their libraries, which are built without it. Hiding it draws a warning.
flags+=(-U__SANITIZE_ADDRESS__ -U__has_feature -w)
# GCC cannot compile Abseil's hash tables with these. AddressSanitizer still traps a null pointer.
flags+=("-fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute")
cmake -S . -B $build -G Ninja -DCMAKE_TOOLCHAIN_FILE=cmake/conda_toolchain.cmake \
  -DCMAKE_BUILD_TYPE=Sanitized -DCMAKE_CXX_FLAGS_SANITIZED="${flags[*]}" >/dev/null
cmake --build $build -j "${1:-$(nproc)}" --target server_test fault_test

# The programs that the tests start report here too.
reports=$PWD/$build/reports
rm -rf "$reports" && mkdir "$reports"
export ASAN_OPTIONS=log_path=$reports/address UBSAN_OPTIONS=print_stacktrace=1:log_path=$reports/undefined
status=0
$build/test/server_test --gtest_brief=1 || status=1
TABGEN_TEST_STORAGE=shared $build/test/server_test --gtest_brief=1 || status=1
$build/test/fault_test --gtest_brief=1 || status=1
if [[ $(ls "$reports") ]]; then
  cat "$reports"/*
  exit 1
fi
((status == 0)) && echo "sanitize: no findings"
