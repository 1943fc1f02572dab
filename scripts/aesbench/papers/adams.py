"""Adams, Gupta, Tine and Kim, Cryptography Acceleration in a RISC-V GPGPU (2021)"""

import csv
from pathlib import Path

from .. import published
from ..errors import FAILED, CommandError
from ..figures.curves import Axis, Curve, Point
from ..program import run, this_program
from ..published import Counts
from ..results.rows import DIRECTIONS
from ..text import units
from .experiment import Bench, Line, Reproduction, Sweep, remarks

_BYTES = 2 << 20
_CORES = 16  # the paper repeats serial CBC encryption on each; we run it once
_PAPERS_HARDWARE = ("vortex.isa=paper",)
_SERIAL = "aes-256-cbc encrypt"
_AES_WORKS = [
    f"aes-256-{mode} {direction}" for mode in ("ecb", "cbc", "ctr") for direction in DIRECTIONS
]


def _other_workloads() -> Counts:
    """SHA-256 and key expansion, which have a program of their own."""
    program = Path(this_program()).with_name("aesbench-vortex-paper")
    if not program.exists():
        return {}
    result = run([str(program)])
    if result.returncode != 0:
        raise CommandError(f"{program.name} failed: {result.stderr.strip()}", FAILED)
    return {
        (row["workload"], row["variant"], quantity): float(row[quantity])
        for row in csv.DictReader(result.stdout.splitlines())
        for quantity in ("instructions", "cycles")
    }


def _with_speed_ups(counts: Counts) -> Counts:
    speed_ups = {
        (work, variant, "speed-up"): counts[work, "software", "cycles"] / cycles
        for (work, variant, quantity), cycles in counts.items()
        if quantity == "cycles" and variant != "software" and (work, "software", "cycles") in counts
    }
    return {**counts, **speed_ups}


def reproduce(bench: Bench) -> Reproduction:
    theirs = _with_speed_ups(published.counts("adams"))
    sweeps = {
        (work, variant): Sweep(f"vortex:{variant}", work, (_BYTES,), _PAPERS_HARDWARE)
        for variant in ("software", "native", "tuned")
        for work in _AES_WORKS
    }
    bench.run_side_by_side(sweeps.values())
    rows = {key: bench.rows(sweep)[_BYTES] for key, sweep in sweeps.items()}
    ours = _other_workloads()
    for (work, variant), row in rows.items():
        if row.cycles:
            repeats = _CORES if work == _SERIAL else 1
            ours[work, variant, "cycles"] = row.cycles
            if instructions := row.counter("instructions"):
                ours[work, variant, "instructions"] = instructions * repeats
    ours = _with_speed_ups(ours)

    lines = []
    for key, value in sorted(theirs.items(), key=lambda item: (item[0][2], item[0][0])):
        work, variant, quantity = key
        best = ours.get((work, "tuned", quantity)) if variant == "native" else None
        line = Line(f"{work}, {variant}, {quantity}", value, ours.get(key), best, text=units.figure)
        if ran := rows.get((work, variant)):
            fitted = variant == "native" and quantity != "instructions" and work != _SERIAL
            line.timing, line.remarks = ran.timing, remarks(ran, "fitted: DRAM latency" * fitted)
        elif key in ours:
            line.timing = "simulated"
        else:
            line.remarks = "aesbench-vortex-paper is not beside this program"
        lines.append(line)

    works = [
        work for work, variant, quantity in theirs if (variant, quantity) == ("native", "speed-up")
    ]

    def curve(label: str, counts: Counts, variant: str, timing: str) -> Curve:
        values = (counts.get((work, variant, "speed-up")) for work in works)
        return Curve(
            "Speed-up over the paper's software",
            label,
            [Point(at, value, timing) for at, value in enumerate(values) if value],
        )

    curves = [
        curve("native, published", theirs, "native", "published"),
        curve("vortex:native", ours, "native", "simulated"),
        curve("vortex:tuned", ours, "tuned", "simulated"),
    ]
    names = [
        work.replace("aes-256-", "").replace("key-expansion-", "keys ").replace(" ", "\n")
        for work in works
    ]
    return Reproduction(lines, {"speed-up": (curves, Axis("", categories=names), Axis("Speed-up"))})
