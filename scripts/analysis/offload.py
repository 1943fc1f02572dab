"""Does offloading pay, and from what size?"""

import math
from dataclasses import dataclass

from scipy.optimize import nnls

from . import units
from .baselines import Baseline, Baselines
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
    """An accelerator against a baseline, on the sizes that both cover."""

    rows: list[Row]
    ratios: list[Ratio]

    @classmethod
    def of(cls, series: Series, baseline: Baseline | None) -> "Race | None":
        met = [
            (row, rates) for row in series.rows if baseline and (rates := baseline.at(row.bytes))
        ]
        ratios = [Ratio.of((row.rate, *row.interval), rates) for row, rates in met]
        return cls([row for row, _ in met], ratios) if met else None

    def break_even(self, end: str = "value") -> float | None:
        return crossing(
            [
                (row.bytes, row.bytes / row.rate * (getattr(ratio, end) - 1))
                for row, ratio in zip(self.rows, self.ratios, strict=True)
            ]
        )

    def verdict(self) -> str:
        size, earliest, latest = (self.break_even(end) for end in ("value", "high", "low"))
        if earliest is None:
            return f"No, up to {units.size(self.rows[-1].bytes)}"
        if size is None or latest is None:
            return "Too close to call"
        if latest == self.rows[0].bytes:
            return f"Yes, from {units.size(size)}, the smallest size tried"
        spread = "" if earliest == latest else f" ({units.size(earliest)} to {units.size(latest)})"
        return f"Yes, from {units.size(size)}{spread}"


@dataclass
class Offload:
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
        if self.race:
            return self.race.verdict()
        return (
            "Unknown: no size in common"
            if self.baseline
            else "Unknown: no baseline for this cipher"
        )

    @property
    def cpu_saved(self) -> float | None:
        """At the largest size, as a share of the baseline's time."""
        if not self.race or (row := self.race.rows[-1]).cpu_seconds is None:
            return None
        return 1 - row.cpu_seconds * row.rate / self.race.ratios[-1].value / row.bytes


def time_split(row: Row) -> tuple[float | None, ...]:
    """Seconds of launch, copying, kernel and the rest. Copies may overlap the kernel."""
    launch, copy = row.counter("launch_seconds"), row.counter("copy_seconds")
    if not row.kernel_seconds or not row.seconds:
        return launch, copy, None, None
    outside = max(0.0, row.seconds - row.kernel_seconds)
    copy = outside if copy is None else copy
    rest = round(max(0.0, outside - copy), 12)
    return launch, copy, max(0.0, row.kernel_seconds - (launch or 0)), rest
