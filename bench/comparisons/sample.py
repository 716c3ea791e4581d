"""The wall time of `sample --rows ROWS --out x.csv` from the `fast` model, loading included,
against the faster of TabularARGN and CTGAN sampling into memory. CTGAN is fitted for one epoch,
which does not change how fast it samples, so no quality is reported for it.
"""

from collections.abc import Iterator

from bench.report import Row
from bench.trial import Trial


def run(trial: Trial) -> Iterator[Row]:
    rows = trial.options.rows
    ours = trial.sample_fast(rows, trial.scratch / "sample.csv")
    argn = trial.argn["sample"]
    ctgan = trial.peers.run("ctgan", table=trial.table, rows=rows)
    ratio = min(argn["seconds"], ctgan["seconds"]) / ours["seconds"]
    yield {"engine": "tabgen", "rows": rows, **ours, "speedup": ratio}
    yield {"engine": "TabularARGN", "rows": rows, **argn}
    yield {"engine": "CTGAN (1 epoch)", "rows": rows, **ctgan}
