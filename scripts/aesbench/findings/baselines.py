"""What an accelerator is set against."""

import bisect
import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from .. import published
from ..errors import CommandError
from ..grouping import grouped
from ..options import unknown
from ..results.reading import read_all
from ..results.rows import Load, Row
from ..results.series import Series, by_burst, by_size, group, host_name, of_workloads, unpaced
from . import boards
from .failures import Failures

# A rate, and the low and high ends of its interval.
Rates = tuple[float, float, float]

KERNEL = "linux"  # the backend


@dataclass
class Baseline:
    label: str
    timing: str
    rates: dict[int, Rates]  # by size, or by a workload's burst
    on_cpu: bool
    is_one_core: bool  # so that its time is also the host's CPU time
    doubts: list[str] = field(default_factory=list)
    least_latency: float | None = None  # of a workload's shortest burst, where that was measured
    bulk: boards.BulkRate | None = None  # if that is all that is known
    host: str = ""  # whose CPU it is, if that is a real machine's
    board: str = ""  # or else its name among the published CPUs

    @property
    def name(self) -> str:
        """The label, without a bulk rate's source and caveats."""
        return self.bulk.cpu if self.bulk else self.label

    @property
    def has_waited(self) -> bool:
        return "contended" in self.doubts

    @property
    def bound(self) -> str:
        """What to add to a break-even. Another cipher's rate bounds nothing."""
        return " at the latest" if self.bulk and not self.bulk.other_work else ""

    def proviso(self, pays: bool) -> str:
        """What to add to any verdict. A bulk rate flatters the CPU, so only a yes is safe."""
        if self.bulk and self.bulk.other_work:
            return ", judging by the CPU's rate in another cipher"
        return ", judging by the CPU's rate on long messages" if self.bulk and not pays else ""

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


def _ran_on_one_core(rows: Iterable[Row]) -> bool:
    return all(row.on_one_core and row.threads == 1 for row in rows)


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
        _ran_on_one_core(best.values()),
        sorted({doubt for row in best.values() for doubt in row.doubts}),
        host=members[0].first.host,
    )


def _from_paper(series: published.PublishedSeries) -> Baseline:
    rates = {size: (rate, rate, rate) for size, rate in series.rates.items()}
    return Baseline(series.label, "published", rates, series.on_cpu, is_one_core=series.on_cpu)


def _from_board(bulk: boards.BulkRate, positions: Iterable[int]) -> Baseline:
    rates = dict.fromkeys(positions, (bulk.rate, bulk.rate, bulk.rate))
    return Baseline(bulk.label, "published", rates, on_cpu=True, is_one_core=True, bulk=bulk)


def _as_cpu_beside(row: Row, baseline: Baseline) -> Baseline:
    """A published baseline, as the CPU of that accelerator's own board."""
    if row.modelled:
        return replace(baseline, board=boards.name_beside(row))
    return replace(baseline, host=row.host)


def _by_job_and_host(members: Iterable[Series]) -> dict[tuple[str, str], Baseline]:
    groups = grouped(members, lambda series: (series.first.job, series.first.host))
    return {key: _fastest_of(group) for key, group in groups.items()}


def _is_plain_cpu(series: Series) -> bool:
    return _ran_on_one_core(series.rows) and not series.first.rekeys


def _is_kernels_cpu(series: Series) -> bool:
    return series.first.backend == KERNEL and _is_plain_cpu(series)


def _is_cpu_at_work(series: Series) -> bool:
    """On any number of threads."""
    return all(row.on_one_core for row in series.rows) and not series.first.rekeys


def _names(series: Series) -> set[str]:
    row = series.first
    kernel = [] if row.program else [f"{row.backend}:{row.kernel}"]
    return {row.backend, *kernel, row.name.lower(), series.label.lower()}


def _paper_names(series: published.PublishedSeries) -> set[str]:
    return {series.label.lower(), *([f"published:{series.paper}"] if series.on_cpu else [])}


def _published_cpus() -> dict[str, str]:
    """By the choice that names each."""
    return {f"published:{name}": name for name in boards.names()}


def _names_a_file(choice: str) -> bool:
    """A series' label may end in a file's name too, but has its backend in front."""
    is_result = Path(choice).suffix.lower() in (".csv", ".json")
    return Path(choice).is_file() or (is_result and ":" not in choice)


def _cpu_series_in(path: Path) -> tuple[list[Series], list[Series]]:
    files = unpaced(read_all([path]))
    failures = Failures(files)

    def serves(series: Series) -> bool:
        return _is_cpu_at_work(series) and series.timing == "measured" and not failures.bars(series)

    sized, workloads = (
        list(filter(serves, group(files, layout)))
        for layout in (by_size, of_workloads(files, by_burst))
    )
    if not any(map(_is_plain_cpu, [*sized, *workloads])):
        raise CommandError(
            f"{path}: a baseline needs measured rows of one CPU thread, from a kernel that failed "
            "no case; it has none"
        )
    return sized, workloads


def refuse_failed_baseline(choice: str | None, every: list[Series], failures: Failures) -> None:
    named = [series for series in every if choice and choice.strip().lower() in _names(series)]
    if named and all(map(failures.bars, named)):
        raise CommandError(f"the baseline '{choice}' failed a case; choose another")


class Baselines:
    """Without a choice, a device meets its own host's CPU: as measured, or else as published."""

    def __init__(self, sized: list[Series], workloads: list[Series], choice: str | None) -> None:
        self._choice = None if choice is None else choice.strip().lower()
        self._named_cpu = _published_cpus().get(self._choice or "", "")
        self._from_file = choice is not None and _names_a_file(choice)
        self._papers = [series for series in published.all_series() if self._takes_paper(series)]
        self._provider_cpu = _by_job_and_host(
            series
            for series in sized
            if series.first.name == "openssl:evp" and _is_plain_cpu(series)
        )
        if choice is not None and self._from_file:
            sized, workloads = _cpu_series_in(Path(choice))
        # What else the baseline's CPU did: other ciphers, and more threads.
        self.cpu_series = [
            series
            for series in (*sized, *workloads)
            if _is_cpu_at_work(series) and self._is_named(series)
        ]
        self._ours = _by_job_and_host(filter(self._takes, sized))
        self._any_host = {job: baseline for (job, _), baseline in self._ours.items()}

        # The fastest row for each load, by its host and also under None.
        self._by_load: dict[tuple[str, Load, str | None], tuple[Row, str]] = {}
        for series in filter(self._takes, workloads):
            for row in series.rows:
                for host in (row.host, None) if self._choice else (row.host,):
                    key, entry = (row.job, row.load, host), (row, series.label)
                    if row.rate > self._by_load.setdefault(key, entry)[0].rate:
                        self._by_load[key] = entry

        is_known = self._ours or self._papers or self._by_load or self._named_cpu
        if self._choice is not None and not is_known:
            papers = [
                f"published:{series.paper}" for series in published.all_series() if series.on_cpu
            ]
            every = [*sized, *workloads]
            known = [name for series in every for name in (series.first.backend, series.label)]
            raise unknown("baseline", self._choice, [*known, *papers, *_published_cpus()])

        # dm-crypt and IPsec can choose only among the kernel's drivers, and those rows all pay the
        # same for their system calls.
        self._in_the_kernel: Baselines | None = None
        if choice is None and any(map(_is_kernels_cpu, self.cpu_series)):
            self._in_the_kernel = Baselines(
                list(filter(_is_kernels_cpu, sized)),
                list(filter(_is_kernels_cpu, workloads)),
                KERNEL,
            )

    def of_every_backend(self) -> "Baselines":
        """The same, but a driver of the kernel meets the libraries too."""
        wider = copy.copy(self)
        wider._in_the_kernel = None
        return wider

    def _kernels_own(
        self, series: Series, find: Callable[["Baselines", Series], Baseline | None]
    ) -> Baseline | None:
        if not self._in_the_kernel or series.first.backend != KERNEL:
            return None
        found = find(self._in_the_kernel, series)
        return found if found and found.host == series.first.host else None

    def _is_named(self, series: Series) -> bool:
        return self._choice is None or self._from_file or self._choice in _names(series)

    def _takes(self, series: Series) -> bool:
        if self._choice is None or self._from_file:
            return _is_plain_cpu(series)
        return self._choice in _names(series)

    def _takes_paper(self, series: published.PublishedSeries) -> bool:
        if self._choice is None:
            return bool(series.baseline_for)
        return series.scope != "kernel" and self._choice in _paper_names(series)

    def _paper_for(self, row: Row) -> published.PublishedSeries | None:
        # The thesis ran on the Pi that is modelled by default.
        on_papers_board = row.backend != "qpu" or boards.name_beside(row) == boards.DEFAULT_PI
        for paper in self._papers:
            is_its_own = row.modelled and paper.baseline_for == row.backend and on_papers_board
            if paper.work == row.job and (self._choice or is_its_own):
                return paper
        return None

    def _bulk(self, row: Row, positions: Iterable[int]) -> Baseline | None:
        """The published rate of the CPU that was named, or else of the one beside the row."""
        if self._choice and not self._named_cpu:
            return None
        bulk = boards.rate_against(self._named_cpu or boards.name_beside(row), row)
        if not bulk:
            return None
        if self._named_cpu:
            return replace(_from_board(bulk, positions), board=self._named_cpu)
        return _as_cpu_beside(row, _from_board(bulk, positions))

    def of(self, series: Series) -> Baseline | None:
        """For a series of sizes."""
        row = series.first
        if own := self._kernels_own(series, Baselines.of):
            return own
        if row.workload:
            return self._on_same_loads(series, lambda it: it.size)
        paper, measured = self._paper_for(row), self._ours.get((row.job, row.host))
        if self._choice and not self._named_cpu:
            return _from_paper(paper) if paper else measured or self._any_host.get(row.job)
        if measured and not row.modelled:
            return measured
        published_cpu = self._bulk(row, [1])
        bulk = published_cpu.bulk if published_cpu else None
        # A paper's own baseline counts only where nobody has published a better one.
        if paper and not (bulk and bulk.rate > max(paper.rates.values())):
            return _as_cpu_beside(row, _from_paper(paper))
        return published_cpu

    def beside(self, series: Series) -> Baseline | None:
        """The paper's baseline, where a fairer one took its place."""
        paper, baseline = self._paper_for(series.first), self.of(series)
        return _from_paper(paper) if paper and baseline and baseline.bulk else None

    def _on_same_load(self, row: Row) -> tuple[Row, str] | None:
        if row.modelled and not self._choice:
            return None
        on_its_host = self._by_load.get((row.job, row.load, row.host))
        return on_its_host or self._by_load.get((row.job, row.load, None))

    def of_workload(self, series: Series) -> Baseline | None:
        """For a series of bursts."""
        own = self._kernels_own(series, Baselines.of_workload)
        return own or self._on_same_loads(series, lambda row: row.burst)

    def _on_same_loads(self, series: Series, place: Callable[[Row], int]) -> Baseline | None:
        """Rows with its very messages, keys and burst, or else its board's bulk rate."""
        rivals = [rival for row in series.rows if (rival := self._on_same_load(row))]
        if not rivals:
            return self._bulk(series.first, map(place, series.rows))
        rows = [row for row, _ in rivals]
        return Baseline(
            rival_name(list(dict.fromkeys(label for _, label in rivals)), rows[0]),
            rows[0].timing,
            {place(row): row.rates for row in rows},
            rows[0].on_cpu,
            _ran_on_one_core(rows),
            sorted({doubt for row in rows for doubt in row.doubts}),
            rows[0].latency,
            host=rows[0].host,
        )

    def provider_cpu(self, series: Series) -> Baseline | None:
        """Where the OpenSSL provider sends small calls, if that was measured beside the device."""
        row = series.first
        return None if row.modelled else self._provider_cpu.get((row.job, row.host))
