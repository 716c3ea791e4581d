"""The wall time of `profile --json`, which uploads a file and prints all its minimal functional
dependencies, against Desbordante's HyFD loading it and executing on all cores. Plain `profile`
does the same search, but prints only the strongest.
"""

import json
from collections.abc import Iterator

from bench.measure import timed
from bench.report import Row
from bench.trial import Trial


def run(trial: Trial, entry: dict[str, str]) -> Iterator[Row]:
    """`entry` is the file's line in --fd-list."""
    separator, header = entry["separator"], entry["header"] == "yes"
    profile = ["profile", str(trial.table), "--separator", separator]
    if not header:
        profile.append("--no-header")
    with trial.serve() as server:
        plain = server.cost(*profile)
    with trial.serve() as server:
        output, seconds = timed(lambda: server.client(*profile, "--json"))
        full = {"seconds": seconds, "peak_mib": server.peak_mib()}
    found = json.loads(output)
    hyfd = trial.peers.run("hyfd", table=trial.table, separator=separator, header=header)
    yield {
        "engine": "tabgen --json",
        **full,
        "speedup": hyfd["seconds"] / seconds,
        "dependencies": len(found["dependencies"]),
        "expected": int(entry["minimal_fds"]),
        "complete": found["complete"],
    }
    yield {"engine": "tabgen", **plain, "speedup": hyfd["seconds"] / plain["seconds"]}
    yield {"engine": "HyFD", **hyfd}
