"""Rows/s of the papers' recipes against Transformers, as lora-train and lora-sample measure it.
No column is left to a rule, and `tabby` is set against full fine-tuning with one head. On a CPU,
where one validation of a whole table outlasts --train-seconds, `paft` and `tabby` instead take one
pass over its first 320 rows in batches of 32, validation included.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from bench.command import Word
from bench.comparisons.lora_sample import measure_sampling
from bench.lora_contest import contest
from bench.report import Row
from bench.trial import Speed, Trial

CPU_ROWS = 320


def training_input(trial: Trial) -> tuple[Path, list[Word]]:
    """The table to train on, and the flags that say for how long."""
    with trial.serve() as server:
        if server.compute.startswith("cuda"):
            return trial.table, ["--max-time", f"{trial.options.train_seconds}s"]
    head = trial.scratch / "head.csv"
    with trial.table.open("rb") as lines:
        head.write_bytes(b"".join(islice(lines, CPU_ROWS + 1)))
    return head, ["--epochs", 1, "--batch-rows", 32]


def run(trial: Trial) -> Iterator[Row]:
    table, length = training_input(trial)

    def train(recipe: str, precision: str) -> Speed:
        flags = ("--recipe", recipe, "--model", f"{recipe}-{precision}")
        return trial.train(table, precision, "--spec", trial.unaided_spec, *length, *flags)

    def sample(recipe: str, precision: str) -> Speed:
        return measure_sampling(trial, f"models/{recipe}-{precision}", precision)

    for recipe, task, measure in (
        ("paft", "train", train),
        ("tabby", "train-all", train),
        ("paft", "sample", sample),
    ):
        for row in contest(trial, task, partial(measure, recipe)):
            yield {"recipe": recipe, "task": task, **row}
