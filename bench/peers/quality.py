"""The default measure of quality: SDMetrics' Column Shapes and Column Pair Trends."""

import pandas as pd
from sdmetrics.reports.single_table import QualityReport


def run(table: str, synthetic: str) -> dict[str, float]:
    """Scores `synthetic` against the training rows, over all columns and pairs. 1 is best."""
    real = pd.read_csv(table)
    numbers = real.select_dtypes("number").columns
    columns = {name: {"sdtype": "numerical" if name in numbers else "categorical"} for name in real}
    report = QualityReport()
    report.generate(real, pd.read_csv(synthetic), {"columns": columns}, verbose=False)
    scores = report.get_properties().set_index("Property")["Score"]
    return {"shape": scores["Column Shapes"], "trend": scores["Column Pair Trends"]}
