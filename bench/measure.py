"""Time and memory, measured the same way for tabgen and for the peers."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypedDict


class Cost(TypedDict):
    """What a piece of work took."""

    seconds: float
    peak_mib: float


def peak_mib(process: int | str = "self") -> float:
    """The most resident memory that a living process has held."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def cpu_seconds(process: int) -> float:
    """The processor time that a living process has used."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    """Returns what `work` returns, and its wall time in seconds."""
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def measured[T](work: Callable[[], T]) -> tuple[T, Cost]:
    """Like `timed`, with this process's peak memory while `work` ran."""
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far; see proc(5).
    result, seconds = timed(work)
    return result, Cost(seconds=seconds, peak_mib=peak_mib())
