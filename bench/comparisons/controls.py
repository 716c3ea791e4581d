"""Conditions, rebalancing and imputation with the `fast` model, on a hundredth of --rows and on a
tenth, on a warm server. The conditions are on the numeric column that is generated last: its top
half, and its top 0.1%. Rejection is the time in which plain sampling makes as many such rows. The
balanced column is the last category or boolean. Imputation fills a tenth of all cells.
"""

import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path

from bench.command import Word
from bench.report import Row
from bench.trial import Trial

SHARES = (0.5, 0.001)
MASKED_SHARE = 0.1


def read_rows(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def write_masked(rows: list[list[str]], path: Path) -> None:
    lots = random.Random(0)
    masked = (["" if lots.random() < MASKED_SHARE else cell for cell in row] for row in rows[1:])
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *masked])


def conditions(rows: list[list[str]], column: str) -> Iterator[tuple[str, float]]:
    """Yields conditions on the top of `column`, each with the share of `rows` that meet it."""
    index = rows[0].index(column)
    cells = sorted((row[index] for row in rows[1:] if row[index]), key=float, reverse=True)
    for share in SHARES:
        bound = cells[int(share * len(cells))]
        yield f"{column}>={bound}", sum(float(cell) >= float(bound) for cell in cells) / len(cells)


def run(trial: Trial) -> Iterator[Row]:
    model, out = trial.fast_model(), trial.scratch / "controls.csv"
    with trial.serve() as server:
        profile = json.loads(server.client("profile", trial.table, "--json"))
        types = {column["name"]: column["type"] for column in profile["columns"]}
        numbers = [name for name in profile["order"] if types[name] in ("integer", "decimal")]
        labels = [name for name in profile["order"] if types[name] in ("category", "boolean")]

        def sample(count: int, *flags: Word) -> float:
            return server.cost("sample", model, "--rows", count, "--out", out, *flags)["seconds"]

        sample(1)
        for count in (max(1, trial.options.rows // 100), max(1, trial.options.rows // 10)):
            plain = sample(count)
            yield {"control": "none", "rows": count, "seconds": plain}
            rows = read_rows(out)
            for condition, share in conditions(rows, numbers[-1]) if numbers else ():
                seconds = sample(count, "--where", condition)
                yield {
                    "control": f"where {condition}",
                    "rows": count,
                    "seconds": seconds,
                    "share": share,
                    "speedup_over_rejection": plain / share / seconds,
                }
            for label in labels[-1:]:
                seconds = sample(count, "--balance", label)
                yield {"control": f"balance {label}", "rows": count, "seconds": seconds}
            masked = trial.scratch / "masked.csv"
            write_masked(rows, masked)
            seconds = server.cost("impute", model, masked, "--out", out)["seconds"]
            yield {"control": "impute", "rows": count, "seconds": seconds}
