"""The models at a depth over 1, through the command line."""

import csv

import pytest

MODELS = ["qpu --set qpu.device=emulator", "vortex", "fpga"]
PACKETS = "--workload esp-imix --burst 4 --messages 384"


@pytest.fixture(params=MODELS)
def rows(request, aesbench):
    model = request.param
    if b"left out" in aesbench(f"list --backend {model.split()[0]}").stdout:
        pytest.skip("this build lacks the backend")

    def sweep(words):
        done = aesbench(f"--backend {model} {words} --format csv", text=True)
        return list(csv.DictReader(done.stdout.splitlines()))

    return sweep


def counter(row, name):
    return float(dict(pair.split("=") for pair in row["counters"].split(";"))[name])


def busy_seconds(row):
    return {
        "host": counter(row, "host_seconds"),
        "copies": counter(row, "copy_seconds"),
        "device": float(row["kernel_seconds"]),
    }


def test_depth_shortens_a_pass_but_never_below_its_busiest_part(rows):
    alone, deep = rows(f"{PACKETS} --depth 1,8")
    assert float(deep["seconds"]) < float(alone["seconds"])
    for row in (alone, deep):
        assert row["timing"] == "simulated"
        assert float(row["seconds"]) >= max(busy_seconds(row).values())
        assert row["bound_by"] in busy_seconds(row)


def test_a_bursts_latency_includes_its_wait(rows):
    """By Little's law, with eight of 96 bursts in flight."""
    (row,) = rows("--workload 512x1 --cipher aes-128-ctr --burst 4 --messages 384 --depth 8")
    assert float(row["latency_p50_seconds"]) == pytest.approx(float(row["seconds"]) / 12, rel=0.25)


def test_depth_carries_a_load_that_saturates_one_burst_at_a_time(rows):
    rates = [float(row["messages_per_second"]) for row in rows(f"{PACKETS} --depth 1,16")]
    load = f"--rate {(2 * rates[0] + rates[1]) / 3:.0f}pps --arrivals even"
    alone, deep = rows(f"{PACKETS} --depth 1,16 {load}")
    assert "saturated=1" in alone["counters"]
    assert "saturated" not in deep["counters"]


def test_a_backlog_that_fits_among_the_bursts_in_flight_is_saturation_too(rows):
    deep = f"{PACKETS} --depth 16"
    best = float(rows(deep)[0]["messages_per_second"])
    (row,) = rows(f"{deep} --rate {1.05 * best:.0f}pps --arrivals even")
    assert "saturated=1" in row["counters"]
    assert row["latency_p50_seconds"] == ""


def test_a_lone_message_is_not_held_back_for_others(rows):
    alone, deep = rows("--workload 580x1 --messages 40 --depth 1,16 --rate 50pps --arrivals even")
    # The QPUs' driver then hands each launch to a second thread.
    assert 0.99 < float(deep["latency_p50_seconds"]) / float(alone["latency_p50_seconds"]) < 1.3


@pytest.mark.parametrize(
    ("settings", "bottleneck"),
    [
        ("qpu.host_us=5000", "host"),
        ("qpu.copy_mbps=1", "copies"),
        ("qpu.mhz=5", "device"),
    ],
)
def test_the_slowed_part_is_the_one_that_binds(aesbench, settings, bottleneck):
    if b"left out" in aesbench("list --backend qpu").stdout:
        pytest.skip("this build lacks the backend")
    words = f"--backend {MODELS[0]} {PACKETS} --depth 8 --set {settings}"
    (row,) = csv.DictReader(aesbench(f"{words} --format csv", text=True).stdout.splitlines())
    assert row["bound_by"] == bottleneck
    assert ["bound", "by", bottleneck] in map(
        str.split, aesbench(words, text=True).stdout.splitlines()
    )
