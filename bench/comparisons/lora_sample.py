"""Rows/s of `sample --out x.csv` from a warm `lora` model, against the better of fp32 and bf16 for
Transformers' `generate`: batches of 100, or on a GPU its best of up to 4,000, a KV cache, and as
many new tokens as the mean row has. Every row that it generates counts, as if it could be parsed.
"""

from collections.abc import Iterator

from bench.lora_contest import contest
from bench.report import Row
from bench.trial import Speed, Trial

WARM_UP_ROWS = 100


def measure_sampling(trial: Trial, model: str, precision: str) -> Speed:
    """Asks for more and more rows, until a sample takes at least half of --seconds."""
    sample = ("sample", model, "--out", trial.scratch / "tuned.csv", "--rows")
    rows, wanted = WARM_UP_ROWS, trial.options.seconds
    with trial.serve(precision) as server:
        server.client(*sample, rows)
        while (cost := server.cost(*sample, rows))["seconds"] < wanted / 2:
            rows = round(rows * wanted / cost["seconds"])
    return Speed(
        compute=server.compute, rows_per_second=rows / cost["seconds"], peak_mib=cost["peak_mib"]
    )


def run(trial: Trial) -> Iterator[Row]:
    def measure(precision: str) -> Speed:
        return measure_sampling(trial, trial.lora_model(precision), precision)

    return contest(trial, "sample", measure)
