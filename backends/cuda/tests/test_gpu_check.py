"""scripts/gpu-check, on the stand-in for a card."""

import csv
import os
import re
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[3] / "scripts/gpu-check"
PROGRAM = os.environ["PROGRAM_ON_STAND_IN"]

# Passes Mesa's software renderer off as a GPU, and leaves the long conformance runs to other tests.
WRAPPER = f"""#!/bin/sh
case $1 in
  list) '{PROGRAM}' "$@" | sed 's/emulated on/measured on/' ;;
  verify) exec '{PROGRAM}' "$@" --cipher aes-128-ecb --direction encrypt ;;
  --version) exec '{PROGRAM}' "$@" ;;
  *) exec '{PROGRAM}' --min-time 1ms "$@" ;;
esac
"""


def check(folder, program, **environment):
    environment = {**os.environ, "GPU_CHECK_BYTES": "32768", **environment}
    return subprocess.run(
        [SCRIPT, program], cwd=folder, env=environment, text=True, capture_output=True
    )


def script(folder, text):
    path = folder / "program"
    path.write_text(text)
    path.chmod(0o755)
    return path


def rows_in(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_it_saves_every_row_and_names_the_best_of_each_choice(tmp_path):
    listing = subprocess.check_output([PROGRAM, "list", "--backend", "native,gl"], text=True)
    if "left out on request" in listing:
        pytest.skip("the check also runs `native` and `gl`")
    result = check(tmp_path, script(tmp_path, WRAPPER))
    assert result.returncode == 0, result.stdout + result.stderr
    rows = rows_in(tmp_path / "gpu-check.csv")
    assert {row["backend"] for row in rows} == {"cuda", "gl", "native"}
    assert {row["status"] for row in rows} == {"ok"}

    assert result.stdout.count("  best: ") == result.stdout.count("tuning ") == 11
    tried = [
        row for row in rows if "cuda.lanes" in row["settings"] and row["workload"] == "esp-imix"
    ]
    best = max(tried, key=lambda row: float(row["kernel_bytes_per_second"]))
    assert len(tried) == 4
    assert re.search(r"best: (.*)", result.stdout)[1] == best["settings"]
    assert set(result.stdout.splitlines()) < set(
        (tmp_path / "gpu-check.log").read_text().splitlines()
    )


def test_a_program_that_cannot_start_is_not_taken_for_a_missing_gpu(tmp_path):
    program = script(tmp_path, "#!/bin/sh\necho 'libfmt.so.9: cannot open' >&2; exit 127\n")
    result = check(tmp_path, program)
    assert result.returncode == 2
    assert "libfmt.so.9" in result.stderr


def test_it_stops_in_time_if_a_step_hangs_and_goes_on_after_a_crash(tmp_path):
    program = script(
        tmp_path,
        '#!/bin/sh\ncase "$*" in --version) ;; "list --backend cuda") echo measured on it ;;\n'
        "list*) echo '  unavailable: no EGL' ;; verify*) exit 139 ;; *) exec sleep 1000 ;; esac\n",
    )
    result = check(tmp_path, program, GPU_CHECK_SECONDS="4")
    assert result.returncode == 1
    for words in ("no EGL", "FAILED, with status 139", "cut short", "left out for lack of time"):
        assert words in result.stdout


def test_a_verification_that_hangs_is_no_success(tmp_path):
    program = script(
        tmp_path,
        '#!/bin/sh\ncase "$*" in "list --backend cuda") echo measured on it ;;\n'
        "verify*) exec sleep 1000 ;; esac\n",
    )
    result = check(tmp_path, program, GPU_CHECK_SECONDS="2")
    assert result.returncode == 4
    assert "steps did not finish" in result.stdout


def test_after_a_sticky_error_one_row_fails_and_resume_runs_the_rest(tmp_path):
    words = (
        "--backend cuda --sizes 16,32,48 --repetitions 1 --min-time 1ms --resume --output run.csv"
    )
    command = [PROGRAM, *words.split()]
    crashing = {**os.environ, "STAND_IN_CRASH_AFTER": "1"}
    assert subprocess.run(command, cwd=tmp_path, env=crashing).returncode == 1
    rows = rows_in(tmp_path / "run.csv")
    assert [row["status"] for row in rows] == ["failed", "unavailable", "unavailable"]
    assert "an earlier case ended with" in rows[1]["note"]
    subprocess.run(command, cwd=tmp_path)
    assert [row["status"] for row in rows_in(tmp_path / "run.csv")] == ["failed", "ok", "ok"]
