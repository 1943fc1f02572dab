"""What the benchmarks share."""

import csv
import subprocess
from pathlib import Path

BUILD = Path(__file__).parent.parent / "build"


def sweep(arguments: str) -> list[dict[str, str]]:
    """The `ok` rows of a sweep by build/aesbench."""
    command = [str(BUILD / "aesbench"), *arguments.split(), "--format", "csv"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [row for row in csv.DictReader(output.splitlines()) if row["status"] == "ok"]


def rate(row: dict[str, str]) -> float:
    return float(row["bytes_per_second"])
