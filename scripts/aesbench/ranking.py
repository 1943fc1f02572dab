"""Which rows may be ranked together, and which of them lead."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from . import units
from .baselines import Rates
from .failures import Failures
from .ratio import Ratio
from .rows import Row
from .series import Series


def _where_it_ran(series: Series) -> Series:
    """An engine gets no credit for the work that the CPU did in its place."""
    kept = [at for at, row in enumerate(series.rows) if not row.fell_back]
    if len(kept) == len(series.rows):
        return series
    rows, positions = [series.rows[at] for at in kept], [series.positions[at] for at in kept]
    return replace(series, rows=rows, positions=positions)


def rankable(every: list[Series], failures: Failures) -> list[Series]:
    sound = (it for it in every if "emulated" not in it.timing and not failures.bars(it))
    return [series for series in map(_where_it_ran, sound) if series.rows]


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
    """The entrants of one contest on one load."""

    entrants: dict[str, Rates] = field(default_factory=dict)
    margin: float = 1  # that the whole interval of a lead must pass

    def add(self, rates: Rates, label: str) -> None:
        self.entrants[label] = rates

    def places(self) -> list[str]:
        return sorted(self.entrants, key=self.entrants.__getitem__, reverse=True)

    @property
    def rates(self) -> Rates:
        return max(self.entrants.values())

    def lead_over(self, label: str) -> Ratio:
        return Ratio.of(self.rates, self.entrants[label])

    def leaders(self) -> list[str]:
        """The fastest, and all from which its interval does not part it."""
        best = self.rates
        return [it for it in self.places() if Ratio.of(best, self.entrants[it]).low <= self.margin]

    def span(self, text_of: Callable[[Rates], str]) -> str:
        """The winner's figure, or a tie's range."""
        slowest = self.entrants[self.leaders()[-1]]
        return " to ".join(dict.fromkeys((text_of(slowest), text_of(self.rates))))

    @property
    def winner(self) -> str:
        leaders = self.leaders()
        return leaders[0] if len(leaders) == 1 else f"A tie: {units.listed(sorted(leaders))}"

    @property
    def lead(self) -> str:
        if len(self.entrants) == 1:
            return "no rival"
        if len(self.leaders()) > 1:
            return "too close to call"
        second = self.places()[1]
        return f"{self.lead_over(second).rounded} {second}"


def timing_of(row: Row) -> str:
    return ", ".join([row.timing, *row.disturbances])


def enter(podium: Podium, series: Series, row: Row) -> None:
    podium.add(row.rates, f"{series.label}, {timing_of(row)}")
