"""Runs other programs."""

import shlex
import subprocess
from pathlib import Path

type Word = str | int | Path


class BenchError(Exception):
    """A measurement could not be made. The message says why."""


def output_of(*words: Word) -> str:
    """Runs a command and returns its standard output. Its errors are shown only if it fails."""
    command = [str(word) for word in words]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        last_lines = "\n".join(done.stderr.splitlines()[-15:])
        raise BenchError(f"{shlex.join(command)} exited with {done.returncode}:\n{last_lines}")
    return done.stdout
