"""Through the command line: a user's own kernel beside ours, and bursts in flight."""

import csv
import os
import subprocess

import pytest


@pytest.fixture
def aesbench(tmp_path):
    def run(words, status=0):
        command = [os.environ["AESBENCH_PROGRAM"], *words.split()]
        result = subprocess.run(command, capture_output=True, cwd=tmp_path)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    (tmp_path / "mine.elf").write_bytes(run("dump --backend vortex:native --format binary").stdout)
    return run


def rows(aesbench, words):
    output = aesbench(f"{words} --sizes 1K --format csv").stdout.decode()
    return [
        (row["kernel"], row["settings"], row["cycles"])
        for row in csv.DictReader(output.splitlines())
    ]


@pytest.mark.parametrize("named", ["vortex:all,vortex:program", "Vortex:PROGRAM,vortex:all"])
def test_a_named_program_runs_beside_the_other_kernels(aesbench, named):
    ours = rows(aesbench, "--backend vortex:all")
    (native,) = (cycles for kernel, _, cycles in ours if kernel == "native")
    together = rows(aesbench, f"--backend {named} --set vortex.program=mine.elf")
    assert sorted(together) == sorted([*ours, ("program", "vortex.program=mine.elf", native)])


def test_an_unnamed_program_still_takes_the_kernels_place(aesbench):
    (row,) = rows(aesbench, "--backend vortex:tuned --set vortex.program=mine.elf")
    assert row[0] == "program"


def test_a_named_program_needs_its_file(aesbench):
    assert b"--set vortex.program=FILE" in aesbench("--backend vortex:program", status=2).stderr


def test_a_program_verifies_without_the_new_modes(aesbench):
    words = "--set vortex.program=mine.elf --cipher aes-192-ecb,aes-128-gcm,aes-128-xts"
    assert b" 0 failed" in aesbench(f"verify --backend vortex {words}").stdout


def sweep(aesbench, words):
    output = aesbench(f"{words} --format csv").stdout.decode()
    return list(csv.DictReader(output.splitlines()))


def test_every_kernel_says_what_binds(aesbench):
    words = "--backend vortex:all,vortex:program --set vortex.program=mine.elf --sizes 1K"
    fast_link = sweep(aesbench, words)
    slow_link = sweep(aesbench, f"{words} --set vortex.link_mbps=1")
    assert [row["bound_by"] for row in fast_link] == ["device"] * 5
    assert [row["bound_by"] for row in slow_link] == ["copies"] * 5


def test_a_slow_host_binds(aesbench):
    words = "--backend vortex --workload dm-crypt --burst 4 --messages 64 --depth 4"
    (row,) = sweep(aesbench, f"{words} --set vortex.call_us=5000")
    assert row["bound_by"] == "host"
    assert row["counters"].count("host_seconds") == 1


def test_depth_carries_a_load_that_one_burst_at_a_time_cannot(aesbench):
    words = "--backend vortex --workload dm-crypt --burst 32 --messages 2048 --rate 120MB/s"
    alone, deep = sweep(aesbench, f"{words} --depth 1,32")
    assert "saturated=1" in alone["counters"]
    assert "saturated" not in deep["counters"]
    assert float(deep["bytes_per_second"]) == pytest.approx(120e6, rel=0.15)
    assert float(deep["latency_p50_seconds"]) < float(deep["latency_p99_seconds"]) < 2e-3
