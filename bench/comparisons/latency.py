"""The time of CreateJob and StreamRows for 100 rows from a warm `fast` model, one request after
another on one open gRPC channel: on an idle server, and while a job of the default recipe trains.
"""

import statistics
import time
from collections.abc import Callable, Iterator

import grpc
from tabgen.v1 import job_service_pb2 as jobs
from tabgen.v1.job_service_pb2_grpc import JobServiceStub
from tabgen.v1.progress_pb2 import PHASE_TRAINING
from tabgen.v1.spec_pb2 import JobSpec, SampleSpec
from tabgen.v1.storage_pb2 import ROW_FORMAT_CSV

from bench.command import BenchError
from bench.measure import timed
from bench.report import Row
from bench.trial import Trial

ROWS = 100
WARM_UP_REQUESTS = 5


def fetch_rows(service: JobServiceStub, model: str) -> None:
    spec = JobSpec(sample=SampleSpec(model=model, rows=ROWS))
    job = service.CreateJob(jobs.CreateJobRequest(spec=spec)).job
    chunks = service.StreamRows(jobs.StreamRowsRequest(name=job.name, format=ROW_FORMAT_CSV))
    if (rows := sum(chunk.row_count for chunk in chunks)) != ROWS:
        raise BenchError(f"{job.name} sent {rows} rows, not {ROWS}")


def is_training(service: JobServiceStub, name: str) -> bool:
    """False while the job prepares. Raises once it has ended, as the server is then idle."""
    job = service.GetJob(jobs.GetJobRequest(name=name)).job
    if job.HasField("end_time"):
        cause = job.failure.message or "lower --requests, or use a longer table"
        raise BenchError(f"the job that should be training has ended: {cause}")
    return bool(job.progress.phase == PHASE_TRAINING)


def percentiles(request: Callable[[], None], count: int) -> Row:
    for _ in range(WARM_UP_REQUESTS):
        request()
    times = [1000 * timed(request)[1] for _ in range(count)]
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1] if count > 1 else times[0]
    return {"requests": count, "median_ms": statistics.median(times), "p95_ms": p95}


def run(trial: Trial) -> Iterator[Row]:
    model, count = trial.fast_model(), trial.options.requests
    with trial.serve() as server, grpc.insecure_channel(server.address) as channel:
        service = JobServiceStub(channel)
        try:
            yield {"server": "idle", **percentiles(lambda: fetch_rows(service, model), count)}
            job = server.client("submit", trial.table, "--rows", 0, "--detach").strip()
            try:
                while not is_training(service, job):
                    time.sleep(0.1)
                busy = percentiles(lambda: fetch_rows(service, model), count)
                is_training(service, job)
            finally:
                server.client("jobs", "cancel", job)  # Or the next server would resume it.
            yield {"server": "training", **busy}
        except grpc.RpcError as error:
            raise BenchError(error.details()) from error
