"""What the two comparisons with Transformers have in common."""

from collections.abc import Callable, Iterator

from bench.report import Row
from bench.trial import Speed, Trial


def contest(trial: Trial, task: str, measure_tabgen: Callable[[str], Speed]) -> Iterator[Row]:
    """Sets tabgen, in its own choice of precision and in fp32, against Transformers at `task`."""
    ours = [measure_tabgen("auto")]
    if not ours[0]["compute"].endswith("fp32"):
        ours.append(measure_tabgen("fp32"))
    request = {"task": task, "table": trial.table, "seconds": trial.options.seconds}
    bf16 = trial.peers.run("language_model", precision="bf16", **request)
    fp32 = trial.peers.run("language_model", precision="fp32", **request)
    best = max(bf16["rows_per_second"], fp32["rows_per_second"])
    for speed in ours:
        row: Row = {"engine": "tabgen", **speed, "speedup": speed["rows_per_second"] / best}
        if speed["compute"].endswith("fp32"):
            row["speedup_over_fp32"] = speed["rows_per_second"] / fp32["rows_per_second"]
        yield row
    for theirs in (bf16, fp32):
        yield {"engine": "Transformers", **theirs}
