"""The `aesbench` command of a wheel."""

import os
import sys

from .program import BUNDLED_PROGRAM


def main() -> None:
    # The commands that are written in Python then find the packages that pip installed.
    os.environ.setdefault("AESBENCH_PYTHON", sys.executable)
    os.execv(BUNDLED_PROGRAM, ["aesbench", *sys.argv[1:]])
