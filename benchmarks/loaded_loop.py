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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=BUILD / "aesbench")
    program = parser.parse_args().program

    ratios = []
    for _ in range(TURNS):
        (saturated,) = sweep(f"{WORK} {BRIEF}", program)
        (overloaded,) = sweep(f"{WORK} {BRIEF} --rate 1000Mpps", program)
        ratios.append(rate(overloaded) / rate(saturated))
    low, median, high = statistics.quantiles(ratios, n=4)
    print(f"the loop keeps {median:.2f} of the saturated rate (quartiles {low:.2f} to {high:.2f})")
    short, long = peak_mebibytes(program, 0.1), peak_mebibytes(program, 10)
    print(f"a run of 10 s takes {long:.1f} MiB, {long / short:.2f} times that of 0.1 s")


if __name__ == "__main__":
    main()
