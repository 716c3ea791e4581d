#!/usr/bin/env bash
# Drives a whole job with grpcurl and jq: uploads a CSV file, trains on it and prints rows.
#
#   examples/grpcurl/synthesize.sh HOST:PORT TABLE.csv
set -euo pipefail

server=${1:?usage: synthesize.sh HOST:PORT TABLE.csv}
table=${2:?usage: synthesize.sh HOST:PORT TABLE.csv}

# Sends the requests on standard input. The server describes its methods by reflection.
call() { grpcurl -plaintext -d @ "$server" "tabgen.v1.$1"; }

# A header, and then the file in pieces. JSON has bytes as base64.
upload_messages() {
  echo '{"header": {"file_name": "table.csv"}}'
  base64 --wrap 1048576 <"$table" | jq --raw-input '{data: .}'
}

dataset=$(upload_messages | call DatasetService/UploadDataset | jq .dataset.name)
job=$(call JobService/CreateJob <<END | jq .job.name
{"spec": {"train": {"dataset": $dataset, "recipe": "fast"}, "sample": {"rows": 100}}}
END
)
# The stream waits for the training, and ends with the job's error if that fails.
call JobService/StreamRows <<END | jq --join-output '.data // "" | @base64d'
{"name": $job, "format": "ROW_FORMAT_CSV"}
END
