"""Turns a pandas DataFrame into a synthetic one with the same types, over Arrow and grpcio.

Generate the stubs first, from the repository's root:

    export PATH=$PWD/.env/bin:$PATH PYTHONPATH=build/python
    mkdir -p build/python
    protoc -I proto --python_out=build/python --pyi_out=build/python --grpc_out=build/python \\
        --plugin=protoc-gen-grpc=.env/bin/grpc_python_plugin proto/tabgen/v1/*.proto
    python examples/python/synthesize.py table.csv --rows 100 > synthetic.csv
"""

import argparse
import io
import sys
import uuid
from collections.abc import Iterator

import grpc
import pandas as pd
import pyarrow as pa
from tabgen.v1 import dataset_service_pb2 as datasets
from tabgen.v1 import job_service_pb2 as jobs
from tabgen.v1 import spec_pb2 as specs
from tabgen.v1.dataset_service_pb2_grpc import DatasetServiceStub
from tabgen.v1.job_service_pb2_grpc import JobServiceStub
from tabgen.v1.storage_pb2 import ROW_FORMAT_ARROW_IPC

PIECE_BYTES = 1 << 20


def upload_messages(frame: pd.DataFrame) -> Iterator[datasets.UploadDatasetRequest]:
    file = io.BytesIO()
    frame.reset_index(drop=True).to_feather(file)
    header = datasets.UploadHeader(file_name="frame.arrow", size_bytes=file.tell())
    yield datasets.UploadDatasetRequest(header=header)
    file.seek(0)
    while piece := file.read(PIECE_BYTES):
        yield datasets.UploadDatasetRequest(data=piece)


def synthesize(channel: grpc.Channel, frame: pd.DataFrame, rows: int | None) -> pd.DataFrame:
    dataset = DatasetServiceStub(channel).UploadDataset(upload_messages(frame)).dataset
    spec = specs.JobSpec(
        train=specs.TrainSpec(dataset=dataset.name, recipe="fast"),
        sample=specs.SampleSpec(rows=rows),
    )
    service = JobServiceStub(channel)
    job = service.CreateJob(jobs.CreateJobRequest(spec=spec, request_id=uuid.uuid4().hex)).job

    for change in service.WatchJob(jobs.WatchJobRequest(name=job.name)):
        for validation in change.validations:
            print(f"step {validation.step}: loss {validation.validation_loss:.3f}", file=sys.stderr)

    # If the job failed, this raises its error. Each message is an Arrow stream of its own.
    stream = service.StreamRows(jobs.StreamRowsRequest(name=job.name, format=ROW_FORMAT_ARROW_IPC))
    table = pa.concat_tables(pa.ipc.open_stream(message.data).read_all() for message in stream)
    return table.to_pandas()


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints synthetic rows that resemble a CSV file.")
    parser.add_argument("table", type=argparse.FileType("rb"))
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    frame = pd.read_csv(arguments.table).convert_dtypes()
    try:
        with grpc.insecure_channel(arguments.server) as channel:
            synthetic = synthesize(channel, frame, arguments.rows)
    except grpc.RpcError as error:
        sys.exit(f"error: {error.details()}")
    synthetic.info(buf=sys.stderr)
    synthetic.to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main()
