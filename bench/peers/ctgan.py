"""CTGAN's sampling speed, which does not depend on how long it trained."""

import pandas as pd
from ctgan import CTGAN

from bench.measure import Cost, measured


def run(table: str, rows: int) -> Cost:
    """Fits `table` for one epoch, and times the sampling of `rows` rows into memory."""
    real = pd.read_csv(table)
    numbers = real.select_dtypes("number").columns
    categories = [name for name in real.columns if name not in numbers]
    # CTGAN refuses missing numbers.
    real[numbers] = real[numbers].fillna(real[numbers].median()).fillna(0)
    real[categories] = real[categories].astype(object).fillna("")
    model = CTGAN(epochs=1)
    model.fit(real, categories)
    return measured(lambda: model.sample(rows))[1]
