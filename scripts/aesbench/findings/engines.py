"""All that the rows say of one engine: every depth, size and cipher."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..grouping import grouped
from ..results.rows import Row, pairs
from ..results.series import Files, Series, Spot, by_burst, by_message_size, distinct_rows, group
from ..results.user_files import code_of
from .baselines import Baselines
from .challenges import Challenges
from .failures import Failures
from .offload import AnyOffload, BurstOffload, Offload, Race
from .ranking import rankable

# Of the CPU's time. Less is within the noise of that figure, which has no interval.
LEAST_SAVING = 0.05


@dataclass(frozen=True)
class Saving:
    """The share of one core's time that an engine frees in one case."""

    share: float
    row: Row
    since: Row  # the smallest size or burst from which it frees some, up to that case


def _best_saving(race: Race) -> Saving | None:
    shares = {
        at: share for at in range(len(race.rows)) if (share := race.cpu_saved(at)) is not None
    }
    if not shares:
        return None
    best = since = max(shares, key=shares.__getitem__)
    while shares.get(since - 1, 0) >= LEAST_SAVING:
        since -= 1
    return Saving(shares[best], race.rows[best], race.rows[since])


def _lead(offload: AnyOffload) -> float:
    return max(ratio.value for ratio in offload.race.ratios) if offload.race else 0


def pays_from(offload: AnyOffload) -> float | None:
    """The size or burst from which its whole interval stays ahead."""
    race = offload.race
    if not race or race.ahead_from is None:
        return None
    return offload.pays_from if isinstance(offload, BurstOffload) else race.break_even()


@dataclass
class Trial:
    """One piece of work, along its sizes or its bursts."""

    offloads: list[AnyOffload]  # one for each depth, from the fewest messages in flight
    in_user_space: "Trial | None" = None  # for a driver of the kernel: the same against a library

    @property
    def along_bursts(self) -> bool:
        return isinstance(self.offloads[0], BurstOffload)

    @cached_property
    def _paying(self) -> list[AnyOffload]:
        return [it for it in self.offloads if pays_from(it) is not None]

    @property
    def first_to_pay(self) -> AnyOffload | None:
        return self._paying[0] if self._paying else None

    @cached_property
    def best(self) -> AnyOffload:
        """The one that pays soonest, or else the one that comes closest."""
        if self._paying:
            return min(self._paying, key=lambda it: (pays_from(it), -_lead(it)))
        return self.fastest

    @property
    def fastest(self) -> AnyOffload:
        return max(self.offloads, key=_lead)

    @property
    def races(self) -> list[Race]:
        return [offload.race for offload in self.offloads if offload.race]

    @cached_property
    def saving(self) -> Saving | None:
        """The greatest. An engine may free the CPU without being faster."""
        savings = filter(None, map(_best_saving, self.races))
        return max(savings, key=lambda it: it.share, default=None)


@dataclass
class Engine:
    rows: list[Row]  # those that are `ok` or `failed`
    failed: list[Row]  # of its code, on any machine
    trials: list[Trial]  # none if it failed, or if no time of its own was measured

    @property
    def name(self) -> str:
        first = self.rows[0]
        return replace(first, settings=_own_settings(first), threads=1, depth=1).name


def _own_settings(row: Row) -> str:
    settings = pairs(row.settings).items()
    return ";".join(f"{name}={it}" for name, it in settings if not name.startswith("message."))


def _identity(row: Row) -> tuple[str, ...]:
    return row.host, _own_settings(row), *code_of(row)


def _jobs_along_sizes(rows: list[Row]) -> set[str]:
    """With --depth, a size N is the workload Nx1. One size in several bursts goes along those."""
    by_job = grouped((row for row in rows if row.message_bytes), lambda row: row.job)
    return {
        job
        for job, its in by_job.items()
        if len({row.size for row in its}) > 1 or all(row.burst == 1 for row in its)
    }


def _trials(
    files: Files, failures: Failures, baselines: Baselines, challenges: Challenges
) -> list[Trial]:
    """For the rows of one engine."""
    sized_jobs = _jobs_along_sizes(distinct_rows(files))

    def goes_along_sizes(row: Row) -> bool:
        return bool(row.message_bytes) and row.job in sized_jobs

    def layout(row: Row) -> Spot | None:
        return by_message_size(row) if goes_along_sizes(row) else by_burst(row)

    def in_flight(row: Row) -> int:
        return row.depth * row.threads * (row.burst if goes_along_sizes(row) else 1)

    every = sorted(rankable(group(files, layout), failures), key=lambda it: in_flight(it.first))

    def trial_of(depths: list[Series], against: Baselines) -> Trial:
        kind = Offload if goes_along_sizes(depths[0].first) else BurstOffload
        return Trial([kind.of(series, against, challenges) for series in depths])

    trials = []
    for depths in grouped(every, lambda it: (it.panel, it.first.keys)).values():
        trial, wider = trial_of(depths, baselines), trial_of(depths, baselines.of_every_backend())
        if wider.races and wider.best.baseline != trial.best.baseline:
            trial.in_user_space = wider
        trials.append(trial)
    return trials


def engines_in(
    files: Files, failures: Failures, baselines: Baselines, challenges: Challenges
) -> list[Engine]:
    files_of: dict[tuple[str, ...], Files] = {}
    for path, rows in files.items():
        for row in rows:
            if row.on_engine and row.status in ("ok", "failed"):
                files_of.setdefault(_identity(row), {}).setdefault(path, []).append(row)
    engines = []
    for own in files_of.values():
        rows = distinct_rows(own)
        trials = _trials(own, failures, baselines, challenges)
        engines.append(Engine(rows, failures.of_code(rows[0]), trials))
    return engines


def across_workloads(engines: list[Engine]) -> Iterator[Offload]:
    """The verdicts along sizes that each ran as a workload, which no other series holds."""
    offloads = (it for engine in engines for trial in engine.trials for it in trial.offloads)
    return (it for it in offloads if isinstance(it, Offload) and it.series.first.workload)


def sizes_told(engines: list[Engine]) -> set[tuple[str, str]]:
    """The workloads Nx1 that the engines ran, each with its task, but for a task's largest."""
    rows = [row for it in engines for row in it.rows if row.workload and row.message_bytes]
    by_task = grouped(rows, lambda row: row.task)
    largest = {task: max(row.size for row in its) for task, its in by_task.items()}
    return {(row.task, row.workload) for row in rows if row.size < largest[row.task]}
