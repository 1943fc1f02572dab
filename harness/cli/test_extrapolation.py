"""Each model's extrapolated workloads against its exact ones."""

import csv

import pytest

CASES = [
    "fpga --workload 16 --cipher aes-128-ecb --keys 2 --burst 2 --messages 20000",
    "qpu --workload 44x7+580x4+1504 --cipher aes-128-ctr --messages 9000 --keys 3",
    "qpu:naive --workload 100x3+30000+700000 --cipher aes-128-ecb --burst 1,40 --messages 40",
    "vortex:native --workload 100x3+4016 --cipher aes-256-cbc --burst 1,16,400 --messages 400",
    "vortex --workload dm-crypt --burst 16,2048 --set vortex.cores=1,vortex.launch_bytes=64K",
    "fpga --workload 16x5+256 --cipher aes-128-cbc --keys 2 --burst 7,9000 --messages 9000",
]


@pytest.mark.parametrize("words", CASES)
def test_extrapolation_is_within_two_percent(aesbench, words):
    words = f"--backend {words}"
    if b"left out" in aesbench(f"list {' '.join(words.split()[:2])}").stdout:
        pytest.skip("this build lacks the backend")
    if "qpu" in words:
        words += " --set qpu.device=emulator"
    scaled, exact = (
        list(csv.DictReader(aesbench(f"{words} --format csv {more}").stdout.decode().splitlines()))
        for more in ("", "--exact")
    )
    assert len(scaled) == len(exact) > 0
    for ours, truth in zip(scaled, exact, strict=True):
        assert (ours["timing"], truth["timing"]) == ("extrapolated", "simulated")
        assert int(ours["verified_bytes"]) < int(truth["verified_bytes"]) == int(truth["bytes"])
        for column in ("seconds", "kernel_seconds", "cycles"):
            assert float(ours[column]) == pytest.approx(float(truth[column]), rel=0.02)
