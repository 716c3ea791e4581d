"""Drives a whole tabgen job with grpcio: uploads a table, trains on it and prints synthetic rows.

Generate the stubs first, from the repository's root:

    export PATH=$PWD/.env/bin:$PATH PYTHONPATH=build/python
    mkdir -p build/python
    protoc -I proto --python_out=build/python --pyi_out=build/python --grpc_out=build/python \\
        --plugin=protoc-gen-grpc=.env/bin/grpc_python_plugin proto/tabgen/v1/*.proto
    python examples/python/synthesize.py table.csv --rows 100 > synthetic.csv
"""

import argparse
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

import grpc
from tabgen.v1 import dataset_service_pb2 as datasets
from tabgen.v1 import job_service_pb2 as jobs
from tabgen.v1 import spec_pb2 as specs
from tabgen.v1.dataset_service_pb2_grpc import DatasetServiceStub
from tabgen.v1.job_service_pb2_grpc import JobServiceStub
from tabgen.v1.storage_pb2 import ROW_FORMAT_CSV

PIECE_BYTES = 1 << 20


def upload_messages(table: Path) -> Iterator[datasets.UploadDatasetRequest]:
    header = datasets.UploadHeader(file_name=table.name, size_bytes=table.stat().st_size)
    yield datasets.UploadDatasetRequest(header=header)
    with table.open("rb") as file:
        while piece := file.read(PIECE_BYTES):
            yield datasets.UploadDatasetRequest(data=piece)


def synthesize(channel: grpc.Channel, table: Path, base_model: str, rows: int | None) -> None:
    dataset = DatasetServiceStub(channel).UploadDataset(upload_messages(table)).dataset
    spec = specs.JobSpec(
        train=specs.TrainSpec(dataset=dataset.name, base_model=base_model),
        sample=specs.SampleSpec(rows=rows),
    )
    service = JobServiceStub(channel)
    job = service.CreateJob(jobs.CreateJobRequest(spec=spec, request_id=uuid.uuid4().hex)).job

    for change in service.WatchJob(jobs.WatchJobRequest(name=job.name)):
        for validation in change.validations:
            print(f"step {validation.step}: loss {validation.validation_loss:.3f}", file=sys.stderr)

    # If the job failed, this stream raises its error.
    for chunk in service.StreamRows(jobs.StreamRowsRequest(name=job.name, format=ROW_FORMAT_CSV)):
        sys.stdout.buffer.write(chunk.data)


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints synthetic rows that resemble a table.")
    parser.add_argument("table", type=Path)
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--base-model", default="", help="a Hugging Face name or an absolute path")
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    if not arguments.table.is_file():
        parser.error(f"{arguments.table} is not a file")
    try:
        with grpc.insecure_channel(arguments.server) as channel:
            synthesize(channel, arguments.table, arguments.base_model, arguments.rows)
    except grpc.RpcError as error:
        sys.exit(f"error: {error.details()}")


if __name__ == "__main__":
    main()
