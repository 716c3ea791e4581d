# A spec for container.sh from the Compose service $name, and from its image's stage in $dockerfile.
.services[$name] as $service
| {
    user: $dockerfile | capture("\nUSER (?<id>[0-9]+)").id,
    command: (
      ($dockerfile | capture("AS \($service.build.target)\n[^\\[]*ENTRYPOINT (?<json>.*)").json | fromjson)
      + $service.command
    ),
    env: $service.environment,
    mounts: $service.volumes | map({source, target})
  }
