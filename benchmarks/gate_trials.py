"""How often `gate` cries wolf, and how often it catches a real slowdown of 20%."""

import subprocess
from collections import Counter

from common import BUILD

TRIALS = 20
SWEEP = "--backend native --cipher aes-128-ctr --sizes 4000"


def verdict(candidate: str) -> str:
    program = str(BUILD / "aesbench")
    gate = [
        program,
        "gate",
        "--format",
        "csv",
        "--baseline",
        program,
        "--candidate",
        str(BUILD / candidate),
    ]
    result = subprocess.run([*gate, "--", *SWEEP.split()], capture_output=True, text=True)
    return result.stderr.strip().splitlines()[0].removeprefix("1 ")


if __name__ == "__main__":
    subprocess.run(["cmake", "--build", BUILD, "--target", "aesbench-slowed"], check=True)
    for candidate in ("aesbench", "aesbench-slowed"):
        print(candidate, dict(Counter(verdict(candidate) for _ in range(TRIALS))))
