# shellcheck shell=bash
# A network with no way out, on which containers may listen on every interface.

host_address=10.77.0.1
service_address=10.78.0.100

# start_network SERVICE_NAME
start_network() {
  mount -t tmpfs none /run
  ip link set lo up
  ip link add pods type bridge
  ip address add "$host_address/24" dev pods
  ip link set pods up
  echo 1 >/proc/sys/net/ipv4/ip_forward
  echo 0 | tee /proc/sys/net/ipv4/conf/{all,pods}/send_redirects >/dev/null
  printf '%s\n' "127.0.0.1 localhost" "$host_address storage" "$service_address $1" >hosts
  mount --bind hosts /etc/hosts
}

# add_host NAME: a network namespace, whose address NAME resolves to.
add_host() {
  local number=$(($(ip netns list | wc -l) + 2))
  local address=${host_address%.*}.$number
  ip netns add "$1"
  ip link add "host$number" master pods up type veth peer eth0 netns "$1"
  ip -netns "$1" address add "$address/24" dev eth0
  ip -netns "$1" link set eth0 up
  ip -netns "$1" link set lo up
  ip -netns "$1" route add default via "$host_address"
  echo "$address $1" >>hosts
}

# Stands in for kube-proxy: sends what goes to the Service's address to the host NAME.
route_service_to() {
  ip -netns "$1" address add "$service_address" dev lo
  ip route replace "$service_address" via "$(awk -v name="$1" '$2 == name { print $1 }' hosts)"
}
