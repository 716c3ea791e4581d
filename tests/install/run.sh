#!/usr/bin/env bash
# Installs a build, hides the checkout, and uses what was installed as a stranger would.
#
#   tests/install/run.sh BUILD_DIR
set -euo pipefail
build=${1:?usage: tests/install/run.sh BUILD_DIR}
checkout=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$checkout/packaging/install.sh" "$build" "$scratch/prefix" server client
if compgen -G "$scratch/prefix/libexec/tabgen/lib/libtorch*"; then
  echo "the server and the client must not bring libtorch" >&2
  exit 1
fi
"$checkout/packaging/install.sh" "$build" "$scratch/prefix" worker library

cp -r "$checkout/examples/cpp" "$checkout/tests/install/use.sh" "$scratch"
cd "$scratch"
cmake -S cpp -B example -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" --log-level=warning
cmake --build example

# shellcheck disable=SC2016  # The inner shell expands it.
unshare --map-root-user --mount bash -c 'mount -t tmpfs none "$1" && ./use.sh prefix example/tabgen-example' \
  - "$checkout"
echo "install: passed"
