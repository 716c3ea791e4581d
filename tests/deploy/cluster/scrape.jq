# What the Prometheus Operator would make of the ServiceMonitors, from a list of the namespace's
# objects. Pods are named by their hosts.
def selects($labels): all(to_entries[]; $labels[.key] == .value);

.items as $objects
| def all_of($kind): $objects[] | select(.kind == $kind);
{
  global: {evaluation_interval: "1s"},
  rule_files: ["rules.json"],
  scrape_configs: [
    all_of("ServiceMonitor") as $monitor | $monitor.spec.endpoints[] as $endpoint | {
      job_name: $monitor.metadata.name,
      scrape_interval: $endpoint.interval,
      relabel_configs: $endpoint.relabelings
        | map({action, replacement, target_label: .targetLabel, source_labels: .sourceLabels} | del(.[] | nulls)),
      static_configs: [
        all_of("Service") as $service
        | select($monitor.spec.selector.matchLabels | selects($service.metadata.labels))
        | ($service.spec.ports[] | select(.name == $endpoint.port).targetPort) as $port
        | all_of("Pod") as $pod
        | select($service.spec.selector | selects($pod.metadata.labels))
        | {
            targets: [$pod.spec.containers[].ports[] | select(.name == $port) | "\($pod.metadata.name):\(.containerPort)"],
            labels: {__meta_kubernetes_pod_name: $pod.metadata.name}
          }
      ]
    }
  ]
}
