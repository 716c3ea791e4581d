"""The wall time of `submit --recipe fast --rows 0`, against TabularARGN's fit with default options.
Each then samples as many rows as the table has, and those are scored for quality.
"""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from bench.command import BenchError, output_of
from bench.report import Row
from bench.trial import Trial


def quality(trial: Trial, synthetic: Path) -> Row:
    if not trial.options.score:
        return trial.peers.run("quality", table=trial.table, synthetic=synthetic)
    output = output_of(*shlex.split(trial.options.score), trial.table.parent, synthetic)
    try:
        return {**json.loads(output)}
    except (ValueError, TypeError) as error:
        raise BenchError("the --score command must print one JSON object") from error


def run(trial: Trial) -> Iterator[Row]:
    model, synthetic = trial.fast_model(), trial.scratch / "fast.csv"
    with trial.serve() as server:
        server.client("sample", model, "--out", synthetic)
    ours, theirs = trial.fast_fit, trial.argn["fit"]
    ratio = theirs["seconds"] / ours["seconds"]
    yield {"engine": "tabgen", **ours, "speedup": ratio, **quality(trial, synthetic)}
    yield {"engine": "TabularARGN", **theirs, **quality(trial, trial.argn_rows)}
