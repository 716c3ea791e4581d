"""Every feature on generated tables of five shapes, small and large, with `fast`. A figure is the
processor time of the server and its worker, in seconds. The upload and the stream of Arrow rows go
through Python's grpcio, and the rest through the client. A sample has as many rows as the table.
The condition holds for a tenth of the rows, and eight values are balanced. Imputation fills a tenth
of the cells of up to 10,000 rows. The large sizes grow with --rows. It needs none of the folder's
tables, and runs once.
"""

import csv
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import grpc
from tabgen.v1 import dataset_service_pb2 as datasets
from tabgen.v1 import job_service_pb2 as jobs
from tabgen.v1.dataset_service_pb2_grpc import DatasetServiceStub
from tabgen.v1.job_service_pb2_grpc import JobServiceStub
from tabgen.v1.spec_pb2 import JobSpec, SampleSpec
from tabgen.v1.storage_pb2 import ROW_FORMAT_ARROW_IPC

from bench.cells import CELLS, LOTS, WEIGHTS, WORDS
from bench.command import BenchError
from bench.measure import cpu_seconds
from bench.report import Row
from bench.server import Server
from bench.trial import Trial

type Record = dict[str, object]

SMALL_ROWS = 200
MOST_IMPUTED_ROWS = 10_000
MASKED_SHARE = 0.1
PIECE_BYTES = 1 << 20


def wide(level: float) -> Record:
    return {
        f"c{i}": LOTS.choice("abcd") if i % 2 else round(level + LOTS.gauss(), 2)
        for i in range(198)
    }


def long(level: float) -> Record:
    return {"count": LOTS.randrange(90), "flag": level + LOTS.gauss() > 1}


def nested(level: float) -> Record:
    customer = {"email": CELLS["email"](), "visits": max(0, round(5 + 2 * level))}
    return {"customer": customer, "lines": CELLS["array"](), "tags": CELLS["tags"]()}


def many_labels(_: float) -> Record:
    city, product = LOTS.choices(WORDS, cum_weights=WEIGHTS, k=2)
    return {"id": CELLS["identifier"](), "city": city, "product": product}


# The other columns, given a level that `amount` follows too, and the large table's share of --rows.
SHAPES: dict[str, tuple[Callable[[float], Record], float]] = {
    "wide": (wide, 0.0005),
    "long": (long, 0.15),
    "text": (lambda _: {"review": CELLS["text"]()}, 0.01),
    "nested": (nested, 0.01),
    "many labels": (many_labels, 0.02),
}


def make_records(others: Callable[[float], Record], rows: int) -> list[Record]:
    return [
        {"group": LOTS.choice(WORDS[:8]), "amount": round(100 + 10 * level, 2), **others(level)}
        for level in (LOTS.gauss() for _ in range(rows))
    ]


def with_gaps(record: Record) -> Record:
    return {
        name: None if LOTS.random() < MASKED_SHARE and not isinstance(cell, dict | list) else cell
        for name, cell in record.items()
    }


def write(records: list[Record], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, records[0])
            writer.writeheader()
            writer.writerows(records)
        else:
            file.writelines(f"{json.dumps(record)}\n" for record in records)


def upload(channel: grpc.Channel, table: Path) -> None:
    def messages() -> Iterator[datasets.UploadDatasetRequest]:
        yield datasets.UploadDatasetRequest(header=datasets.UploadHeader(file_name=table.name))
        with table.open("rb") as file:
            while piece := file.read(PIECE_BYTES):
                yield datasets.UploadDatasetRequest(data=piece)

    DatasetServiceStub(channel).UploadDataset(messages())


def stream(channel: grpc.Channel, model: str, rows: int) -> None:
    service = JobServiceStub(channel)
    spec = JobSpec(sample=SampleSpec(model=model, rows=rows))
    job = service.CreateJob(jobs.CreateJobRequest(spec=spec)).job
    chunks = service.StreamRows(jobs.StreamRowsRequest(name=job.name, format=ROW_FORMAT_ARROW_IPC))
    if (sent := sum(chunk.row_count for chunk in chunks)) != rows:
        raise BenchError(f"{job.name} sent {sent} rows, not {rows}")


def cpu_of(server: Server, work: Callable[[], object]) -> float:
    before = sum(map(cpu_seconds, server.processes))
    try:
        work()
    except grpc.RpcError as error:
        raise BenchError(error.details()) from error
    return sum(map(cpu_seconds, server.processes)) - before


def measure(trial: Trial, records: list[Record], name: str) -> Row:
    is_flat = not any(isinstance(cell, dict) for cell in records[0].values())
    table, gaps, out = (
        trial.scratch / f"{file}.{'csv' if is_flat else 'jsonl'}"
        for file in ("shape", "gaps", "out")
    )
    write(records, table)
    write([with_gaps(record) for record in records[:MOST_IMPUTED_ROWS]], gaps)
    model, report = f"models/{name}", trial.scratch / "shape.html"
    with trial.serve() as server, grpc.insecure_channel(server.address) as channel:
        client = partial(partial, server.client)
        sample = partial(client, "sample", model, "--out", out)
        features: dict[str, Callable[[], object]] = {
            "upload": partial(upload, channel, table),
            "profile": client("profile", table),
            "fit": client("submit", table, "--recipe", "fast", "--rows", 0, "--model", name),
            "where": sample("--where", "amount>=113"),
            "balance": sample("--balance", "group"),
            "sample": sample(),
            "stream": partial(stream, channel, model, len(records)),
            "evaluate": client("evaluate", "--real", table, "--synthetic", out, "--report", report),
            "impute": client("impute", model, gaps, "--out", out),
        }
        return {feature: cpu_of(server, work) for feature, work in features.items()}


def run(trial: Trial) -> Iterator[Row]:
    for index, (shape, (others, share)) in enumerate(SHAPES.items()):
        for rows in sorted({SMALL_ROWS, max(SMALL_ROWS, round(share * trial.options.rows))}):
            costs = measure(trial, make_records(others, rows), f"shape-{index}-{rows}")
            yield {"shape": shape, "rows": rows, **costs}
