"""Reads the manual's pages, and asks the program for the figures that they print."""

import csv
import functools
import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["AESBENCH_PROGRAM"]).absolute()
ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# A device's inner workings are beside its code, and go by their paths.
PAGES |= {str(path.relative_to(ROOT)): path for path in sorted(ROOT.glob("backends/*/*.md"))}


def blocks(page):
    """Each indented block, with the last line of prose before it."""
    pattern = r"^(\S.*)\n\n((?:    .*\n|\n(?=    ))+)"
    found = re.findall(pattern, PAGES[page].read_text(), re.MULTILINE)
    return [(lead, textwrap.dedent(block)) for lead, block in found]


def on_one_line(text):
    return " ".join(text.split())


def is_printed_as(value, printed):
    """Zeros at the end of a whole number may be rounding, once three digits are given."""
    digits = printed.replace(",", "")
    whole, _, decimals = digits.lstrip("+-").partition(".")
    step = 10.0 ** -len(decimals)
    if not decimals:
        step = 10.0 ** min(len(whole) - len(whole.rstrip("0")), max(len(whole) - 3, 0))
    return abs(value - float(digits)) <= step / 2 * (1 + 1e-9)


def holds(page, passage, *values):
    """The page has that passage once, with these values where it has `{}`. `{*}` is any text."""
    pattern = re.escape(on_one_line(passage))
    pattern = pattern.replace(r"\{\}", r"([+-]?\d+(?:,\d{3})*(?:\.\d+)?)")
    pattern = pattern.replace(r"\{\*\}", r"[^|]*?")
    found = list(re.finditer(pattern, on_one_line(PAGES[page].read_text())))
    assert len(found) == 1, f"{page} has '{passage}' {len(found)} times"
    pairs = zip(values, found[0].groups(), strict=True)
    wrong = [f"{text} should be {it:.6g}" for it, text in pairs if not is_printed_as(it, text)]
    assert not wrong, f"{page}: '{found[0][0]}': {', '.join(wrong)}"


class Row(dict):
    """A result row, with its figures in the units that the manual uses."""

    @property
    def rate(self):
        return float(self["bytes_per_second"]) / 1e6

    @property
    def kernel_rate(self):
        return float(self["kernel_bytes_per_second"]) / 1e6

    @property
    def rates(self):
        return self.kernel_rate, self.rate

    @property
    def cycles(self):
        return int(self["cycles"])

    @property
    def kilocycles(self):
        return self.cycles / 1e3

    @property
    def cycles_per_byte(self):
        return float(self["cycles_per_byte"])

    def counter(self, name):
        return float(dict(pair.split("=") for pair in self["counters"].split(";"))[name])


def rows_in(text):
    return [Row(row) for row in csv.DictReader(text.splitlines())]


@functools.cache
def _simulate(words):
    command = [PROGRAM, *words, "--format", "csv"]
    (row,) = rows_in(subprocess.check_output(command, text=True))
    assert row["timing"] in ("simulated", "extrapolated"), row["note"]
    return row


def has_the_manuals_vortex_compiler():
    """Vortex's cycles depend on the compiler of its kernels, and the manual's is Debian 12's."""
    versions = _simulate(("--backend", "vortex", "--sizes", "16"))["versions"]
    return dict(pair.split("=", 1) for pair in versions.split(";"))["riscv_gcc"] == "12.2.0"


def simulated(kernel, options, **settings):
    """The row of one case. Each is simulated once, however many figures come from it."""
    backend = kernel.partition(":")[0]
    if backend == "vortex" and not has_the_manuals_vortex_compiler():
        pytest.skip("the figure is for another RISC-V compiler")
    pairs = [f"--set={backend}.{name}={value}" for name, value in sorted(settings.items())]
    return _simulate(("--backend", kernel, *options.split(), *pairs))
