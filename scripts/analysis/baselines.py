"""What an accelerator is set against."""

import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from . import published
from .options import unknown
from .rows import pairs
from .series import Series, host_name

# A rate, and the low and high ends of its interval.
Rates = tuple[float, float, float]


@dataclass
class Baseline:
    label: str
    timing: str
    rates: dict[int, Rates]
    on_cpu: bool

    @cached_property
    def sizes(self) -> list[int]:
        return sorted(self.rates)

    def at(self, size: int) -> Rates | None:
        """Time is linear between sizes. A published rate is held past its last size."""
        if size in self.rates:
            return self.rates[size]
        after = bisect.bisect(self.sizes, size)
        if after == len(self.sizes) and self.timing == "published":
            return self.rates[self.sizes[-1]]
        if after in (0, len(self.sizes)):
            return None
        left, right = self.sizes[after - 1 : after + 1]
        share = (size - left) / (right - left)
        rate, low, high = (
            size / ((1 - share) * left / one + share * right / other)
            for one, other in zip(self.rates[left], self.rates[right], strict=True)
        )
        return rate, low, high


def _fastest_of(members: list[Series]) -> Baseline:
    rates: dict[int, Rates] = {}
    for row in (row for series in members for row in series.rows):
        rates[row.bytes] = max(rates.get(row.bytes, (0, 0, 0)), (row.rate, *row.interval))
    name = members[0].label if len(members) == 1 else f"the fastest of {len(members)} series"
    place = "" if members[0].first.modelled else f" on {host_name(members[0].first.host)}"
    return Baseline(name + place, members[0].timing, rates, members[0].on_cpu)


def _from_paper(series: published.PublishedSeries) -> Baseline:
    rates = {size: (rate, rate, rate) for size, rate in series.rates.items()}
    return Baseline(series.label, "published", rates, series.on_cpu)


def _by_work_and_host(members: Iterable[Series]) -> dict[tuple[str, str], Baseline]:
    groups = defaultdict(list)
    for series in members:
        groups[series.first.work, series.first.host].append(series)
    return {key: _fastest_of(group) for key, group in groups.items()}


def _is_plain_cpu(series: Series) -> bool:
    row = series.first
    return series.on_cpu and row.threads == 1 and "message.key_setup" not in pairs(row.settings)


class Baselines:
    """Without a choice, a device meets its own host's CPU, and a model its paper's CPU."""

    def __init__(self, ranked: list[Series], choice: str | None) -> None:
        cpus = [series for series in ranked if _is_plain_cpu(series)]
        self._chosen = choice is not None
        self._papers = [series for series in published.all_series() if series.baseline_for]
        self._ours = _by_work_and_host(cpus)
        self._provider_cpu = _by_work_and_host(
            series for series in cpus if series.first.name == "openssl:evp"
        )
        if choice is not None:
            self._choose(ranked, choice.strip().lower())
        self._any_host = {work: baseline for (work, _), baseline in self._ours.items()}

    def _choose(self, ranked: list[Series], name: str) -> None:
        def names(series: Series) -> set[str]:
            row = series.first
            return {row.backend, f"{row.backend}:{row.kernel}", row.name, series.label.lower()}

        def paper_names(series: published.PublishedSeries) -> set[str]:
            return {series.label.lower(), *([f"published:{series.paper}"] if series.on_cpu else [])}

        papers = [series for series in published.all_series() if series.scope != "kernel"]
        self._ours = _by_work_and_host(series for series in ranked if name in names(series))
        self._papers = [series for series in papers if name in paper_names(series)]
        if not self._ours and not self._papers:
            known = [series.label for series in ranked]
            raise unknown(
                "baseline", name, known + [f"published:{series.paper}" for series in papers]
            )

    def of(self, series: Series) -> Baseline | None:
        row = series.first
        for paper in self._papers:
            if paper.work == row.work and (
                self._chosen or (row.modelled and paper.baseline_for == row.backend)
            ):
                return _from_paper(paper)
        if self._chosen:
            return self._ours.get((row.work, row.host)) or self._any_host.get(row.work)
        return None if row.modelled else self._ours.get((row.work, row.host))

    def provider_cpu(self, series: Series) -> Baseline | None:
        """Where the OpenSSL provider sends small calls, if that was measured beside the device."""
        row = series.first
        return None if row.modelled else self._provider_cpu.get((row.work, row.host))
