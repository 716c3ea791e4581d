#!/usr/bin/env bash
# For a machine without Docker: runs the ENV, COPY and `RUN make` steps that lead to an image's
# /opt/tabgen, in a clean folder. It takes as long as a first build.
#
#   tests/deploy/image_steps.sh server|worker-cpu|worker-cuda FOLDER
#
# FOLDER/src stands for the build's working folder, and FOLDER/IMAGE for /opt/tabgen.
set -euo pipefail
usage="usage: tests/deploy/image_steps.sh server|worker-cpu|worker-cuda FOLDER"
image=${1:?$usage}
folder=$(realpath -m "${2:?$usage}")
checkout=$(realpath "$(dirname "$0")/../..")

# The lines of a stage, after those of the stages that it starts from.
steps_of() {
  local stage base
  stage=$(awk -v name="$1" '/^FROM / { inside = $4 == name } inside' "$checkout/docker/Dockerfile")
  [[ $stage ]] || return 0
  read -r _ base _ <<<"$stage"
  steps_of "$base"
  echo "$stage"
}

copy_tracked() { git -C "$checkout" archive HEAD "$@" | tar --extract --skip-old-files; }

mapfile -t steps < <(steps_of "install-$image" | grep -E '^(ENV|COPY|RUN make) ')
((${#steps[@]})) || { echo "$usage" >&2; exit 1; }
mkdir -p "$folder/src"
cd -P "$folder/src"
for step in "${steps[@]}"; do
  echo "== $step"
  read -ra words <<<"$step"
  case ${words[0]} in
    ENV) export "${words[@]:1}" ;;
    COPY) copy_tracked "${words[@]:1:${#words[@]}-2}" ;;
    RUN) command=${step#RUN } && sh -c "${command//\/opt\/tabgen/\"$folder/$image\"}" ;;
  esac
done
for program in "$folder/$image"/bin/*; do "$program" --version; done
