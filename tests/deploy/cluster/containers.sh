# shellcheck shell=bash
# Starts and stops containers. Each NAME has a host, a NAME.json for container.sh, and a NAME.log.

declare -A runtime_of

# make_volumes NAME: with the owners and modes that a kubelet gives them.
make_volumes() {
  local path mode text
  jq -r '.mounts[].source' "$1.json" | xargs install --directory --mode 777
  while read -r path mode text; do
    base64 --decode <<<"$text" >"$path"
    chmod "$(printf %o "$mode")" "$path"
    chgrp "$(jq .group "$1.json")" "$path"
  done < <(jq -r '.files[]? | "\(.path) \(.mode) \(.text)"' "$1.json")
}

start_container() {
  ip netns exec "$1" unshare --mount --pid --fork \
    "${here:?}/container.sh" "$1.json" "${programs:?}" "${checkout:?}/.env" 2>>"$1.log" &
  runtime_of[$1]=$!
}

terminate_container() { xargs kill -TERM <"/proc/${runtime_of[$1]}/task/${runtime_of[$1]}/children"; }

# Has the container's exit status.
wait_for_container() { wait "${runtime_of[$1]}"; }
