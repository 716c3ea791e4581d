# shellcheck shell=bash
# Assertions for the scripts in this folder. Each ends the script if it fails.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect WHAT WANTED COMMAND...: the command prints exactly that.
expect() {
  local got
  got=$("${@:3}") || fail "$1: $3 failed"
  [[ $got == "$2" ]] || fail "$1: wanted '$2', got '$got'"
  echo "ok: $1"
}

# refused WHAT TEXT COMMAND...: the command fails, and says that text.
refused() {
  local said
  if said=$("${@:3}" 2>&1); then fail "$1: it succeeded"; fi
  [[ $said == *"$2"* ]] || fail "$1: wanted '$2' in: $said"
  echo "ok: $1"
}

# eventually WHAT COMMAND...: the command succeeds within a generous time.
eventually() {
  local deadline=$((SECONDS + 300)) said
  until said=$("${@:2}" 2>&1); do
    ((SECONDS < deadline)) || fail "$1: $said"
    sleep 0.5
  done
  echo "ok: $1"
}
