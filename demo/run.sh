#!/usr/bin/env bash
# Starts a server and turns an invented table into synthetic rows and a report on them.
#
#   demo/run.sh BUILD_DIR
#
# BASE_MODEL=DIR in the environment uses a checkpoint folder in place of the model hub.
set -euo pipefail

build=${1:?usage: demo/run.sh BUILD_DIR}
PATH=$(cd "$build/bin" && pwd):$PATH
folder=$build/demo
mkdir -p "$folder"
rm -rf "$folder/data" "$folder/synthetic.csv" "$folder/report.html"

heading() { printf '\n== %s\n\n' "$1"; }

# Prints a command, then runs it.
run() {
  echo "\$ $(printf '%q ' "$@")"
  "$@"
}

# Prints the top of a CSV file in aligned columns.
first_rows() {
  head -n 9 "$1" | awk -F, '
    {
      for (i = 1; i <= NF; i++) {
        cell[NR, i] = $i
        if (length($i) > width[i]) width[i] = length($i)
      }
    }
    END {
      for (row = 1; row <= NR; row++) {
        for (i = 1; i < NF; i++) printf "%-" width[i] + 2 "s", cell[row, i]
        print cell[row, NF]
      }
    }'
}

: >"$folder/server.log"
tabgen-server --data-dir "$folder/data" --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 \
  2>>"$folder/server.log" &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" || true' EXIT

address=
until [[ $address ]]; do
  if ! kill -0 "$server" 2>/dev/null; then
    cat "$folder/server.log" >&2
    exit 1
  fi
  sleep 0.1
  address=$(sed -n 's/.*listening on \([0-9.]*:[0-9]*\).*/\1/p' "$folder/server.log" | head -n 1)
done
export TABGEN_SERVER=$address

heading "An invented table of shop orders"
tabgen-demo-table >"$folder/orders.csv"
first_rows "$folder/orders.csv"

heading "What tabgen finds in it"
run tabgen-client profile "$folder/orders.csv"

submit=(tabgen-client submit "$folder/orders.csv" --model orders --max-time 90s --seed 1
  --out "$folder/synthetic.csv" --report "$folder/report.html" --target rating)

heading "Fine-tuning a language model on it, sampling, and scoring the rows"
if ! run "${submit[@]}" ${BASE_MODEL:+--base-model "$BASE_MODEL"} 2>&1 | tee "$folder/submit.log"; then
  # Any other failure is the demo's own.
  if [[ ${BASE_MODEL:-} ]] || ! grep -q -e '--base-model DIR' "$folder/submit.log"; then exit 1; fi
  heading "The model hub is out of reach, so training a small model from scratch instead"
  run "${submit[@]}" --recipe fast
fi

heading "Synthetic orders: the order numbers and the addresses are made anew"
first_rows "$folder/synthetic.csv"

heading "Only large orders from the north"
run tabgen-client sample orders --rows 8 --where region=North --where 'value>=150' \
  --out "$folder/north.csv"
first_rows "$folder/north.csv"

cat <<END

All of the rows are in $folder/synthetic.csv, and the report is $folder/report.html.
The demo's server stops now. To sample more:

  $build/bin/tabgen-server --data-dir $folder/data &
  $build/bin/tabgen-client sample orders --rows 10
END
