"""MOSTLY AI's TabularARGN, with default options."""

import pandas as pd
from mostlyai.engine import TabularARGN

from bench.measure import Cost, measured


def run(table: str, synthetic: str, timed_rows: int) -> dict[str, Cost]:
    """Fits `table`, writes as many rows to `synthetic`, and times `timed_rows` rows, if any."""
    real = pd.read_csv(table)
    model = TabularARGN()
    costs = {"fit": measured(lambda: model.fit(real))[1]}
    model.sample(n_samples=len(real)).to_csv(synthetic, index=False)
    if timed_rows:
        costs["sample"] = measured(lambda: model.sample(n_samples=timed_rows))[1]
    return costs
