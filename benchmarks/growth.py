"""Time and memory for ten times the job, and the time to load a large capture."""

import csv
import os
import resource
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import BUILD

QUICK = "--repetitions 1 --min-time 1us"
GIB = 1 << 30


def cost(arguments: str, memory_cap: int) -> tuple[float, float]:
    """Seconds and peak MiB of one run, under a cap on its address space."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (memory_cap, memory_cap))

    began = time.perf_counter()
    command = [str(BUILD / "aesbench"), *arguments.split()]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=cap)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"`aesbench {arguments}` failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def tenfold(job: str, arguments: Callable[[int], str], count: int, memory_cap: int) -> None:
    small, large = arguments(count), arguments(10 * count)
    tries = [(cost(small, memory_cap), cost(large, memory_cap)) for _ in range(3)]
    (seconds, memory), (more_seconds, more_memory) = map(min, zip(*tries, strict=True))
    print(
        f"{10 * count} {job}: {more_seconds:.2f} s and {more_memory:.0f} MiB, "
        f"{more_seconds / seconds:.1f} and {more_memory / memory:.1f} times those of {count}"
    )


def earlier_run(folder: Path, rows: int) -> str:
    """The options that resume a file in which all of that many cases are done."""
    path = folder / f"{rows}.csv"
    plan = f"--backend native {QUICK} --resume --output {path}"
    cost(f"{plan} --sizes 1", GIB)
    (row,) = csv.DictReader(path.read_text().splitlines())
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, row)
        writer.writeheader()
        for size in range(1, rows + 1):
            writer.writerow(
                {**row, "bytes": size, "bytes_per_second": size / float(row["seconds"])}
            )
    return f"{plan} --sizes 1..{rows}:+1"


def large_capture(path: Path) -> None:
    """A million Ethernet frames of the simple IMIX, captured whole."""
    records = b""
    for length in [40] * 7 + [576] * 4 + [1500]:
        frame = (bytes(12) + struct.pack(">HHH", 0x0800, 0x4500, length)).ljust(14 + length, b"\0")
        records += struct.pack("<4I", 0, 0, len(frame), len(frame)) + frame
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1))
        for _ in range(1_000_000 // 12 + 1):
            file.write(records)


def main(folder: Path) -> None:
    imix = f"--backend native,openssl,gcrypt,ipsecmb --workload esp-imix {QUICK}"
    tenfold("messages", lambda count: f"{imix} --messages {count}", 100_000, 4 * GIB)
    tenfold("keys", lambda count: f"{imix} --keys {count}", 6554, 4 * GIB)
    one_line = f"--backend fpga:lite --sizes 16 --output {folder}/table.txt --set fpga.mhz=1.."
    tenfold("series in a table", lambda count: f"{one_line}{count}:+1", 900, GIB)
    tenfold("resumed rows", lambda count: earlier_run(folder, count), 10_000, GIB // 2)
    large_capture(folder / "large.pcap")
    seconds, memory = cost(f"--backend native --workload {folder}/large.pcap --dry-run", 4 * GIB)
    print(f"a capture of a million packets loads in {seconds:.2f} s and {memory:.0f} MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
