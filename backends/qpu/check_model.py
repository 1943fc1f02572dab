"""Runs each QPU kernel on a board and on the model, and prints the model's error."""

import argparse
import csv
import statistics
import subprocess
import sys
from pathlib import Path

Row = dict[str, str]

# The launch through the registers comes last: it is the likeliest to upset a board.
SWEEPS = (
    "--backend qpu:packed,qpu:naive --sizes 16,4K,64K",
    "--backend qpu:fixsliced,qpu:ttable --sizes 16,4K,1M --direction both",
    "--backend qpu --cipher aes-128-gcm --sizes 1M",
    "--backend qpu --workload dm-crypt,esp-imix --burst 1024 --messages 1024",
    "--backend qpu --workload esp-imix --depth 8 --messages 1024",
    "--backend qpu --sizes 16,1M --set qpu.launch=registers",
)
UNAVAILABLE = 3
LINE = "{:<11}{:<21}{:<19}{:>9}{:>10}{:>7}{:>11}{:>10}{:>7}"


def sweep_all(program: Path, output: Path, settings: str) -> int:
    """Returns the first exit status that is not 0. It goes on while rows come of it."""
    first_failure = 0
    for sweep in SWEEPS:
        options = f"{sweep} {settings} --repetitions 5 --max-time 3 --resume".split()
        command = [str(program.resolve()), *options, "--output", str(output)]
        status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
        first_failure = first_failure or status
        if not good_rows(output):
            break
    return first_failure


def good_rows(output: Path) -> list[Row]:
    if not output.exists():
        return []
    with output.open(newline="", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["status"] == "ok"]


def case_of(row: Row) -> tuple[str, str, str]:
    work = row["workload"] or f"{row['bytes']} B"
    if row["depth"] != "1":
        work += f" depth {row['depth']}"
    if "launch=registers" in row["settings"]:
        work += " registers"
    return row["kernel"], f"{row['cipher']} {row['direction']}", work


def beside(measured: Row, simulated: Row, column: str) -> list[str]:
    board, model = float(measured[column]) / 1e6, float(simulated[column]) / 1e6
    return [f"{board:.3g}", f"{model:.3g}", f"{model / board - 1:+.0%}"]


def best_counter(rows: list[Row], name: str) -> float:
    counters = [dict(pair.split("=") for pair in row["counters"].split(";")) for row in rows]
    return max(float(found[name]) for found in counters)


def print_table(measured: list[Row], simulated: list[Row]) -> None:
    print(f"{'MB/s':<51}{'in the kernel':^26}{'end to end':^28}".rstrip())
    print(LINE.format("kernel", "cipher", "work", *["measured", "simulated", "error"] * 2))
    of_model = {case_of(row): row for row in simulated}
    for row in measured:
        if model := of_model.get(case_of(row)):
            kernel = beside(row, model, "kernel_bytes_per_second")
            print(LINE.format(*case_of(row), *kernel, *beside(row, model, "bytes_per_second")))
    for way, name in (("into", "copy_in_mbps"), ("out of", "copy_out_mbps")):
        seen, charged = best_counter(measured, name), best_counter(simulated, name)
        print(f"Copies {way} the GPU's memory: {seen:.0f} MB/s measured, {charged:.0f} simulated")


def check(program: Path, output: Path) -> int:
    if output.exists():
        print(f"aesbench: '{output}' exists; name a new file", file=sys.stderr)
        return 2
    board_status = sweep_all(program, output, "--set qpu.device=board")
    measured = good_rows(output)
    if not measured:
        # So that the same command works once the board is set up.
        if board_status == UNAVAILABLE:
            output.unlink(missing_ok=True)
        return board_status
    clocks = [float(row["clock_hz"]) for row in measured if row["clock_hz"]]
    mhz = round(statistics.median(clocks) / 1e6) if clocks else 250
    model_status = sweep_all(program, output, f"--set qpu.device=emulator --set qpu.mhz={mhz}")
    print(f"{measured[0]['device']}, beside the model at {mhz} MHz\n")
    print_table(measured, [row for row in good_rows(output) if row["timing"] != "measured"])
    print(f"\nPlease send us {output}")
    return board_status or model_status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="aesbench")
    parser.add_argument("output", type=Path, nargs="?", default=Path("pi-check.csv"))
    arguments = parser.parse_args()
    sys.exit(check(arguments.program, arguments.output))
