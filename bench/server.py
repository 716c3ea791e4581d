"""A real tabgen-server on loopback, and the command line that drives it."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.command import BenchError, Word, output_of
from bench.measure import Cost, peak_mib, timed

START_SECONDS = 60
READY = re.compile(
    r"(?=.*listening on (?P<address>\S+))"
    r".*tabgen-worker\[(?P<worker>\d+)\] \S+ works for \S+ on (?P<compute>\S+)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Server:
    """A running server whose one worker has started."""

    programs: Path
    address: str
    compute: str  # Such as "cpu/bf16".
    processes: tuple[int, int]  # The server and its worker.

    def client(self, *words: Word) -> str:
        """Runs tabgen-client, and returns its standard output."""
        return output_of(self.programs / "tabgen-client", "--server", self.address, *words)

    def peak_mib(self) -> float:
        """The server's peak memory plus the worker's, since they started."""
        try:
            return sum(map(peak_mib, self.processes))
        except (OSError, IndexError) as error:
            raise BenchError("the server or its worker ended during a measurement") from error

    def cost(self, *words: Word) -> Cost:
        """Times tabgen-client from its start to its exit."""
        _, seconds = timed(lambda: self.client(*words))
        return Cost(seconds=seconds, peak_mib=self.peak_mib())


@contextmanager
def serve(programs: Path, folder: Path, precision: str = "auto") -> Iterator[Server]:
    """Runs a fresh server. Its models stay in `folder` for the next one."""
    log = folder / "server.log"
    command = [str(programs / "tabgen-server"), "--data-dir", str(folder / "data")]
    command += ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]
    environment = os.environ | {"TABGEN_PRECISION": precision, "SPDLOG_LEVEL": "info"}
    with log.open("w") as file, subprocess.Popen(command, stderr=file, env=environment) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not (ready := READY.match(log.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"the server did not start:\n{log.read_text()}")
                time.sleep(0.05)
            processes = (process.pid, int(ready["worker"]))
            yield Server(programs, ready["address"], ready["compute"], processes)
        finally:
            process.terminate()
