# What a kubelet would make of the pod $name, from a list of the namespace's objects: a spec for
# container.sh, and the files to put in its volumes.
def object($kind; $name):
  first(.items[] | select(.kind == $kind and .metadata.name == $name)) // error("no \($kind) \($name)");
def bytes: capture("^(?<count>[0-9]+)(?<unit>[MG])i$") | (.count | tonumber) * {M: 1048576, G: 1073741824}[.unit];

. as $objects
| def secret($name): $objects | object("Secret"; $name).data | map_values(@base64d);
  def secret($name; $key): secret($name)[$key] // error("the Secret \($name) has no \($key)");
  object("Pod"; $name) as $pod
| $pod.spec.containers[0] as $container
| def variable:
    if has("value") then .value
    elif .valueFrom.secretKeyRef then .valueFrom.secretKeyRef | secret(.name; .key)
    elif .valueFrom.fieldRef.fieldPath == "metadata.name" then $name
    elif .valueFrom.resourceFieldRef.resource == "limits.memory" then $container.resources.limits.memory | bytes | tostring
    else error("cannot fill in \(.name)") end;
  ([secret($container.envFrom[]?.secretRef.name), ($container.env[] | {(.name): variable})] | add) as $env
| {
    user: $pod.spec.securityContext.runAsUser,
    group: $pod.spec.securityContext.fsGroup,
    command: ($container.command + $container.args | map(gsub("\\$\\((?<variable>\\w+)\\)"; $env[.variable]))),
    env: $env,
    mounts: $container.volumeMounts | map({source: "\($name)/\(.name)", target: .mountPath, readOnly}),
    files: [
      $pod.spec.volumes[] | .name as $volume | .secret // empty | . as $source | .items[]
      | {path: "\($name)/\($volume)/\(.path)", mode: $source.defaultMode, text: secret($source.secretName; .key) | @base64}
    ]
  }
