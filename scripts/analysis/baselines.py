"""What an accelerator is set against."""

import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from . import published
from .options import unknown
from .rows import Load, Row
from .series import Series, host_name

# A rate, and the low and high ends of its interval.
Rates = tuple[float, float, float]


@dataclass
class Baseline:
    label: str
    timing: str
    rates: dict[int, Rates]
    on_cpu: bool
    doubts: list[str] = field(default_factory=list)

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


def rival_name(labels: list[str], row: Row) -> str:
    name = labels[0] if len(labels) == 1 else f"the fastest of {len(labels)} series"
    return name if row.modelled else f"{name} on {host_name(row.host)}"


def _fastest_of(members: list[Series]) -> Baseline:
    best: dict[int, Row] = {}
    for row in (row for series in members for row in series.rows):
        if row.rates > best.setdefault(row.bytes, row).rates:
            best[row.bytes] = row
    return Baseline(
        rival_name([series.label for series in members], members[0].first),
        members[0].timing,
        {size: row.rates for size, row in best.items()},
        members[0].on_cpu,
        sorted({doubt for row in best.values() for doubt in row.doubts}),
    )


def _from_paper(series: published.PublishedSeries) -> Baseline:
    rates = {size: (rate, rate, rate) for size, rate in series.rates.items()}
    return Baseline(series.label, "published", rates, series.on_cpu)


def _by_job_and_host(members: Iterable[Series]) -> dict[tuple[str, str], Baseline]:
    groups = defaultdict(list)
    for series in members:
        groups[series.first.job, series.first.host].append(series)
    return {key: _fastest_of(group) for key, group in groups.items()}


def _is_plain_cpu(series: Series) -> bool:
    row = series.first
    return series.on_cpu and row.threads == 1 and not row.rekeys


def _names(series: Series) -> set[str]:
    row = series.first
    kernel = [] if row.program else [f"{row.backend}:{row.kernel}"]
    return {row.backend, *kernel, row.name.lower(), series.label.lower()}


def _paper_names(series: published.PublishedSeries) -> set[str]:
    return {series.label.lower(), *([f"published:{series.paper}"] if series.on_cpu else [])}


class Baselines:
    """Without a choice, a device meets its own host's CPU, and a model its paper's CPU."""

    def __init__(self, sized: list[Series], workloads: list[Series], choice: str | None) -> None:
        self._choice = None if choice is None else choice.strip().lower()
        self._papers = [series for series in published.all_series() if self._takes_paper(series)]
        self._ours = _by_job_and_host(filter(self._takes, sized))
        self._any_host = {job: baseline for (job, _), baseline in self._ours.items()}
        self._provider_cpu = _by_job_and_host(
            series
            for series in sized
            if series.first.name == "openssl:evp" and _is_plain_cpu(series)
        )

        # The fastest row for each load, by its host and also under None.
        self._by_load: dict[tuple[str, Load, str | None], tuple[Row, str]] = {}
        for series in filter(self._takes, workloads):
            for row in series.rows:
                for host in (row.host, None) if self._choice else (row.host,):
                    key, entry = (row.job, row.load, host), (row, series.label)
                    if row.rate > self._by_load.setdefault(key, entry)[0].rate:
                        self._by_load[key] = entry

        if self._choice is not None and not (self._ours or self._papers or self._by_load):
            papers = [
                f"published:{series.paper}" for series in published.all_series() if series.on_cpu
            ]
            known = [series.label for series in (*sized, *workloads)]
            raise unknown("baseline", self._choice, known + papers)

    def _takes(self, series: Series) -> bool:
        return _is_plain_cpu(series) if self._choice is None else self._choice in _names(series)

    def _takes_paper(self, series: published.PublishedSeries) -> bool:
        if self._choice is None:
            return bool(series.baseline_for)
        return series.scope != "kernel" and self._choice in _paper_names(series)

    def of(self, series: Series) -> Baseline | None:
        """For a series of plain sizes."""
        row = series.first
        for paper in self._papers:
            if paper.work == row.job and (
                self._choice or (row.modelled and paper.baseline_for == row.backend)
            ):
                return _from_paper(paper)
        if self._choice:
            return self._ours.get((row.job, row.host)) or self._any_host.get(row.job)
        return None if row.modelled else self._ours.get((row.job, row.host))

    def on_same_load(self, row: Row) -> tuple[Row, str] | None:
        """A workload meets only a row with its very messages, keys and burst; never a paper."""
        if row.modelled and not self._choice:
            return None
        on_its_host = self._by_load.get((row.job, row.load, row.host))
        return on_its_host or self._by_load.get((row.job, row.load, None))

    def provider_cpu(self, series: Series) -> Baseline | None:
        """Where the OpenSSL provider sends small calls, if that was measured beside the device."""
        row = series.first
        return None if row.modelled else self._provider_cpu.get((row.job, row.host))
