"""Runs sweeps."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .errors import BAD_INPUT, FAILED, OK, UNAVAILABLE, CommandError
from .results.reading import parse
from .results.rows import Row

BUNDLED_PROGRAM = Path(__file__).parent / "bin" / "aesbench"
_PR_SET_PDEATHSIG = 1


def this_program() -> str:
    program = os.environ.get("AESBENCH_PROGRAM") or str(BUNDLED_PROGRAM)
    if not os.access(program, os.X_OK):
        raise CommandError(
            f"cannot run '{program}'; install with pip, or set AESBENCH_PROGRAM", UNAVAILABLE
        )
    return program


def run(command: Sequence[str]) -> subprocess.CompletedProcess[str]:
    """Linux ends the program when this process ends, so no signal leaves a sweep running."""
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def end_with_parent() -> None:
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
        if os.getppid() != parent:  # it ended before that call
            os._exit(FAILED)

    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", preexec_fn=end_with_parent
    )


def sweep(program: str, arguments: Sequence[str], must_run: bool = False) -> list[Row]:
    """Failed cases come back as rows, and so do unavailable ones unless they `must_run`."""
    result = run([program, *arguments, "--format", "csv"])
    tolerated = (OK, FAILED) if must_run else (OK, FAILED, UNAVAILABLE)
    # A crash or a hang has the status of a failed row, but the later rows are missing.
    crashed = result.returncode == FAILED and (
        "that ended the run" in result.stderr or ",failed," not in result.stdout
    )
    if result.returncode not in tolerated or not result.stdout or crashed:
        raise CommandError(
            f"'{program}' ended with status {result.returncode}: {result.stderr.strip()}",
            result.returncode if result.returncode in (BAD_INPUT, UNAVAILABLE) else FAILED,
        )
    return parse(result.stdout, f"the output of '{program}'")
