"""How tabgen's time and memory grow at ten times the rows, on a fresh server each time: sampling a
tenth of --rows and all of them, and fitting the table and one ten times as long. The long table is
sampled from the `fast` model, since repeated rows would leak into the held-out ones.
"""

import csv
from collections.abc import Iterator

from bench.measure import Cost
from bench.report import Row
from bench.trial import Trial

FACTOR = 10


def growth(work: str, rows: int, small: Cost, large: Cost) -> Iterator[Row]:
    yield {"work": work, "rows": rows, **small}
    yield {
        "work": work,
        "rows": FACTOR * rows,
        **large,
        "time_growth": large["seconds"] / small["seconds"],
        "memory_growth": large["peak_mib"] / small["peak_mib"],
    }


def run(trial: Trial) -> Iterator[Row]:
    rows, out = max(1, trial.options.rows // FACTOR), trial.scratch / "scaling.csv"
    small, large = trial.sample_fast(rows, out), trial.sample_fast(FACTOR * rows, out)
    yield from growth("sample", rows, small, large)

    with trial.table.open(newline="", encoding="utf-8") as file:
        rows = sum(1 for _ in csv.DictReader(file))
    trial.sample_fast(FACTOR * rows, out)
    yield from growth("fit", rows, trial.fast_fit, trial.fit_fast(out, "long"))
