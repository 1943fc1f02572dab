"""Bursts in flight, through the command line. The model is exact, so the tests hold its figures."""

import csv
import os
import subprocess

import pytest

DEEP = "--burst 32 --depth 32"


def sweep(words):
    command = [os.environ["AESBENCH_PROGRAM"], "--backend", "fpga", *words.split(), "--format=csv"]
    return list(csv.DictReader(subprocess.check_output(command, text=True).splitlines()))


def mbps(row):
    return float(row["bytes_per_second"]) / 1e6


@pytest.mark.parametrize(
    ("work", "target", "cycles", "rate"),
    [
        ("esp-imix", 1000, 204_863, 1038.63),
        ("esp-imix --set fpga.form=gcm128", 1000, 204_847, 1038.69),
        ("dm-crypt", 1150, 263_104, 1183.79),
        ("pages", 900, 2_097_440, 1151.00),
    ],
)
def test_the_targets_are_met(work, target, cycles, rate):
    (row,) = sweep(f"--workload {work} {DEEP}")
    assert (row["timing"], row["bound_by"], int(row["cycles"])) == ("simulated", "copies", cycles)
    assert target <= mbps(row) == pytest.approx(rate, abs=0.005)


@pytest.mark.parametrize(
    ("setting", "part"),
    [
        ("fpga.host_call_cycles=5000", "host"),
        # The core then waits for each launch, and is still not the busiest part.
        ("fpga.dma_setup_cycles=100000", "host"),
        ("fpga.dma_percent=10", "copies"),
        ("fpga.slots=1 --keys 32", "device"),
    ],
)
def test_the_slowed_part_binds(setting, part):
    (row,) = sweep(f"--workload esp-imix --burst 32 --depth 2 --messages 1024 --set {setting}")
    assert row["bound_by"] == part


def test_a_pass_is_never_shorter_than_its_kernel_time():
    """Here the core binds, and the host's launches are hidden behind it."""
    (row,) = sweep(
        "--workload 1024x1 --cipher aes-128-cbc --burst 22 --depth 2 --messages 440 "
        "--set fpga.dma_percent=100 --set fpga.dma_descriptor_cycles=0 "
        "--set fpga.dma_setup_cycles=1000"
    )
    assert row["bound_by"] == "device"
    assert float(row["kernel_seconds"]) <= float(row["seconds"])


def test_depth_carries_a_load_that_one_burst_at_a_time_cannot():
    alone, deep = sweep("--workload esp-imix --burst 32 --depth 1,32 --rate 900MB/s")
    assert "saturated=1" in alone["counters"] and not alone["latency_p50_seconds"]
    assert "saturated" not in deep["counters"]
    assert mbps(deep) == pytest.approx(900, rel=0.02)

    # Under a light load a packet does not queue, so its latency is far shorter.
    (light,) = sweep(f"--workload esp-imix {DEEP} --rate 10MB/s --messages 512")
    assert 5 * float(light["latency_p50_seconds"]) < float(deep["latency_p50_seconds"])


def test_a_core_with_one_key_runs_once_at_depth_1():
    rows = sweep(
        "--workload 64x1 --cipher aes-128-ctr --messages 64 --burst 4 --depth 1,8 "
        "--set fpga.form=encrypt128"
    )
    assert [(row["depth"], row["status"]) for row in rows] == [("1", "ok")]
