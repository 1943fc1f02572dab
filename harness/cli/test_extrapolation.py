"""Each model's extrapolated workloads against its exact ones. The tests that are marked `long`
run only in `scripts/test extrapolation`."""

import csv
import random

import pytest

QUICK = [
    "fpga --workload 16 --cipher aes-128-ecb --keys 2 --burst 2 --messages 20000",
    "qpu --workload 44x7+580x4+1504 --cipher aes-128-ctr --messages 9000 --keys 3",
    "qpu --workload 48x1 --cipher aes-128-cbc --burst 50000 --set qpu.qpus=3",
    "fpga --workload 9Mx1 --cipher aes-128-gcm --burst 1 --set fpga.dma_bytes=256",
    "vortex --workload dm-crypt --burst 16,4096 --set vortex.cores=1,vortex.launch_bytes=32K",
    "qpu --workload 44x7+200x4 --cipher aes-128-ctr --burst 8 --depth 4 --messages 9000 --keys 3",
]

# A line through two small runs misses these by up to 12%, so most must be simulated whole.
AWKWARD = [
    "qpu --workload quic --burst 8192",
    "qpu --workload 1504x1+44x1 --burst 8192",
    "qpu --workload 64x1000+64Kx1 --cipher aes-128-cbc --burst 8192",
    "vortex --workload 1Mx1+4Kx1 --cipher aes-128-ctr --burst 20",
    "qpu:naive --workload 100x3+30000+700000 --cipher aes-128-ecb --burst 1,40 --messages 40",
    "vortex:native --workload 100x3+4016 --cipher aes-256-cbc --burst 1,16,400 --messages 400",
    "qpu --workload 8Mx1+1Mx7+3000x24 --cipher aes-128-cbc --burst 32",
    "vortex --workload 64Kx1+1Kx4 --cipher aes-128-cbc --burst 3000 --set vortex.cores=2",
    "fpga --workload 64Kx1+1Kx4 --cipher aes-128-cbc --burst 200",
    "qpu --workload 40Kx1 --cipher aes-128-cbc --burst 500 --set qpu.qpus=3",
    "qpu --workload 48x1,esp-imix --cipher aes-128-cbc --burst 5000 --messages 5000",
    "fpga --workload pages --burst 600 --keys 300",
    "fpga --workload esp-imix,64x1 --cipher aes-128-cbc --burst 10000 --keys 1024 --messages 10000",
    "fpga --workload 300Kx1+16Kx3 --cipher aes-128-cbc --burst 32",
    "fpga --workload 16x5+256 --cipher aes-128-cbc --keys 2 --burst 7,9000 --messages 9000",
]

# Many budgets long, so that the smaller runs lie far from the whole.
LARGE = [
    "qpu --workload esp-imix --burst 400000 --keys 64",
    "qpu --workload quic --burst 131072",
    "qpu --workload 44 --cipher aes-128-ctr --burst 1000000",
    "qpu --workload 100x50+9000 --cipher aes-128-ecb --burst 500000",
    "qpu --workload pages --burst 40000",
    "vortex --workload dm-crypt-4k --burst 30000",
    "fpga --workload esp-imix --burst 100000 --keys 1024",
    "qpu --workload esp-imix --depth 32 --messages 120000 --keys 64",
    "qpu --workload pages --depth 2,16 --messages 30000",
    "vortex --workload esp-imix --depth 8 --messages 100000",
    "fpga --workload esp-imix,dm-crypt --depth 3,32 --messages 100000 --keys 1,1024",
]

# With a smaller launch, Vortex has a smaller budget, and the exact run stays short.
MODELS = {
    "qpu": (["ecb", "cbc", "ctr", "xts", "gcm"], 40 << 20),
    "vortex --set vortex.launch_bytes=128K": (["ecb", "cbc", "ctr", "xts", "gcm"], 8 << 20),
    "fpga": (["ecb", "cbc", "ctr", "xts", "gcm"], 24 << 20),
}


def invented(seed):
    """A mix of up to four lengths, some of them rare, in bursts of any size."""
    draw = random.Random(seed)
    model = list(MODELS)[seed % len(MODELS)]
    modes, most_bytes = MODELS[model]
    longest = draw.choice([8, 11, 14, 20])
    mix = [
        (int(2 ** draw.uniform(4, longest)), draw.choice([1, 1, 3, 7, 100]))
        for _ in range(draw.randint(1, 4))
    ]
    mean = sum(size * weight for size, weight in mix) / sum(weight for _, weight in mix)
    messages = int(draw.uniform(0.4, 1) * min(most_bytes / mean, 120_000))
    burst = draw.choice([messages, messages, int(messages ** draw.uniform(0.4, 1))])
    return (
        f"{model} --workload {'+'.join(f'{size}x{weight}' for size, weight in mix)} "
        f"--cipher aes-128-{draw.choice(modes)} --direction {draw.choice(['encrypt', 'decrypt'])} "
        f"--messages {messages} --burst {burst} "
        f"--keys {min(messages, draw.choice([1, 1, 8, 300, 5000]))}"
    )


def rows_of(aesbench, words):
    words = f"--backend {words}"
    if b"left out" in aesbench(f"list {' '.join(words.split()[:2])}").stdout:
        pytest.skip("this build lacks the backend")
    if "qpu" in words:
        words += " --set qpu.device=emulator"
    return list(csv.DictReader(aesbench(f"{words} --format csv").stdout.decode().splitlines()))


def assert_within_two_percent(scaled, exact):
    assert len(scaled) == len(exact) > 0
    for ours, truth in zip(scaled, exact, strict=True):
        assert (truth["timing"], truth["verified_bytes"]) == ("simulated", truth["bytes"])
        tolerance = 0.02 if ours["timing"] == "extrapolated" else 0
        for column in ("seconds", "kernel_seconds", "cycles"):
            assert float(ours[column]) == pytest.approx(float(truth[column]), rel=tolerance)


@pytest.mark.parametrize(
    "words", QUICK + [pytest.param(it, marks=pytest.mark.long) for it in LARGE]
)
def test_extrapolation_simulates_a_part(aesbench, words):
    scaled = rows_of(aesbench, words)
    for row in scaled:
        assert row["timing"] == "extrapolated"
        assert int(row["verified_bytes"]) < int(row["bytes"])
    assert_within_two_percent(scaled, rows_of(aesbench, f"{words} --exact"))


@pytest.mark.long
@pytest.mark.parametrize("words", AWKWARD)
def test_an_awkward_workload_is_within_two_percent(aesbench, words):
    assert_within_two_percent(rows_of(aesbench, words), rows_of(aesbench, f"{words} --exact"))


@pytest.mark.long
def test_forty_invented_workloads_that_are_extrapolated_are_within_two_percent(aesbench):
    extrapolated = 0
    for words in map(invented, range(120)):
        scaled = rows_of(aesbench, words)
        if scaled[0]["timing"] == "extrapolated":
            assert_within_two_percent(scaled, rows_of(aesbench, f"{words} --exact"))
            extrapolated += 1
        if extrapolated == 40:
            break
    assert extrapolated == 40
