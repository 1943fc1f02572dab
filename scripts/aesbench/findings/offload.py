"""Does offloading pay, and from what size or burst?"""

import math
from dataclasses import dataclass, field

from scipy.optimize import nnls

from ..results.ratio import Ratio
from ..results.rows import Row
from ..results.series import Series
from ..text import units
from .baselines import Baseline, Baselines
from .challenges import Challenge, Challenges

_RESOLUTION = 0.01  # of a message's time: a smaller part is the noise of a fit or a subtraction


def fixed_cost(rows: list[Row]) -> float | None:
    """The a of seconds = a + b * bytes, fitted for least relative error."""
    if len(rows) < 2:
        return None
    terms = [(row.calls / row.seconds, row.bytes / row.seconds) for row in rows if row.seconds]
    cost = float(nnls(terms, [1.0] * len(terms))[0][0])
    return cost if cost * max(term[0] for term in terms) > _RESOLUTION else 0.0


def crossing(gains: list[tuple[int, float]]) -> float | None:
    """From the seconds gained at each size: the size from which every gain is positive."""
    losses = [at for at, (_, gain) in enumerate(gains) if gain <= 0]
    if not losses:
        return gains[0][0]
    if losses[-1] == len(gains) - 1:
        return None
    (left, loss), (right, gain) = gains[losses[-1] : losses[-1] + 2]
    return left + (right - left) * -loss / (gain - loss)


@dataclass
class Race:
    """An accelerator against a baseline, on the cases that both cover."""

    rows: list[Row]
    ratios: list[Ratio]
    against_one_core: bool
    baseline_waited: bool  # for a CPU, so that its time is more than its CPU time

    @classmethod
    def of(cls, series: Series, baseline: Baseline | None) -> "Race | None":
        if not baseline:
            return None
        met = [(row, rates) for row in series.rows if (rates := baseline.at(row.size))]
        ratios = [Ratio.of(row.rates, rates) for row, rates in met]
        return (
            cls([row for row, _ in met], ratios, baseline.is_one_core, baseline.has_waited)
            if met
            else None
        )

    def break_even(self, end: str = "value") -> float | None:
        return crossing(
            [
                (row.size, row.size / row.rate * (getattr(ratio, end) - 1))
                for row, ratio in zip(self.rows, self.ratios, strict=True)
            ]
        )

    @property
    def wins(self) -> list[Row]:
        """Where the accelerator's whole interval is ahead."""
        return [row for row, ratio in zip(self.rows, self.ratios, strict=True) if ratio.low > 1]

    def cpu_saved(self, at: int = -1) -> float | None:
        """In one case, as a share of the baseline's time, which must be one CPU core's."""
        row = self.rows[at]
        if row.cpu_seconds is None or not self.against_one_core or self.baseline_waited:
            return None
        return 1 - row.cpu_seconds * row.rate / self.ratios[at].value / row.bytes

    @property
    def ahead_from(self) -> int | None:
        """The first of the cases from which its whole interval stays ahead."""
        behind = [at for at, ratio in enumerate(self.ratios) if ratio.low <= 1]
        first = behind[-1] + 1 if behind else 0
        return first if first < len(self.rows) else None

    def verdict(self, bound: str = "") -> str:
        size, earliest, latest = (self.break_even(end) for end in ("value", "high", "low"))
        if earliest is None:
            largest = units.exact_size(self.rows[-1].size)
            if wins := self.wins:
                return f"Not at {largest}, though it does at {units.exact_size(wins[-1].size)}"
            return f"No, up to {largest}"
        if size is None or latest is None:
            return "Too close to call"
        if latest == self.rows[0].size:
            return f"Yes, from {units.exact_size(self.rows[0].size)}, the smallest compared"
        about, low, high = map(units.about_size, (size, earliest, latest))
        return f"Yes, from about {about}" + ("" if low == high else f" ({low} to {high})") + bound


def doubts_of(race: Race, baseline: Baseline) -> list[str]:
    return sorted({*baseline.doubts, *(doubt for row in race.rows for doubt in row.doubts)})


def _qualified(answer: str, race: Race, baseline: Baseline) -> str:
    verdict = answer + baseline.proviso(pays=race.ahead_from is not None)
    doubts = doubts_of(race, baseline)
    return f"{verdict} (unsure: {', '.join(doubts)})" if doubts else verdict


@dataclass
class Offload:
    """For a series of sizes."""

    series: Series
    baseline: Baseline | None
    race: Race | None
    min_bytes: int | None
    in_the_paper: Baseline | None
    challenges: list[Challenge]

    @classmethod
    def of(cls, series: Series, baselines: Baselines, challenges: Challenges) -> "Offload":
        baseline = baselines.of(series)
        race = Race.of(series, baseline)
        under_provider = Race.of(series, baselines.provider_cpu(series))
        if not under_provider and baseline and baseline.on_cpu:
            under_provider = race
        # The provider waits for each call, so a depth or a burst says nothing of it.
        is_one_call = not series.first.workload and series.first.depth == 1
        size = under_provider.break_even() if under_provider and is_one_call else None
        min_bytes = None if size is None else 16 * math.ceil(size / 16)
        met = challenges.of(race.rows, baseline, along_bursts=False) if race and baseline else []
        return cls(series, baseline, race, min_bytes, baselines.beside(series), met)

    @property
    def verdict(self) -> str:
        if self.race and self.baseline:
            return _qualified(self.race.verdict(self.baseline.bound), self.race, self.baseline)
        return (
            "Unknown: no size in common"
            if self.baseline
            else "Unknown: no baseline for this cipher"
        )

    @property
    def verdict_in_the_paper(self) -> str:
        race = Race.of(self.series, self.in_the_paper)
        return (
            f"{race.verdict()}, against {self.in_the_paper.label}"
            if race and self.in_the_paper
            else ""
        )


@dataclass
class BurstOffload:
    """For a workload's series. Nothing is interpolated: only the bursts that were tried count."""

    series: Series
    baseline: Baseline | None
    race: Race | None
    challenges: list[Challenge] = field(default_factory=list)

    @classmethod
    def of(cls, series: Series, baselines: Baselines, challenges: Challenges) -> "BurstOffload":
        baseline = baselines.of_workload(series)
        if not baseline:
            return cls(series, None, None)
        rows = [row for row in series.rows if row.burst in baseline.rates]
        ratios = [Ratio.of(row.rates, baseline.rates[row.burst]) for row in rows]
        race = Race(rows, ratios, baseline.is_one_core, baseline.has_waited)
        return cls(series, baseline, race, challenges.of(rows, baseline, along_bursts=True))

    @property
    def pays_from(self) -> int | None:
        if self.race and self.race.ahead_from is not None:
            return self.race.rows[self.race.ahead_from].burst
        return None

    def _answer(self, race: Race, bound: str) -> str:
        bursts = [row.burst for row in race.rows]
        if len(bursts) == 1 and self.pays_from:
            return f"Yes, at burst {bursts[0]}, the only one compared"
        if self.pays_from == bursts[0]:
            return f"Yes, from burst {bursts[0]}, the smallest compared"
        if race.ahead_from:
            before = race.ahead_from - 1
            there = "not" if race.ratios[before].high <= 1 else "too close to call"
            if bound:
                return f"Yes, from burst {self.pays_from}{bound}"
            return f"Yes, from burst {self.pays_from}; {there} at {bursts[before]}"
        if race.wins:
            return f"Only at burst {', '.join(str(row.burst) for row in race.wins)}"
        if any(ratio.high > 1 for ratio in race.ratios):
            return "Too close to call"
        return f"No, {'at' if len(bursts) == 1 else 'up to'} burst {bursts[-1]}"

    @property
    def verdict(self) -> str:
        if not self.race or not self.baseline:
            return "Unknown: no baseline has the same cases"
        answer = self._answer(self.race, self.baseline.bound)
        return _qualified(answer, self.race, self.baseline)


AnyOffload = Offload | BurstOffload


def time_split(row: Row) -> tuple[float | None, ...]:
    """Seconds of launch, copying, kernel and the rest. Copies may overlap the kernel."""
    launch, copy = row.counter("launch_seconds"), row.counter("copy_seconds")
    if not row.kernel_seconds or not row.seconds:
        return launch, copy, None, None
    outside = max(0.0, row.seconds - row.kernel_seconds)
    copy = outside if copy is None else copy
    kernel, rest = row.kernel_seconds - (launch or 0), outside - copy
    noise = row.seconds * _RESOLUTION / 100
    return launch, *(part if part > noise else 0.0 for part in (copy, kernel, rest))
