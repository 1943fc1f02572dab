"""A program that was written against release 1 still builds, and gains workloads."""

import csv
import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["AESBENCH_PROGRAM"]).parent / "packaging/release_1_program"
QUICK = "--repetitions 2 --min-time 0.001"


def run(words, **environment):
    environment = {**os.environ, "LC_ALL": "C", **environment}
    result = subprocess.run([PROGRAM, *words.split()], capture_output=True, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.decode()


def rows(words, **environment):
    return list(csv.DictReader(run(f"{QUICK} {words} --format csv", **environment).splitlines()))


def test_it_passes_verify():
    assert run("verify").count(" 0 failed") == 2


def test_its_cpu_backend_keeps_what_on_cpu_gave_it():
    words = "--cipher aes-128-cbc --sizes 64 --threads 2 --set message.key_setup=inside"
    cpu, model = rows(words)
    assert (cpu["status"], model["status"]) == ("ok", "unsupported")
    assert cpu["kernel_seconds"] == cpu["seconds"]
    assert (cpu["device_kind"], model["device_kind"]) == ("cpu", "")


def test_it_runs_workloads():
    found = rows("--workload esp-imix,dm-crypt,pages --keys 5 --direction both")
    assert [row["status"] for row in found if row["backend"] == "oldcpu"] == ["ok"] * 6
    assert (found[-1]["timing"], found[-1]["cycles"]) == ("extrapolated", str(288 * 5016))


def test_a_german_locale_changes_nothing(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de"], check=True)
    # glibc's newlocale() leaks its copy of LOCPATH.
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de", "ASAN_OPTIONS": "detect_leaks=0"}
    assert (
        subprocess.check_output(["locale", "decimal_point"], env=german | {"PATH": "/usr/bin"})
        == b",\n"
    )
    words = "--backend oldmodel --cipher aes-128-cbc --sizes 1.5K --max-time 2.5"
    (row,) = rows(words, **german)
    assert float(row["seconds"]) == pytest.approx(1e-6 + 1536e-9)
    assert run(f"{words} --repetitions 1000", **german) == run(words)
