"""The simulated figures of the FPGA's page, and its areas."""

import csv

import pytest
from manual import ROOT, holds, simulated

WAYS = ("encrypt", "decrypt")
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


@pytest.mark.parametrize(("keys", "burst"), [(256, 1024), (256, 32), (1024, 1024)])
def test_packets(keys, burst):
    options = f"--workload esp-imix --keys {keys} --burst {burst}"
    sealed, opened = (simulated("fpga", f"{options} --direction {way}") for way in WAYS)
    extra_cycles = (sealed.cycles - sealed.counter("blocks")) / int(sealed["messages"])
    passage = f"| {keys:,} | {burst:,} |{{*}}+ {{}}{{*}}| {{}} | {{}}, {{}} |"
    holds("fpga.md", passage, extra_cycles, *sealed.rates, opened.rate)


@pytest.mark.parametrize("workload", ["dm-crypt", "dm-crypt-4k", "pages"])
def test_sectors_and_pages(workload):
    there, back = (simulated("fpga", f"--workload {workload} --direction {way}") for way in WAYS)
    passage = f"| `{workload}` | 1 | 32 | {{}}{{*}}| {{}} | {{}}, {{}} |"
    holds("fpga.md", passage, 16 * there.cycles_per_byte, *there.rates, back.rate)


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
    assert len(forms) == 8
    for form in forms:
        counts = " | ".join(f"{int(form[column]):,}" for column in AREA_COLUMNS)
        if form["ecp5_mhz"]:
            holds("fpga.md", f"| {counts} | {{}} |", float(form["ecp5_mhz"]))
        else:
            holds("fpga.md", f"| {counts} | Does not fit |")
