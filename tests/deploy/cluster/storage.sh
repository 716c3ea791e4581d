# shellcheck shell=bash
# PostgreSQL and an S3 server on the host `storage`. Both demand the password that is given.

# PostgreSQL refuses to run as root, and a real other user might not be able to read the checkout.
as_nobody() { unshare --user --map-user=65534 "$@"; }

start_postgres() {
  echo "$1" >password
  as_nobody initdb --pgdata postgres --username tabgen --pwfile password --no-sync &>postgres.log
  echo "host all all samenet scram-sha-256" >postgres/pg_hba.conf
  as_nobody postgres -D postgres -h "${host_address:?}" -k '' -F 2>>postgres.log &
  eventually "PostgreSQL is ready" pg_isready --host storage
}

make_bucket() {
  weed shell -master=127.0.0.1:9333 <<<$'s3.bucket.create -name tabgen\ns3.bucket.list' |
    grep 'tabgen.*size'
}

start_s3() {
  mkdir s3
  AWS_ACCESS_KEY_ID=tabgen AWS_SECRET_ACCESS_KEY=$1 \
    weed server -dir=s3 -ip=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64 \
    -volume.max=32 -volume.minFreeSpace=0 -s3 -s3.ip.bind="$host_address" -s3.port.iceberg=0 \
    >s3.log 2>&1 &
  eventually "the S3 server is ready" curl --silent http://storage:8333/status
  eventually "the bucket exists" make_bucket
}
