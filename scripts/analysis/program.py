"""Runs sweeps."""

import os
import subprocess
from collections.abc import Sequence

from .errors import BAD_INPUT, FAILED, OK, UNAVAILABLE, CommandError
from .reading import parse
from .rows import Row


def this_program() -> str:
    return os.environ["AESBENCH_PROGRAM"]


def sweep(program: str, arguments: Sequence[str]) -> list[Row]:
    """Failed and unavailable cases come back as rows; anything worse is an error."""
    result = subprocess.run(
        [program, *arguments, "--format", "csv"], capture_output=True, text=True, errors="replace"
    )
    if result.returncode not in (OK, FAILED, UNAVAILABLE) or not result.stdout:
        raise CommandError(
            f"'{program}' ended with status {result.returncode}: {result.stderr.strip()}",
            BAD_INPUT if result.returncode == BAD_INPUT else FAILED,
        )
    return parse(result.stdout, f"the output of '{program}'")
