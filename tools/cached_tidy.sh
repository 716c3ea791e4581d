#!/usr/bin/env bash
# Usage: tools/cached_tidy.sh BUILD_DIR SOURCE. Runs clang-tidy on one file, unless it has passed
# before with the same headers, flags, checks and toolchain.
set -euo pipefail
build=$1 source=$2
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tabgen/tidy

command=$(grep -m 1 -F -- "-c $PWD/$source\"" "$build/tidy/compile_commands.json")
object=$(sed -E 's/.* -o ([^ ]+) .*/\1/' <<<"$command")
# The libraries' headers are pinned by environment.yml, so only the project's own are read.
key=$({
  echo "${command//$PWD/}"
  cat .clang-tidy environment.yml
  cd "$build"
  ninja -t deps "$object" | grep '^ ' | grep -vE '/\.env/|cmake_pch' | sort | xargs cat
} | sha256sum | cut -d ' ' -f 1)

[[ -e $cache/$key ]] && exit
# GCC searches the environment's headers unasked, so the build does not name them.
clang-tidy -p "$build/tidy" --quiet "--extra-arg=-isystem$PWD/.env/include" "$source" \
  2> >(grep -v 'warnings\? generated' >&2)
mkdir -p "$cache"
touch "$cache/$key"
