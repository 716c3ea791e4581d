#!/usr/bin/env bash
# Installs built components so that they need nothing from the checkout. `make install` calls it.
#
#   [CONDA=micromamba] packaging/install.sh BUILD_DIR PREFIX COMPONENT...
#
# The libraries come as a conda environment, and not as copies of their files: some load others at
# run time, as MKL and CUDA do, and some have their own place compiled in, as libcurl has for its
# certificate authorities.
set -euo pipefail
shopt -s extglob nullglob inherit_errexit

usage="usage: packaging/install.sh BUILD_DIR PREFIX COMPONENT..."
build=${1:?$usage}
prefix=$(realpath -m "${2:?$usage}")
components=("${@:3}")
build_env=$(realpath "$(dirname "$0")/../.env")
runtime=$prefix/libexec/tabgen

fail() {
  echo "install: $*" >&2
  exit 1
}

# The build environment's record of each package with a library that these programs link to.
linked_packages() {
  local records=("$build_env"/conda-meta/*.json)
  "$build_env/bin/x86_64-conda-linux-gnu-readelf" --dynamic "$@" |
    sed -n 's|.*(NEEDED).*\[\(.*\)\]|"lib/\1"|p' |
    grep --files-with-matches --fixed-strings --file=- "${records[@]}"
}

# Those that find_package(tabgen) looks for, directly or through gRPC.
library_packages() {
  printf '%s\n' "$build_env"/conda-meta/{libgrpc,libiconv,libparquet,simdjson,spdlog,zlib}-[0-9]*.json
}

# NAME=VERSION=BUILD for all that is in the prefix, including what earlier calls installed.
runtime_specs() {
  local programs=("$prefix"/bin/tabgen-@(server|client|worker))
  {
    if ((${#programs[@]})); then linked_packages "${programs[@]}"; fi
    if has_library; then library_packages; fi
  } | sort -u | xargs -d '\n' jq --raw-output '"\(.name)=\(.version)=\(.build)"'
}

has_library() { [[ -d $prefix/lib/cmake/tabgen ]]; }

((${#components[@]})) || fail "$usage"
for component in "${components[@]}"; do
  [[ $component =~ ^(server|client|worker|library)$ ]] ||
    fail "there is no component '$component'; give some of: server client worker library"
done
[[ ! -e $runtime || -d $runtime/conda-meta ]] || fail "$runtime is in the way; move it"

for component in "${components[@]}"; do
  cmake --install "$build" --prefix "$prefix" --component "$component" >/dev/null
done

specs=$(runtime_specs)
rm -rf "$runtime"
xargs "${CONDA:-micromamba}" create --yes --quiet --prefix "$runtime" \
  --override-channels --channel conda-forge <<<"$specs"
if ! has_library; then
  rm -rf "${runtime:?}"/{include,lib/cmake,share/doc,share/man} "$runtime"/lib/*.a
fi
echo "installed ${components[*]} in $prefix"
