#!/usr/bin/python3
"""A candidate that every gate must reject: the program's own rows, 100 times slower."""

import csv
import os
import subprocess
import sys

FACTOR = 100


def slowed(column: str, cell: str) -> str:
    if cell and column.endswith("seconds"):
        return str(float(cell) * FACTOR)
    if cell and column.endswith(("_per_second", "ci_low", "ci_high")):
        return str(float(cell) / FACTOR)
    return cell


printed = subprocess.check_output([os.environ["AESBENCH_PROGRAM"], *sys.argv[1:]], text=True)
header, *rows = csv.reader(printed.splitlines())
csv.writer(sys.stdout).writerows([header, *(map(slowed, header, row) for row in rows)])
