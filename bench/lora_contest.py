"""What the two comparisons with Transformers have in common."""

from collections.abc import Callable, Iterator

from bench.report import Row
from bench.trial import Speed, Trial


def contest(trial: Trial, task: str, measure_tabgen: Callable[[str], Speed]) -> Iterator[Row]:
    """Sets tabgen, in its own choice of precision and in fp32, against Transformers at `task`."""
    ours = [measure_tabgen("auto")]
    precisions = ["fp32"]
    # Without instructions for bf16, one batch in it would take Transformers minutes.
    if ours[0]["compute"].endswith("bf16"):
        ours.append(measure_tabgen("fp32"))
        precisions.append("bf16")
    request = {"task": task, "table": trial.table, "seconds": trial.options.seconds}
    theirs = [trial.peers.run("language_model", precision=one, **request) for one in precisions]
    best = max(speed["rows_per_second"] for speed in theirs)
    for speed in ours:
        row: Row = {"engine": "tabgen", **speed, "speedup": speed["rows_per_second"] / best}
        if speed["compute"].endswith("fp32"):
            row["speedup_over_fp32"] = speed["rows_per_second"] / theirs[0]["rows_per_second"]
        yield row
    for peer in theirs:
        yield {"engine": "Transformers", **peer}
