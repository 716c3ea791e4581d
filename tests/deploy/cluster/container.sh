#!/usr/bin/env bash
# Stands in for a container runtime: runs a program as process 1 of its own namespaces, as a user
# without privileges, on a read-only root that has only the system's libraries and the mounts.
#
#   container.sh SPEC.json BIN_DIR LIBRARY_DIR
#
# The spec is {user, command: [], env: {}, mounts: [{source, target, readOnly}]}. The caller provides
# the namespaces.
set -euo pipefail
spec=$1 programs=$2 libraries=$3

root=$(mktemp -d -p .)
mount -t tmpfs -o mode=755 none "$root"
bind() { mount --mkdir --bind -o "${3:-ro}" "$1" "$root$2"; }

for folder in /usr /lib /lib64 /dev "$libraries"; do bind "$folder" "$folder"; done
bind "$programs" /opt/tabgen/bin
mount --mkdir -t proc none "$root/proc"
mount -t tmpfs -o size=64m none "$root/dev/shm"
install -D -m 644 hosts "$root/etc/hosts"
while read -r source target mode; do
  bind "$source" "$target" "$mode"
done < <(jq -r '.mounts[] | "\(.source) \(.target) \(if .readOnly then "ro" else "rw" end)"' "$spec")
mount -o remount,ro "$root"

user=$(jq -er .user "$spec")
mapfile -t variables < <(jq -r '.env | to_entries[] | "\(.key)=\(.value)"' "$spec")
mapfile -t command < <(jq -r '.command[]' "$spec")
exec chroot "$root" /usr/bin/setpriv --reuid="$user" --regid="$user" --clear-groups --no-new-privs \
  /usr/bin/env -i --chdir=/var/lib/tabgen PATH=/opt/tabgen/bin "${variables[@]}" "${command[@]}"
