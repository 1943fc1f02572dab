"""Which rows may be ranked together, and which of them lead."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .baselines import Rates
from .ratio import Ratio
from .rows import Row
from .series import Series


class Contest(NamedTuple):
    """Rows are ranked only within one of these, and only on the same load."""

    machine: str
    job: str
    rekeys: bool


def contest_of(row: Row) -> Contest:
    """A model meets only its own kind, never the machine that happened to run it."""
    return Contest(f"{row.backend} model" if row.modelled else row.host, row.job, row.rekeys)


@dataclass(slots=True)
class Podium:
    """The fastest two."""

    places: list[tuple[Rates, str]] = field(default_factory=list)

    def add(self, rates: Rates, label: str) -> None:
        self.places = sorted({*self.places, (rates, label)}, reverse=True)[:2]

    @property
    def winner(self) -> str:
        return self.places[0][1]

    @property
    def rate(self) -> float:
        return self.places[0][0][0]

    @property
    def lead(self) -> str:
        if len(self.places) == 1:
            return "no rival"
        (first, _), (second, label) = self.places
        ratio = Ratio.of(first, second)
        return f"{ratio} {label}" + ("; too close to call" if ratio.low < 1 else "")


def timing_of(row: Row) -> str:
    return ", ".join([row.timing, *row.disturbances])


def enter(podium: Podium, series: Series, row: Row) -> None:
    podium.add(row.rates, f"{series.label}, {timing_of(row)}")
