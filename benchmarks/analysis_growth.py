"""CPU time and memory of the analysis commands, for 100,000 rows over those for 10,000."""

import csv
import itertools
import os
import resource
import subprocess
import tempfile
from pathlib import Path

from common import BUILD, Row, sweep

FEW, MANY = 10_000, 100_000
MEMORY_CAP = 1 << 30
QUICK = "--backend native,openssl,qpu --repetitions 3 --min-time 1ms"
SWEEPS = {
    "sizes": f"{QUICK} --sizes 16..1M",
    "workloads": f"{QUICK} --workload esp-imix --keys 1,64 --burst 1..64 --messages 256",
}
COMMANDS = {
    "report": "report run.csv --output run.html",
    "table": "table run.csv --rows copy --columns {across} --speedup copy=0 --output run.tex",
    "plot": "plot run.csv --output run.png",
    "compare": "compare run.csv run.csv --no-strict",
}


def save_copies(rows: list[Row], count: int, path: Path) -> None:
    """A design space: the sweep over and over, with a setting that tells the copies apart."""
    copies = (
        {**row, "settings": f"message.copy={copy}"} for copy in itertools.count() for row in rows
    )
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(itertools.islice(copies, count))


def cost(arguments: str, folder: Path) -> tuple[float, float]:
    """CPU seconds and peak MiB of one run, under a cap on its address space."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    command = [str(BUILD / "aesbench"), *arguments.split()]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder, preexec_fn=cap)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"`aesbench {arguments}` failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(folder: Path) -> None:
    for kind, arguments in SWEEPS.items():
        rows = sweep(arguments)
        for count in (FEW, MANY):
            (folder / str(count)).mkdir(exist_ok=True)
            save_copies(rows, count, folder / str(count) / "run.csv")
        for name, command in COMMANDS.items():
            words = command.format(across="size" if kind == "sizes" else "burst")
            seconds, memory = cost(words, folder / str(FEW))
            more_seconds, more_memory = cost(words, folder / str(MANY))
            print(
                f"{name}, {kind}: {seconds:.1f} s and {memory:.0f} MiB, then {more_seconds:.1f} s "
                f"and {more_memory:.0f} MiB: {more_seconds / seconds:.1f} and "
                f"{more_memory / memory:.1f} times",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
