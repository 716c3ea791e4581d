"""The virtual environment that holds the peers."""

import json
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.command import output_of

REQUIREMENTS = Path(__file__).with_name("requirements.txt")


class PeerEnvironment:
    """Installs the peers when one is first needed, and again when the requirements change."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def _python(self) -> Path:
        python = self._folder / "bin/python"
        installed = self._folder / "installed-requirements.txt"
        if not installed.exists() or installed.read_text() != REQUIREMENTS.read_text():
            print(f"Installing the peers (about 6 GB) into {self._folder}", file=sys.stderr)
            output_of(sys.executable, "-m", "venv", self._folder)
            output_of(python, "-m", "pip", "install", "--requirement", REQUIREMENTS)
            installed.write_text(REQUIREMENTS.read_text())
        return python

    def run(self, peer: str, **arguments: object) -> dict[str, Any]:
        """Calls `run(**arguments)` of bench/peers/PEER.py in a new process. Paths go as text."""
        request = json.dumps(arguments, default=str)
        output = output_of(self._python, "-m", "bench.peers", peer, request)
        result: dict[str, Any] = json.loads(output.splitlines()[-1])
        return result
