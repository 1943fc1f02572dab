"""Figures that others published, from results/published*."""

import csv
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from pathlib import Path

# By workload, variant and quantity.
Counts = dict[tuple[str, str, str], float]


@dataclass
class PublishedSeries:
    """`source`, `platform` and `series` are prose, and only ever shown."""

    source: str
    table: str
    platform: str
    series: str
    cipher: str
    direction: str
    scope: str
    baseline_for: str
    paper: str  # its name on the command line
    device_kind: str
    kernel: str  # ours of the same design
    settings: str  # under which that matches the paper's machine
    rates: dict[int, float] = field(default_factory=dict)

    @property
    def work(self) -> str:
        return f"{self.cipher} {self.direction}"

    @property
    def on_cpu(self) -> bool:
        return self.device_kind == "cpu"

    @property
    def label(self) -> str:
        return f"{self.source}: {self.series} ({self.platform})"


def text_of(name: str) -> str:
    """A wheel and the program hold the file inside the package; a checkout, in results/."""
    packed = resources.files(__package__).joinpath(name)
    file = packed if packed.is_file() else Path(__file__).parents[2] / "results" / name
    return file.read_text(encoding="utf-8")


def _table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(text_of(name).splitlines()))


@cache
def all_series() -> list[PublishedSeries]:
    found: dict[tuple[str, ...], PublishedSeries] = {}
    for cells in _table("published.csv"):
        size, rate = int(cells.pop("bytes")), float(cells.pop("bytes_per_second"))
        series = found.setdefault(tuple(cells.values()), PublishedSeries(**cells, rates={}))
        series.rates[size] = rate
    return list(found.values())


def of_paper(paper: str) -> list[PublishedSeries]:
    return [series for series in all_series() if series.paper == paper]


def counts(paper: str) -> Counts:
    return {
        (cells["workload"], cells["variant"], cells["quantity"]): float(cells["value"])
        for cells in _table("published-counts.csv")
        if cells["paper"] == paper
    }
