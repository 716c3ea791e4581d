"""Rows/s of the default recipe under `--max-time`, from the job's report, against the better of
fp32 and bf16 for Transformers with PEFT: distilgpt2, LoRA of rank 16 and alpha 32 on c_attn, rows
as "column is value, ..." in batches of 32, or on a GPU its best of up to 512, timed after a
warm-up step.
"""

from collections.abc import Iterator

from bench.lora_contest import contest
from bench.report import Row
from bench.trial import Trial


def run(trial: Trial) -> Iterator[Row]:
    return contest(trial, "train", trial.lora_training)
