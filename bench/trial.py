"""One table under test, and the trained models that several comparisons share."""

import re
from argparse import Namespace
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from bench.command import BenchError, Word
from bench.measure import Cost
from bench.peer_environment import PeerEnvironment
from bench.server import Server, serve


class Speed(TypedDict):
    """How fast a language model trained or sampled."""

    compute: str
    rows_per_second: float
    peak_mib: float


@dataclass
class Trial:
    """Trains each model once, when a comparison first needs it."""

    table: Path  # The CSV file that every contender is given.
    scratch: Path  # An empty folder that lasts as long as the trial.
    options: Namespace
    peers: PeerEnvironment
    _lora_trainings: dict[str, Speed] = field(default_factory=dict)

    def serve(self, precision: str = "auto") -> AbstractContextManager[Server]:
        """A fresh server, so that its peak memory belongs to one measurement."""
        return serve(self.options.programs, self.scratch, precision)

    def fit_fast(self, table: Path, model: str) -> Cost:
        """Trains `model` with the `fast` recipe."""
        with self.serve() as server:
            return server.cost("submit", table, "--recipe", "fast", "--rows", 0, "--model", model)

    @cached_property
    def fast_fit(self) -> Cost:
        """What it took to train `fast_model`."""
        return self.fit_fast(self.table, "fast")

    def fast_model(self) -> str:
        """The name of the table's `fast` model. Ask for it before starting a server."""
        _ = self.fast_fit
        return "models/fast"

    def sample_fast(self, rows: int, out: Path) -> Cost:
        """Samples from the `fast` model into a file, on a server that has yet to load it."""
        model = self.fast_model()
        with self.serve() as server:
            return server.cost("sample", model, "--rows", rows, "--out", out)

    def lora_training(self, precision: str) -> Speed:
        """How fast `lora_model` trained, by its job's report."""
        if precision not in self._lora_trainings:
            self._lora_trainings[precision] = self._train_lora(precision)
        return self._lora_trainings[precision]

    def lora_model(self, precision: str) -> str:
        """The name of the table's `lora` model. Ask for it before starting a server."""
        self.lora_training(precision)
        return f"models/lora-{precision}"

    def _train_lora(self, precision: str) -> Speed:
        flags = ["--model", f"lora-{precision}", "--max-time", f"{self.options.train_seconds}s"]
        return self.train(self.table, precision, *flags)

    def train(self, table: Path, precision: str, *flags: Word) -> Speed:
        """Trains a model on a fresh server, and returns the speed in its job's report."""
        with self.serve(precision) as server:
            job = server.client("submit", table, *flags, "--rows", 0, "--detach").strip()
            server.client("jobs", "watch", job)
            shown = server.client("jobs", "show", job)
            if not (speed := re.search(r"([\d.]+) rows/s", shown)):
                raise BenchError(f"{job} reports no training speed:\n{shown}")
            return Speed(
                compute=server.compute, rows_per_second=float(speed[1]), peak_mib=server.peak_mib()
            )

    @cached_property
    def unaided_spec(self) -> Path:
        """A job spec under which no learned rule is enforced, as in the papers."""
        spec = self.scratch / "unaided.yaml"
        spec.write_text("train: {table: {disable_learned_facts: true}}\n")
        return spec

    @property
    def argn_rows(self) -> Path:
        """Where `argn` leaves as many synthetic rows as the table has."""
        return self.scratch / "argn.csv"

    @cached_property
    def argn(self) -> dict[str, Cost]:
        """TabularARGN's costs: "fit", and "sample" if that comparison runs."""
        rows = self.options.rows if "sample" in self.options.compare else 0
        return self.peers.run("argn", table=self.table, synthetic=self.argn_rows, timed_rows=rows)
