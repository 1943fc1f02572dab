"""What the polling loop of --rate costs: its rate under an overload, and its memory."""

import argparse
import os
import statistics
import subprocess
from pathlib import Path

from common import BUILD, rate, sweep

WORK = "--backend native --workload esp-imix"
# Short runs, so that the two of a turn meet the same machine.
BRIEF = "--min-time 5ms --repetitions 5"
TURNS = 101


def peak_mebibytes(program: Path, seconds: float) -> float:
    words = f"{WORK} --rate 2Mpps --repetitions 1 --min-time {seconds}"
    process = subprocess.Popen([program, *words.split()], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"`aesbench {words}` failed")
    return usage.ru_maxrss / 1024


def undisturbed(rates: list[float]) -> float:
    """A neighbour on the core can only slow a run down, so the fastest tenth stands for all."""
    return statistics.quantiles(rates, n=10)[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=BUILD / "aesbench")
    program = parser.parse_args().program

    saturated: list[float] = []
    overloaded: list[float] = []
    for _ in range(TURNS):
        saturated += map(rate, sweep(f"{WORK} {BRIEF}", program))
        overloaded += map(rate, sweep(f"{WORK} {BRIEF} --rate 1000Mpps", program))
    share = undisturbed(overloaded) / undisturbed(saturated)
    print(f"the loop keeps {share:.2f} of the saturated rate")
    short, long = peak_mebibytes(program, 0.1), peak_mebibytes(program, 10)
    print(f"a run of 10 s takes {long:.1f} MiB, {long / short:.2f} times that of 0.1 s")


if __name__ == "__main__":
    main()
