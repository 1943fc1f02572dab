"""What the benchmarks share."""

import csv
import subprocess
from pathlib import Path

BUILD = Path(__file__).parent.parent / "build"

Row = dict[str, str]


def sweep(arguments: str, program: Path = BUILD / "aesbench") -> list[Row]:
    """The `ok` rows of a sweep."""
    command = [str(program), *arguments.split(), "--format", "csv"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [row for row in csv.DictReader(output.splitlines()) if row["status"] == "ok"]


def rate(row: Row) -> float:
    return float(row["bytes_per_second"])
