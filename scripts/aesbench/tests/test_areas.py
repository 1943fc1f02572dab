"""`table --area`."""

import csv
import re
from pathlib import Path

import pytest
from conftest import line, save

SYNTHESIS = Path(__file__).parents[3] / "results/fpga-synthesis.csv"
AREA = ("LUTs", "flip-flops", "RAMB18", "routed MHz")


def fpga(kernel="pipelined", model=3, **more):
    versions = f"method=1;fpga_model={model}"
    return line("fpga", kernel, timing="simulated", spread=0, versions=versions, **more)


def synthesised(kernel, form):
    with SYNTHESIS.open() as file:
        (found,) = (
            it for it in csv.DictReader(file) if (it["kernel"], it["form"]) == (kernel, form)
        )
    return [found[column] for column in ("luts", "flip_flops", "bram18", "ecp5_mhz")]


@pytest.mark.parametrize(
    ("kernel", "settings", "counters", "form"),
    [
        ("pipelined", "", "", "full"),
        ("pipelined", "", "descriptors=3", "batch-full"),
        ("pipelined", "fpga.form=gcm128", "descriptors=3", "batch-gcm128"),
        ("pipelined", "fpga.form=xts128", "descriptors=3", "burst-xts128"),
        ("iterative", "fpga.form=encrypt128", "", "encrypt128"),
        ("lite", "", "", "1-core"),
    ],
)
def test_a_line_has_the_area_of_what_ran(command, kernel, settings, counters, form):
    save("run.csv", [fpga(kernel, settings=settings, counters=counters)])
    command("table run.csv --area --output table.csv")
    (found,) = csv.DictReader(Path("table.csv").read_text().splitlines())
    assert found["design"] == form
    assert [found[heading] for heading in AREA] == synthesised(kernel, form)


@pytest.mark.parametrize("style", ["text", "markdown", "latex"])
def test_what_was_not_synthesised_has_no_area(command, style):
    others = [fpga("core"), fpga("lite", settings="fpga.cores=2"), fpga(model=2), line()]
    save("run.csv", [fpga("iterative"), *others])
    text = command(f"table run.csv --area --format {style}")
    words = " ".join(word for word in text.split() if word not in ("|", "&"))
    assert "estimates" in words and " ".join(synthesised("iterative", "full")) in words
    assert len(re.findall(r"- - - - - \S*1\.00", words)) == len(others)

    save("run.csv", others)
    assert "no row of an FPGA design" in command("table run.csv --area", status=2)


def test_two_designs_cannot_share_a_line(command):
    save("run.csv", [fpga(), fpga(settings="fpga.form=encrypt128")])
    assert "changes with form" in command("table run.csv --area --columns form", status=2)
    assert "(1.00x)" in command("table run.csv --area --rows form --speedup form=default")
