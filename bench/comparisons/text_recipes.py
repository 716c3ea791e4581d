"""Rows/s of the papers' recipes against Transformers, as lora-train and lora-sample measure it.
`paft` and `tabby` train for one pass over the table's first 320 rows in batches of 32, validation
included, and with no column left to a rule. `tabby` is set against full fine-tuning with one head.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from bench.comparisons.lora_sample import measure_sampling
from bench.lora_contest import contest
from bench.report import Row
from bench.trial import Speed, Trial

ROWS = 320
SPEC = "train: {epochs: 1, batch_rows: 32, table: {disable_learned_facts: true}}\n"


def run(trial: Trial) -> Iterator[Row]:
    table, spec = trial.scratch / "head.csv", trial.scratch / "text.yaml"
    with trial.table.open("rb") as lines:
        table.write_bytes(b"".join(islice(lines, ROWS + 1)))
    spec.write_text(SPEC)

    def train(recipe: str, precision: str) -> Speed:
        flags = ("--recipe", recipe, "--model", f"{recipe}-{precision}")
        return trial.train(table, precision, "--spec", spec, *flags)

    def sample(recipe: str, precision: str) -> Speed:
        return measure_sampling(trial, f"models/{recipe}-{precision}", precision)

    for recipe, task, measure in (
        ("paft", "train", train),
        ("tabby", "train-all", train),
        ("paft", "sample", sample),
    ):
        for row in contest(trial, task, partial(measure, recipe)):
            yield {"recipe": recipe, "task": task, **row}
