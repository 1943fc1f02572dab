"""Which rows may be ranked together, and which of them lead."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..results.ratio import Ratio
from ..results.rows import Row
from ..results.series import Series
from ..text import rate_text, units
from .baselines import Rates
from .failures import Failures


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
    threads: int


def contest_of(row: Row) -> Contest:
    """A model meets only its own kind, never the machine that happened to run it."""
    machine = f"{row.backend} model" if row.modelled else row.host
    return Contest(machine, row.job, row.rekeys, row.threads)


@dataclass(slots=True)
class Podium:
    """The entrants of one contest on one load."""

    entrants: dict[str, Rates] = field(default_factory=dict)
    margin: float = 1  # that the whole interval of a lead must pass
    timings: dict[str, str] = field(default_factory=dict)  # by label

    def add(self, rates: Rates, label: str, timing: str = "") -> None:
        self.entrants[label] = rates
        self.timings[label] = timing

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

    @property
    def ends(self) -> tuple[Rates, Rates]:
        """Of the slowest and the fastest among the leaders."""
        return self.entrants[self.leaders()[-1]], self.rates

    def span(self, case: Row) -> str:
        """The winner's rate on the messages of that case, or a tie's range."""
        return " to ".join(dict.fromkeys(rate_text.within(it, case) for it in self.ends))

    def _timed(self, label: str) -> str:
        return f"{label}, {self.timings[label]}"

    @property
    def winner(self) -> str:
        leaders = sorted(self.leaders())
        if len(leaders) == 1:
            return self._timed(leaders[0])
        if len({self.timings[label] for label in leaders}) == 1:
            return f"A tie: {units.listed(leaders)} ({self.timings[leaders[0]]})"
        return f"A tie: {units.listed([f'{it} ({self.timings[it]})' for it in leaders])}"

    @property
    def lead(self) -> str:
        if len(self.entrants) == 1:
            return "no rival"
        if len(self.leaders()) > 1:
            return "too close to call"
        second = self.places()[1]
        return f"{self.lead_over(second).rounded} {self._timed(second)}"


def timing_of(row: Row) -> str:
    return ", ".join([row.timing, *row.disturbances])


def timing_and_doubts(rows: Iterable[Row]) -> str:
    """How those figures were found, and why they may be off."""
    rows = list(rows)
    timings = " and ".join(dict.fromkeys(row.timing for row in rows))
    doubts = sorted({doubt for row in rows for doubt in row.doubts})
    return f"{timings}; unsure: {', '.join(doubts)}" if doubts else timings


def enter(podium: Podium, series: Series, row: Row) -> None:
    podium.add(row.rates, series.label, timing_of(row))
