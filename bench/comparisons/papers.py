"""Trains each of --recipes with its defaults, and scores its rows under each paper's protocol:
PAFT's on as many rows as the table has, and Tabby's on 10,000. The papers' own recipes get no help
from learned rules, as in the papers. Needs NAME/test.csv and NAME/table.json (see docs/papers.md).
"""

from collections.abc import Iterator

from bench.report import Row
from bench.trial import Trial

TABBY_ROWS = 10_000
PAPERS_RECIPES = ("paft", "tabby", "great")


def run(trial: Trial) -> Iterator[Row]:
    for recipe in trial.options.recipes:
        model = f"papers-{recipe}"
        rows = {paper: trial.scratch / f"{model}-{paper}.csv" for paper in ("paft", "tabby")}
        flags = ["--recipe", recipe, "--model", model, "--seed", "1"]
        if recipe in PAPERS_RECIPES:
            flags += ["--spec", str(trial.unaided_spec)]
        with trial.serve() as server:
            server.client("submit", trial.table, *flags, "--out", rows["paft"])
            server.client(
                "sample", model, "--rows", TABBY_ROWS, "--seed", 1, "--out", rows["tabby"]
            )
        for paper, path in rows.items():
            scores = trial.peers.run(
                "papers", folder=trial.table.parent, synthetic=path, paper=paper
            )
            yield {"recipe": recipe, "protocol": paper, **scores}
