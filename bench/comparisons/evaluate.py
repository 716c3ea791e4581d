"""`evaluate` of the `fast` model's rows, with the table's test.csv held out and the target that its
table.json names: once for the figures that the scorer prints, and once for all. The scorer is
--score, or else SDMetrics' shape and trend, and its time includes its imports. The last row
evaluates --rows sampled rows against as many others. The speedup is that of processor time.
"""

import json
import resource
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.command import Word
from bench.comparisons.fit import quality
from bench.measure import cpu_seconds, timed
from bench.report import Row
from bench.trial import Trial

# The metric that computes each figure.
METRICS = {
    "shape": "shape",
    "trend": "trend",
    "detection_auc": "detection",
    "mle": "forest",
    "mle_real": "forest",
    "memorised": "distance",
    "copies": "copies",
}


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def spent[T](work: Callable[[], T], *processes: int) -> tuple[T, dict[str, float]]:
    """Counts the processor time of the commands that `work` runs, and of living `processes`."""
    before = children_cpu_seconds() + sum(map(cpu_seconds, processes))
    result, seconds = timed(work)
    after = children_cpu_seconds() + sum(map(cpu_seconds, processes))
    return result, {"seconds": seconds, "cpu_seconds": after - before}


def evaluate(trial: Trial, real: Path, synthetic: Path, metrics: set[str]) -> dict[str, float]:
    """The cost and the main figures of `metrics`, or of all if there are none."""
    report = trial.scratch / "report.json"
    words: list[Word] = ["evaluate", "--real", real, "--synthetic", synthetic, "--report", report]
    words += [f"--metric={metric}" for metric in sorted(metrics)]
    if (holdout := trial.table.with_name("test.csv")).exists():
        words += ["--holdout", holdout]
    if (about := trial.table.with_name("table.json")).exists():
        known = json.loads(about.read_text())
        words += ["--target", known["target"]]
        words += [f"--drop={column}" for column in known.get("ignore", [])]
    with trial.serve() as server:
        _, cost = spent(lambda: server.client(*words), *server.processes)
        cost["peak_mib"] = server.peak_mib()
    summary = json.loads(report.read_text())["summary"]
    return cost | {key: summary[key] for key in METRICS if key in summary}


def run(trial: Trial) -> Iterator[Row]:
    model, synthetic = trial.fast_model(), trial.scratch / "scored.csv"
    with trial.serve() as server:
        server.client("sample", model, "--seed", 1, "--out", synthetic)
    figures, theirs = spent(lambda: quality(trial, synthetic))
    shared = {key: figures[key] for key in METRICS if key in figures}
    metrics = {METRICS[key] for key in shared}
    if any(key.startswith("violates") for key in figures):
        metrics.add("rules")
    for engine, chosen in (("tabgen, the same figures", metrics), ("tabgen, all", set[str]())):
        ours = evaluate(trial, trial.table, synthetic, chosen)
        yield {"engine": engine, "speedup": theirs["cpu_seconds"] / ours["cpu_seconds"], **ours}
    yield {"engine": "scorer", **theirs, **shared}

    rows, real = trial.options.rows, trial.scratch / "large.csv"
    with trial.serve() as server:
        for seed, out in enumerate((real, synthetic), start=2):
            server.client("sample", model, "--rows", rows, "--seed", seed, "--out", out)
    yield {"engine": f"tabgen, all, {rows:,} rows", **evaluate(trial, real, synthetic, set())}
