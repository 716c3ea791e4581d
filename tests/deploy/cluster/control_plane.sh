# shellcheck shell=bash
# A Kubernetes with no nodes: it validates, admits and defaults objects, and creates pods.

control_plane=()

# The operators' own definitions are not at hand, so these accept any fields.
define_custom_resource() {
  local group=$1 version=$2 kind=$3 plural=${3,,}s
  kubectl create --filename - <<END
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: $plural.$group}
spec:
  group: $group
  scope: Namespaced
  names: {kind: $kind, plural: $plural}
  versions:
    - name: $version
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
END
}

start_control_plane() {
  local token
  token=$(openssl rand -hex 24)
  echo "$token,admin,1,system:masters" >tokens.csv
  etcd --data-dir etcd 2>etcd.log &
  control_plane+=($!)
  kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 \
    --advertise-address="${host_address:?}" --service-cluster-ip-range=10.78.0.0/24 \
    --tls-cert-file=server.crt --tls-private-key-file=server.key --token-auth-file=tokens.csv \
    --service-account-issuer=test --service-account-key-file=server.crt \
    --service-account-signing-key-file=server.key 2>kube-apiserver.log &
  control_plane+=($!)

  export KUBECONFIG=$PWD/kubeconfig
  kubectl config set-cluster test --server=https://localhost:6443 --certificate-authority=ca.crt
  kubectl config set-credentials admin --token="$token"
  kubectl config set-context test --cluster=test --user=admin --namespace=data
  kubectl config use-context test
  eventually "the API server is ready" kubectl get --raw /readyz

  kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 \
    --controllers=deployment,replicaset,disruption 2>kube-controller-manager.log &
  control_plane+=($!)
  define_custom_resource keda.sh v1alpha1 ScaledObject
  define_custom_resource monitoring.coreos.com v1 ServiceMonitor
  define_custom_resource monitoring.coreos.com v1 PrometheusRule
  kubectl wait --for=condition=Established --timeout=300s crd --all
  kubectl create namespace data
  kubectl label namespace data pod-security.kubernetes.io/enforce=restricted
}

stop_control_plane() {
  kill -KILL "${control_plane[@]}"
  wait "${control_plane[@]}" 2>/dev/null || true
}
