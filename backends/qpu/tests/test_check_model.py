import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["AESBENCH_PROGRAM"])
FAKE_PI = PROGRAM.parent / "backends/qpu/qpu_fake_pi"
SCRIPT = Path(__file__).parent.parent / "check_model.py"


def check(program, folder):
    command = [sys.executable, SCRIPT, program]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_each_kernel_is_set_beside_the_model_in_one_file(tmp_path):
    done = check(FAKE_PI, tmp_path)
    assert done.returncode == 0, done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["pi-check.csv"]
    with (tmp_path / "pi-check.csv").open() as file:
        rows = list(csv.DictReader(file))
    measured = [row for row in rows if row["timing"] == "measured"]
    simulated = [row for row in rows if row["timing"] == "simulated"]
    assert {row["kernel"] for row in measured} == {"fixsliced", "ttable", "packed", "naive"}
    assert {row["clock_hz"] for row in rows} == {"300000000"}

    lines = [line.split() for line in done.stdout.splitlines() if line.endswith("%")]
    assert len(lines) == len(measured) == len(simulated)
    for line, board, model in zip(lines, measured, simulated, strict=True):
        rates = [float(row["bytes_per_second"]) / 1e6 for row in (board, model)]
        assert [float(word) for word in line[-3:-1]] == pytest.approx(rates, rel=0.006)
        assert float(line[-1][:-1]) == pytest.approx(100 * (rates[1] / rates[0] - 1), abs=0.51)
    assert "MB/s measured, 933 simulated" in done.stdout


def test_an_earlier_file_is_kept(tmp_path):
    (tmp_path / "pi-check.csv").write_text("mine")
    assert check(FAKE_PI, tmp_path).returncode == 2
    assert (tmp_path / "pi-check.csv").read_text() == "mine"


@pytest.mark.skipif(Path("/dev/vcio").exists(), reason="this is a Raspberry Pi")
def test_another_machine_is_told_so(tmp_path):
    done = check(PROGRAM, tmp_path)
    assert done.returncode == 3
    assert "not a Raspberry Pi" in done.stderr
    assert list(tmp_path.iterdir()) == []
