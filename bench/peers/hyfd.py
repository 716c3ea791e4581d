"""Desbordante's HyFD. Desbordante is under the AGPL, so it is only ever run, in its own process."""

import os

import desbordante

from bench.measure import measured


def run(table: str, separator: str, header: bool) -> dict[str, object]:
    """Times reading `table` and finding its minimal dependencies, on all cores."""
    algorithm = desbordante.fd.algorithms.HyFD()

    def discover() -> None:
        algorithm.load_data(table=(table, separator, header))
        algorithm.execute(threads=len(os.sched_getaffinity(0)))

    _, cost = measured(discover)
    return {**cost, "dependencies": len(algorithm.get_fds())}
