"""The simulated figures of the FPGA's page, and its areas."""

import csv

import pytest
from manual import ROOT, holds, simulated

WAYS = ("encrypt", "decrypt")
DEEP = "--burst 32 --depth 32"
AREA_COLUMNS = ("luts", "flip_flops", "bram18", "multipliers", "ecp5_luts")


def long_message(kernel, options):
    row = simulated(f"fpga:{kernel}", f"--sizes 1M {options}")
    return row.counter("cycles_per_block"), row.counter("latency_cycles"), *row.rates


@pytest.mark.parametrize(
    ("kernel", "label", "options"),
    [
        ("pipelined", "AES-128 ECB", "--cipher aes-128-ecb"),
        ("pipelined", "AES-128 CTR, CBC decryption", "--cipher aes-128-ctr"),
        ("pipelined", "AES-128 CTR, CBC decryption", "--cipher aes-128-cbc --direction decrypt"),
        ("pipelined", "AES-128 CBC encryption, which is serial", "--cipher aes-128-cbc"),
        ("iterative", "AES-128, any mode", "--cipher aes-128-ctr"),
    ],
)
def test_long_messages(kernel, label, options):
    holds("fpga.md", f"| {label} | {{}} | {{}} | {{}} | {{}} |", *long_message(kernel, options))


def test_long_messages_under_a_long_key():
    unrolled, iterated = (
        long_message(it, "--cipher aes-256-ctr") for it in ("pipelined", "iterative")
    )
    holds("fpga.md", "| AES-256 CTR | {} | {} | {} | {} | | | AES-128 CBC", *unrolled)
    holds("fpga.md", "| AES-256 CTR | {} | {} | {} | {} | End to end", *iterated)


@pytest.mark.parametrize("depth", [1, 32])
@pytest.mark.parametrize("workload", ["esp-imix", "dm-crypt", "pages"])
def test_packets_sectors_and_pages(workload, depth):
    # The pass is as long as in the sweep over both depths.
    options = f"--workload {workload} --burst 32 --depth {depth} --messages 8192"
    there, back = (simulated("fpga", f"{options} --direction {way}") for way in WAYS)
    passage = f"| `{workload}` | {depth} | {{}} | {{}} | {there['bound_by']} | {{}} | {{}} |"
    holds("fpga.md", passage, *there.rates, 1e6 * float(there["latency_p50_seconds"]), back.rate)
    assert (there["timing"] == "extrapolated") == ((workload, depth) == ("pages", 1))


def test_packets_on_an_engine_that_cannot_even_them_out():
    def engine_seconds(length):
        options = f"--workload {length}x1 --cipher aes-128-gcm --set message.gcm_aad=8 {DEEP}"
        return simulated("fpga", f"{options} --messages 2048").counter("copy_seconds") / 2048

    mix = [44] * 7 + [580] * 4 + [1504]
    holds(
        "fpga.md", "would encrypt at most {} MB/s", sum(mix) / sum(map(engine_seconds, mix)) / 1e6
    )


@pytest.mark.parametrize("burst", [32, 1024])
@pytest.mark.parametrize("keys", [256, 1024])
def test_many_keys(keys, burst):
    row = simulated("fpga", f"--workload esp-imix --keys {keys} --burst {burst} --messages 3072")
    extra_cycles = (row.cycles - row.counter("blocks")) / int(row["messages"])
    holds("fpga.md", f"| {keys:,} | {burst:,} | {{}} | {{}} | {{}} |", extra_cycles, *row.rates)


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("gcm128", f"--workload esp-imix {DEEP}"),
        ("xts128", f"--workload dm-crypt --cipher aes-128-xts {DEEP}"),
        ("encrypt128", "--cipher aes-128-ctr --sizes 1M"),
    ],
)
def test_routed_forms(form, options):
    rates = (simulated("fpga", options, form=it).rate for it in (form, "full"))
    holds("fpga.md", f"| `{form}` | AES-128{{*}} | {{*}} | {{}} | {{}} |", *rates)


@pytest.mark.parametrize(
    ("label", "bus"), [("Zynq", {}), ("Fastest", {"read_cycles": 2, "write_cycles": 3})]
)
def test_more_cores_behind_axi_lite(label, bus):
    one, *more = (simulated("fpga:lite", "--sizes 64K", cores=it, **bus) for it in (1, 2, 4, 8))

    def shared_cells(row):
        return row.counter("cycles_per_block"), row.rate, 100 * row.counter("bus_share")

    def at_work(row):
        return 100 * row.counter("core_utilisation")

    passage = f"| {label} | 1 | {{}} | {{}} | {{}}% | {{}}% | "
    passage += "| | 2, 4, 8 | {} | {} | {}% | {}%, {}%, {}% |"
    for row in more:
        figures = *shared_cells(one), at_work(one), *shared_cells(row), *map(at_work, more)
        holds("fpga.md", passage, *figures)


def test_areas_and_clocks():
    with (ROOT / "results/fpga-synthesis.csv").open() as file:
        forms = list(csv.DictReader(file))
    assert len(forms) == 10
    for form in forms:
        counts = " | ".join(f"{int(form[column]):,}" for column in AREA_COLUMNS)
        if form["ecp5_mhz"]:
            holds("fpga.md", f"| {counts} | {{}} |", float(form["ecp5_mhz"]))
            assert float(form["ecp5_mhz"]) > 100
        else:
            holds("fpga.md", f"| {counts} | Does not fit |")
