"""The README's figures are those of the reference runs, whose simulated rows are the program's."""

import subprocess

import pytest
from manual import PROGRAM, ROOT, holds, is_printed_as, on_one_line, rows_in, simulated

SIZES = ("16", "16384", "134217728")


def reference(name, **wanted):
    rows = rows_in((ROOT / f"results/reference/{name}.csv").read_text())
    (row,) = [row for row in rows if wanted.items() <= row.items()]
    return row


@pytest.mark.parametrize(
    ("value", "printed", "fits"),
    [
        (198.46, "198.5", True),
        (198.44, "198.5", False),
        (1194, "1,190", True),
        (1196, "1,190", False),
        (144, "140", False),
        (-37.6, "-38", True),
        (37.6, "-38", False),
    ],
)
def test_a_figure_must_be_right_to_its_last_digit(value, printed, fits):
    assert is_printed_as(value, printed) == fits


def test_the_first_answer():
    passages = (
        "16 B {} MB/s {} MB/s {} MB/s",
        "16 KiB {} MB/s {} MB/s {} GB/s",
        "128 MiB {} MB/s {} MB/s {} GB/s",
    )
    for size, passage in zip(SIZES, passages, strict=True):
        qpu = reference("zen5", backend="qpu", bytes=size)
        openssl = reference("zen5", backend="openssl", bytes=size)
        unit = 1e3 if passage.endswith("GB/s") else 1
        holds("README.md", passage, qpu.rate, qpu.kernel_rate, openssl.rate / unit)


@pytest.mark.parametrize("backend", ["native", "openssl", "qpu", "vortex", "fpga"])
def test_the_headline_rates(backend):
    rows = [reference("zen5", backend=backend, bytes=size) for size in SIZES]
    cells = " | ".join("~{}" if row["timing"] == "extrapolated" else "{}" for row in rows)
    passage = f"| `{backend}:{rows[0]['kernel']}` | {rows[0]['timing']}{{*}}| {cells} |"
    holds("README.md", passage, *(row.rate for row in rows))


def test_the_headline_verdicts(tmp_path):
    command = [PROGRAM, "report", ROOT / "results/reference/zen5.csv", "--output", "x.md"]
    said = on_one_line(subprocess.check_output(command, cwd=tmp_path, text=True))
    for in_the_readme, in_the_report in [
        ("| 7.2 KiB, against", "Yes, from about 7.2 KiB"),
        ("| Not up to 128 MiB,", "No, up to 128 MiB"),
        ("| About 160 KiB, and by 2% at most,", "from about 160 KiB"),
        ("and by 2% at most,", "Its lead peaks at 1.02x"),
    ]:
        holds("README.md", in_the_readme)
        assert in_the_report in said


@pytest.mark.parametrize("keys", [1, 1024])
@pytest.mark.parametrize(("warmth", "messages"), [("warm", "3072"), ("cold", "262144")])
def test_the_headline_packets(keys, warmth, messages):
    backends = ("native", "ipsecmb", "openssl", "gcrypt")
    rows = [
        reference("ice-lake", backend=backend, keys=str(keys), messages=messages)
        for backend in backends
    ]
    rates = [float(row["messages_per_second"]) / 1e6 for row in rows]
    holds("README.md", f"| {keys:,} | {warmth} | {{}} | {{}} | {{}} | {{}} |", *rates)


@pytest.mark.parametrize("backend", ["qpu", "vortex", "fpga"])
@pytest.mark.parametrize(
    "size", [*SIZES[:2], "1048576", pytest.param(SIZES[2], marks=pytest.mark.long)]
)
def test_the_reference_runs_models_are_todays(backend, size):
    stored = reference("zen5", backend=backend, bytes=size)
    assert simulated(backend, f"--sizes {size}").rates == pytest.approx(stored.rates, rel=1e-9)


def test_our_designs_beside_the_published_ones():
    qpu = reference("zen5", backend="qpu", bytes=SIZES[2])
    holds("README.md", "on a Pi 2 | {} MB/s |", qpu.kernel_rate)
    vortex = simulated("vortex", "--cipher aes-256-ecb --sizes 2M", isa="paper")
    holds("README.md", "| {} with its instructions |", vortex.cycles)
    fpga = simulated("fpga", "--sizes 1M")
    holds("README.md", "cycles a block | {} |", fpga.counter("cycles_per_block"))
