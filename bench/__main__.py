"""Runs the chosen comparisons on each table in turn. One that fails does not stop the others."""

import os
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from bench.command import BenchError
from bench.comparisons import (
    column_types,
    controls,
    evaluate,
    fd,
    fit,
    formats,
    latency,
    lora_sample,
    lora_train,
    papers,
    sample,
    scaling,
    shapes,
    text_recipes,
)
from bench.options import parse_options
from bench.peer_environment import PeerEnvironment
from bench.report import Report, Row
from bench.trial import Trial

COMPARISONS = {
    "fit": fit,
    "sample": sample,
    "lora-train": lora_train,
    "lora-sample": lora_sample,
    "text": text_recipes,
    "papers": papers,
    "fd": fd,
    "latency": latency,
    "scaling": scaling,
    "formats": formats,
    "controls": controls,
    "evaluate": evaluate,
    "types": column_types,
    "shapes": shapes,
}
# These make their own tables.
GENERATED = {"types": column_types.run, "shapes": shapes.run}


def describe_machine() -> Row:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {key.strip(): value.strip() for key, _, value in lines}
    return {"processor": facts.get("model name", ""), "cores": len(os.sched_getaffinity(0))}


def plan(options: Namespace, scratch: Path) -> Iterator[tuple[str, str, Iterator[Row]]]:
    """Yields a comparison's name, a table's name, and rows that are measured as they are read."""
    peers = PeerEnvironment(options.peers)
    for name, table in options.tables.items():
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            trial = Trial(table, Path(folder), options, peers)
            for comparison, module in COMPARISONS.items():
                if comparison in options.compare and comparison not in ("fd", *GENERATED):
                    yield comparison, name, module.run(trial)
    for comparison, run in GENERATED.items():
        if comparison in options.compare:
            yield comparison, "generated", run(Trial(scratch, scratch, options, peers))
    for name, entry in options.fd_files.items():
        trial = Trial(options.fd_list.parent / entry["file"], scratch, options, peers)
        yield "fd", name, fd.run(trial, entry)


def main() -> int:
    options = parse_options(COMPARISONS)
    report = Report(options.json)
    report.add("machine", describe_machine())
    status = 0
    with tempfile.TemporaryDirectory(prefix="tabgen-bench-") as scratch:
        for comparison, table, rows in plan(options, Path(scratch)):
            print(f"{table}: {comparison}", file=sys.stderr)
            try:
                for row in rows:
                    report.add(comparison, {"table": table, **row})
            except BenchError as error:
                print(f"error: {error}", file=sys.stderr)
                report.add("failed", {"table": table, "comparison": comparison})
                status = 1
    print(report.markdown())
    print(f"The results are also in {options.json}", file=sys.stderr)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
