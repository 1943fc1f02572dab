"""Does offloading pay, and from what size or burst?"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from scipy.optimize import nnls

from . import units
from .baselines import Baseline, Baselines, rival_name
from .ratio import Ratio
from .rows import Row
from .series import Series


def fixed_cost(rows: list[Row]) -> float | None:
    """The a of seconds = a + b * bytes, fitted for least relative error."""
    if len(rows) < 2:
        return None
    terms = [(1 / row.seconds, row.bytes / row.seconds) for row in rows if row.seconds]
    return float(nnls(terms, [1.0] * len(terms))[0][0])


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

    @classmethod
    def of(cls, series: Series, baseline: Baseline | None) -> "Race | None":
        met = [
            (row, rates) for row in series.rows if baseline and (rates := baseline.at(row.bytes))
        ]
        ratios = [Ratio.of(row.rates, rates) for row, rates in met]
        return cls([row for row, _ in met], ratios) if met else None

    def break_even(self, end: str = "value") -> float | None:
        return crossing(
            [
                (row.bytes, row.bytes / row.rate * (getattr(ratio, end) - 1))
                for row, ratio in zip(self.rows, self.ratios, strict=True)
            ]
        )

    @property
    def wins(self) -> list[Row]:
        """Where the accelerator's whole interval is ahead."""
        return [row for row, ratio in zip(self.rows, self.ratios, strict=True) if ratio.low > 1]

    @property
    def cpu_saved(self) -> float | None:
        """In the last case, as a share of the baseline's time."""
        if (row := self.rows[-1]).cpu_seconds is None:
            return None
        return 1 - row.cpu_seconds * row.rate / self.ratios[-1].value / row.bytes

    def verdict(self) -> str:
        size, earliest, latest = (self.break_even(end) for end in ("value", "high", "low"))
        if earliest is None:
            largest = units.size(self.rows[-1].bytes)
            if wins := self.wins:
                return f"Not at {largest}, though it does at {units.size(wins[-1].bytes)}"
            return f"No, up to {largest}"
        if size is None or latest is None:
            return "Too close to call"
        if latest == self.rows[0].bytes:
            return f"Yes, from {units.size(size)}, the smallest size tried"
        spread = "" if earliest == latest else f" ({units.size(earliest)} to {units.size(latest)})"
        return f"Yes, from {units.size(size)}{spread}"


def _with_doubts(verdict: str, rows: list[Row], more: Iterable[str]) -> str:
    doubts = sorted({*more, *(doubt for row in rows for doubt in row.doubts)})
    return f"{verdict} (unsure: {', '.join(doubts)})" if doubts else verdict


@dataclass
class Offload:
    """For a series of plain sizes."""

    series: Series
    baseline: Baseline | None
    race: Race | None
    min_bytes: int | None

    @classmethod
    def of(cls, series: Series, baselines: Baselines) -> "Offload":
        baseline = baselines.of(series)
        race = Race.of(series, baseline)
        under_provider = Race.of(series, baselines.provider_cpu(series))
        if not under_provider and baseline and baseline.on_cpu:
            under_provider = race
        size = under_provider.break_even() if under_provider else None
        return cls(series, baseline, race, None if size is None else 16 * math.ceil(size / 16))

    @property
    def verdict(self) -> str:
        if self.race and self.baseline:
            return _with_doubts(self.race.verdict(), self.race.rows, self.baseline.doubts)
        return (
            "Unknown: no size in common"
            if self.baseline
            else "Unknown: no baseline for this cipher"
        )


@dataclass
class BurstOffload:
    """For a workload's series. Nothing is interpolated: only the bursts that were tried count."""

    series: Series
    rivals: list[tuple[Row, str]]
    race: Race | None

    @classmethod
    def of(cls, series: Series, baselines: Baselines) -> "BurstOffload":
        met = [(row, rival) for row in series.rows if (rival := baselines.on_same_load(row))]
        ratios = [Ratio.of(row.rates, rival.rates) for row, (rival, _) in met]
        race = Race([row for row, _ in met], ratios) if met else None
        return cls(series, [rival for _, rival in met], race)

    @property
    def baseline(self) -> str:
        if not self.rivals:
            return "none"
        row = self.rivals[0][0]
        labels = list(dict.fromkeys(label for _, label in self.rivals))
        return f"{rival_name(labels, row)}, {row.timing}"

    @property
    def pays_from(self) -> int | None:
        """The burst from which it is ahead at every one tried."""
        burst = None
        if self.race:
            for row, ratio in zip(self.race.rows[::-1], self.race.ratios[::-1], strict=True):
                if ratio.low <= 1:
                    break
                burst = row.burst
        return burst

    def _answer(self, race: Race) -> str:
        bursts = [row.burst for row in race.rows]
        if len(bursts) == 1 and self.pays_from:
            return f"Yes, at burst {bursts[0]}, the only one compared"
        if self.pays_from == bursts[0]:
            return f"Yes, from burst {bursts[0]}, the smallest compared"
        if self.pays_from:
            before = bursts.index(self.pays_from) - 1
            there = "not" if race.ratios[before].high <= 1 else "too close to call"
            return f"Yes, from burst {self.pays_from}; {there} at {bursts[before]}"
        if race.wins:
            return f"Only at burst {', '.join(str(row.burst) for row in race.wins)}"
        if any(ratio.high > 1 for ratio in race.ratios):
            return "Too close to call"
        return f"No, {'at' if len(bursts) == 1 else 'up to'} burst {bursts[-1]}"

    @property
    def verdict(self) -> str:
        if not self.race and self.series.first.modelled:
            return "Unknown: a model needs a --baseline with the same cases"
        if not self.race:
            return "Unknown: no baseline has the same cases"
        doubts = (doubt for rival, _ in self.rivals for doubt in rival.doubts)
        return _with_doubts(self._answer(self.race), self.race.rows, doubts)


def time_split(row: Row) -> tuple[float | None, ...]:
    """Seconds of launch, copying, kernel and the rest. Copies may overlap the kernel."""
    launch, copy = row.counter("launch_seconds"), row.counter("copy_seconds")
    if not row.kernel_seconds or not row.seconds:
        return launch, copy, None, None
    outside = max(0.0, row.seconds - row.kernel_seconds)
    copy = outside if copy is None else copy
    rest = round(max(0.0, outside - copy), 12)
    return launch, copy, max(0.0, row.kernel_seconds - (launch or 0)), rest
