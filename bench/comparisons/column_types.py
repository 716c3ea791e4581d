"""Each column type, small and large: fitting `fast` on a generated table of a category and one
column of that type, and sampling as many rows. The tables have a thousandth of --rows and a tenth.
It needs none of the folder's tables, and runs once.
"""

import json
from collections.abc import Iterator

from bench.cells import CELLS, LOTS, WORDS
from bench.report import Row
from bench.trial import Trial


def run(trial: Trial) -> Iterator[Row]:
    table, out = trial.scratch / "types.jsonl", trial.scratch / "typed.jsonl"
    for rows in (max(100, trial.options.rows // 1000), max(100, trial.options.rows // 10)):
        for kind, cell in CELLS.items():
            records = ({"group": LOTS.choice(WORDS[:8]), "value": cell()} for _ in range(rows))
            table.write_text("".join(f"{json.dumps(record)}\n" for record in records))
            model = f"{kind}-{rows}"
            fit = trial.fit_fast(table, model)
            with trial.serve() as server:
                sample = server.cost("sample", model, "--out", out)
            yield {
                "type": kind,
                "rows": rows,
                "fit_seconds": fit["seconds"],
                "fit_peak_mib": fit["peak_mib"],
                "sample_seconds": sample["seconds"],
            }
