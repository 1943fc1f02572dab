"""The simulated figures of the QPU's pages."""

import pytest
from manual import holds, simulated

MODEL = "backends/qpu/model.md"
long = pytest.mark.long
WAYS = ("--direction encrypt", "--direction decrypt")


def both_ways(kernel, options, **settings):
    return [it for way in WAYS for it in simulated(kernel, f"{options} {way}", **settings).rates]


@pytest.mark.parametrize("kernel", ["fixsliced", pytest.param("ttable", marks=long)])
def test_our_kernels(kernel):
    rates = both_ways(f"qpu:{kernel}", "--sizes 2^27")
    holds("qpu.md", f"| `{kernel}` | {{}} | {{}} | {{}} | {{}} |", *rates)


@long
def test_the_thesis_kernels():
    holds(
        "qpu.md", "| `packed` | ~{} | ~{} | ~{} | ~{} |", *both_ways("qpu:packed", "--sizes 2^27")
    )
    holds("qpu.md", "| `naive` | ~{} | ~{} |", *simulated("qpu:naive", "--sizes 2^27").rates)


@long
def test_the_rates_in_the_prose():
    slow_copies = simulated("qpu", "--sizes 2^27", copy_mbps=100)
    holds("qpu.md", "`fixsliced` gives {} MB/s", slow_copies.rate)
    one_stream = simulated("qpu", "--cipher aes-128-cbc --sizes 256K")
    holds("qpu.md", "does all of it, at {} MB/s", one_stream.rate)


@pytest.mark.parametrize(
    ("label", "options"),
    [
        ("one message of 1 MiB", "--cipher aes-128-gcm --sizes 1M"),
        pytest.param("The same, 16 MiB", "--cipher aes-128-gcm --sizes 16M", marks=long),
        ("`esp-imix`, 1 key", "--workload esp-imix --burst 4096"),
        ("`esp-imix`, 64 keys", "--workload esp-imix --burst 4096 --keys 64"),
        ("`dm-crypt-4k`", "--workload dm-crypt-4k --burst 4096"),
        ("`pages`", "--workload pages --burst 4096"),
    ],
)
def test_long_bursts(label, options):
    holds("qpu.md", f"{label} | {{}} | {{}} | {{}} | {{}} |", *both_ways("qpu", options))


@pytest.mark.parametrize(
    ("workload", "target"), [("esp-imix", 32), ("dm-crypt", 45), ("pages", 90)]
)
def test_bursts_of_32(workload, target):
    alone = simulated("qpu", f"--workload {workload}")
    pi2, pi3, pi0 = (
        simulated("qpu", f"--workload {workload} --depth 32", board=it)
        for it in ("pi2", "pi3", "pi0")
    )
    assert pi2.rate >= target
    passage = f"| `{workload}` | {{}} | {{}} | {pi2['bound_by']} | {{}} | {{}} |"
    holds("qpu.md", passage, alone.rate, pi2.rate, pi3.rate, pi0.rate)


def test_sectors_and_what_they_rest_on():
    sectors = "--workload dm-crypt --burst 4096"
    passage = "| `dm-crypt` | {} | {} | {} | {} | | `dm-crypt-4k`"
    holds("qpu.md", passage, *both_ways("qpu", sectors))
    slow_host = simulated("qpu", sectors, message_us=2, compute_mbps=200)
    holds("qpu.md", "`dm-crypt` encrypts at {} MB/s", slow_host.rate)


SLOWER_MISSES = {"l2_clocks": 24, "memory_clocks": 64, "tmu_latency_clocks": 72}
SLOWER_DMA = {"dma_store_ns": 314, "dma_store_vector_ns": 112, "dma_row_ns": 78.8}


@pytest.mark.parametrize(
    ("label", "settings"),
    [
        ("none", {}),
        ("TMU rate", {"tmu_clocks_per_word": 2}),
        pytest.param("misses and latency", SLOWER_MISSES, marks=long),
        pytest.param("DMA", SLOWER_DMA, marks=long),
        ("all three", {"tmu_clocks_per_word": 2, **SLOWER_MISSES, **SLOWER_DMA}),
        pytest.param(
            "the slowest TMU that the thesis allows", {"tmu_clocks_per_word": 3.45}, marks=long
        ),
    ],
)
def test_what_the_assumptions_cost(label, settings):
    cases = [
        ("qpu", ""),
        ("qpu", "--direction decrypt"),
        ("qpu", "--cipher aes-128-gcm"),
        ("qpu:ttable", ""),
    ]
    rates = [simulated(it, f"--sizes 6MiB {more}", **settings).kernel_rate for it, more in cases]
    holds(MODEL, f"| {label} |{{*}}| {{}} | {{}} | {{}} | {{}} |", *rates)


@pytest.mark.parametrize(
    "power", [*range(4, 17, 2), *(pytest.param(it, marks=long) for it in (18, 20, 22, 24, 26, 27))]
)
def test_the_validation(power):
    def model(direction, qpus):
        options = f"--sizes 2^{power} --direction {direction}"
        return simulated("qpu:packed", options, qpus=qpus, copy_mbps=100)

    # The thesis has no figure where the page has an empty cell.
    cells = [
        model("encrypt", 12).kernel_rate,
        model("encrypt", 1).rate if power <= 24 else None,
        model("encrypt", 12).rate,
        model("decrypt", 1).rate if power <= 20 else None,
        model("decrypt", 12).rate if power <= 24 else None,
    ]
    passage = f"| 2^{power} |" + "".join("{*}|" if it is None else "{*}{} ({*}|" for it in cells)
    holds(MODEL, passage, *(1e3 * it for it in cells if it is not None))


@long
def test_the_scaling():
    one, twelve = (simulated("qpu:naive", "--sizes 1000000", qpus=it) for it in (1, 12))
    holds(MODEL, "1 to 12 QPUs |{*}| {} |", twelve.kernel_rate / one.kernel_rate)
    slow, fast = (simulated("qpu:packed", "--sizes 2^26", mhz=it) for it in (250, 500))
    holds(MODEL, "250 to 500 MHz |{*}| {} |", fast.kernel_rate / slow.kernel_rate)
