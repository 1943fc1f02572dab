"""Figures that others published, from results/published*.csv."""

import csv
from dataclasses import dataclass, field
from functools import cache
from importlib import resources


@dataclass
class PublishedSeries:
    source: str
    table: str
    platform: str
    series: str
    cipher: str
    direction: str
    scope: str
    baseline_for: str
    rates: dict[int, float] = field(default_factory=dict)

    @property
    def work(self) -> str:
        return f"{self.cipher} {self.direction}"

    @property
    def paper(self) -> str:
        """Its name on the command line."""
        return self.source.lower().replace("wang and chu", "wang-chu").split()[0]

    @property
    def on_cpu(self) -> bool:
        return bool(self.baseline_for) or self.series in ("CPU", "plain C")

    @property
    def label(self) -> str:
        return f"{self.source}: {self.series} ({self.platform})"


def _table(name: str) -> list[dict[str, str]]:
    text = resources.files(__package__).joinpath(name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


@cache
def all_series() -> list[PublishedSeries]:
    found: dict[tuple[str, ...], PublishedSeries] = {}
    for cells in _table("published.csv"):
        size, rate = int(cells.pop("bytes")), float(cells.pop("bytes_per_second"))
        found.setdefault(tuple(cells.values()), PublishedSeries(**cells, rates={})).rates[size] = (
            rate
        )
    return list(found.values())


def of_paper(paper: str) -> list[PublishedSeries]:
    return [series for series in all_series() if series.paper == paper]


def counts(paper: str) -> dict[tuple[str, str, str], float]:
    """By workload, variant and quantity."""
    return {
        (cells["workload"], cells["variant"], cells["quantity"]): float(cells["value"])
        for cells in _table("published-counts.csv")
        if cells["source"].lower().startswith(paper)
    }
