"""Scores a synthetic table as the PAFT and Tabby papers do. A table's folder has train.csv,
test.csv and a table.json with its `target`, its `task` and the names of its `numeric` columns."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sdmetrics.reports.single_table import QualityReport
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_absolute_percentage_error
from sklearn.model_selection import cross_val_score
from sklearn.neural_network import MLPClassifier, MLPRegressor

DISTANCE_ROWS = 2000


class Tables:
    """The training, test and synthetic rows, as they are written and as numbers."""

    def __init__(self, folder: Path, synthetic: Path) -> None:
        self.facts = json.loads((folder / "table.json").read_text())
        self.numeric: list[str] = self.facts["numeric"]
        self.is_regression: bool = self.facts["task"] == "regression"
        paths = (folder / "train.csv", folder / "test.csv", synthetic)
        self.written = [self._read(path) for path in paths]
        codes = pd.concat(self.written, keys=range(3))
        self.labels = [name for name in codes if name not in self.numeric]
        for name in self.labels:
            codes[name] = pd.factorize(codes[name], sort=True)[0]
        codes = codes.fillna(codes.loc[0].median())
        self.train, self.test, self.synthetic = (codes.loc[part] for part in range(3))

    def _read(self, path: Path) -> Any:
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        table = table.drop(columns=self.facts.get("ignore", []))
        for name in self.numeric:
            table[name] = pd.to_numeric(table[name], errors="coerce")
        return table

    def predict(self, learner: Any, rows: Any) -> tuple[Any, Any]:
        """Fits `learner` to `rows`. Returns the test rows' targets, and its guesses at them."""
        target = self.facts["target"]
        learner.fit(rows.drop(columns=target), rows[target])
        return self.test[target], learner.predict(self.test.drop(columns=target))


def shape_and_trend(tables: Tables) -> dict[str, float]:
    train, _, synthetic = tables.written
    kinds = {name: "numerical" if name in tables.numeric else "categorical" for name in train}
    report = QualityReport()
    # The papers average over every pair, and newer SDMetrics would skip the weakly related ones.
    report.real_correlation_threshold = report.real_association_threshold = 0
    columns = {name: {"sdtype": kind} for name, kind in kinds.items()}
    report.generate(train, synthetic, {"columns": columns}, verbose=False)
    scores = report.get_properties().set_index("Property")["Score"]
    return {"shape": scores["Column Shapes"], "trend": scores["Column Pair Trends"]}


def distances(tables: Tables, scaled: Any) -> Any:
    """From synthetic rows to the training and then the test rows: L1 over the numbers, as `scaled`
    gives them, plus the labels that differ."""
    drawn = tables.synthetic.sample(min(len(tables.synthetic), DISTANCE_ROWS), random_state=0)
    rows = pd.concat([drawn, tables.train, tables.test])
    numbers = scaled(rows[tables.numeric]).to_numpy()
    total = cdist(numbers[: len(drawn)], numbers[len(drawn) :], "cityblock")
    for name in tables.labels:
        codes = rows[name].to_numpy()
        total += codes[: len(drawn), None] != codes[len(drawn) :]
    return total


def memorised(tables: Tables) -> float:
    """The excess share of synthetic rows whose nearest real row is a training row."""
    between = distances(tables, lambda numbers: numbers.rank(pct=True))
    nearest = between <= between.min(axis=1, keepdims=True) + 1e-9
    share = (nearest[:, : len(tables.train)].sum(axis=1) / nearest.sum(axis=1)).mean()
    chance = len(tables.train) / between.shape[1]
    return float((share - chance) / (1 - chance))


def paft_figures(tables: Tables) -> dict[str, float]:
    """MAPE or accuracy, with the learners of the paper's Table 8."""
    mlp = {"hidden_layer_sizes": (150, 100, 50), "max_iter": 300, "random_state": 0}
    if tables.is_regression:
        learners = RandomForestRegressor(random_state=0), LinearRegression(), MLPRegressor(**mlp)
    else:
        learners = (
            RandomForestClassifier(random_state=0),
            LogisticRegression(),
            MLPClassifier(**mlp),
        )
    figures = {}
    for name, learner in zip(("forest", "linear", "mlp"), learners, strict=True):
        for suffix, rows in (("", tables.synthetic), ("_real", tables.train)):
            truth, guess = tables.predict(learner, rows)
            figures[name + suffix] = float(
                mean_absolute_percentage_error(truth, guess)
                if tables.is_regression
                else np.mean(truth == guess)
            )
    return figures


def tabby_figures(tables: Tables) -> dict[str, float]:
    """R² or accuracy, discrimination and the distance to the closest record."""
    forest = {"n_estimators": 10, "max_depth": 4, "random_state": 0}
    kind = RandomForestRegressor if tables.is_regression else RandomForestClassifier
    figures = {}
    for name, rows in (("mle", tables.synthetic), ("mle_real", tables.train)):
        truth, guess = tables.predict(kind(**forest), rows)
        figures[name] = float(
            max(0, 1 - np.mean((truth - guess) ** 2) / np.var(truth))
            if tables.is_regression
            else np.mean(truth == guess)
        )
    count = min(len(tables.train), len(tables.synthetic))
    both = pd.concat(
        rows.sample(count, random_state=0) for rows in (tables.train, tables.synthetic)
    )
    accuracy = cross_val_score(RandomForestClassifier(**forest), both, np.repeat([0, 1], count))
    figures["discrimination"] = float(abs(accuracy.mean() - 0.5))
    spans = np.ptp(tables.train[tables.numeric].to_numpy(), axis=0).clip(min=1e-12)
    to_train = distances(tables, lambda numbers: numbers / spans)[:, : len(tables.train)]
    figures["dcr"] = float(to_train.min(axis=1).mean())
    return figures


def run(folder: str, synthetic: str, paper: str) -> dict[str, float]:
    """`paper` is "paft" or "tabby"."""
    tables = Tables(Path(folder), Path(synthetic))
    own = {"paft": paft_figures, "tabby": tabby_figures}[paper](tables)
    return {**own, **shape_and_trend(tables), "memorised": memorised(tables)}
