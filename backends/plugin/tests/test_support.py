"""Builds plug-ins and runs them."""

import csv
import os
import subprocess
from pathlib import Path

PROGRAM = os.environ["AESBENCH_PROGRAM"]
HERE = Path(__file__).parent
ROOT = HERE.parents[2]
PLUGIN = "--backend plugin --set plugin.library=mine.so"
QUICK = "--min-time 100us --repetitions 2 --format csv"
AS_A_CARD = ".device=AESBENCH_GPU, .process_burst=process_burst, .last_cost=last_cost"
SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()


def build(fault="", overrides="", output="mine.so", source=HERE / "varied.c", library="crypto"):
    flags = [f'-DFAULT="{fault}"', f"-DOVERRIDES={overrides}", f"-I{ROOT}/harness/include"]
    subprocess.run(
        ["cc", "-shared", "-fPIC", *flags, source, f"-l{library}", "-o", output], check=True
    )


def aesbench(words, status=0, **options):
    result = subprocess.run([PROGRAM, *words.split()], capture_output=True, **options)
    assert result.returncode == status, result.stderr
    return result


def rows_of(words, status=0):
    return list(csv.DictReader(aesbench(f"{words} {QUICK}", status).stdout.decode().splitlines()))
