"""Runs of the same cases, in the order of their labels or dates, and where a rate stepped."""

import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import lru_cache

from ..errors import CommandError
from ..results.ratio import Ratio
from ..results.rows import Row
from ..results.series import Files, Series, Spot, case_panel, group, ok_rows, only

AXES = ("label", "date")
LEAST_STEP = 1.05  # of a measured rate: a machine drifts that much between runs

_FEWEST_DAYS = 3  # that make a history of runs without labels
_LEVEL_RUNS = 5  # whose median is the level that a step leaves
_SCATTERS = 3  # that a step must pass, in a line of at least _LEVEL_RUNS runs


@lru_cache(maxsize=4096)
def moment_of(date: str) -> datetime | None:
    """In UTC. None unless it is written as in ISO 8601."""
    try:
        moment = datetime.fromisoformat(date.upper().replace("Z", "+00:00"))
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        return None


def _seconds_of(row: Row) -> float:
    if (moment := moment_of(row.date)) is None:
        raise CommandError(
            f"a trend over dates needs each row's `date` in a form like 2025-01-31T12:00:00Z; "
            f"{row.title} has '{row.date[:40]}'"
        )
    return moment.timestamp()


def _case_on_its_machine(row: Row) -> Hashable:
    return row.case, row.device, "" if row.modelled else row.host


def _labels_in_order(rows: Iterable[Row]) -> list[str]:
    """By when each first ran. If any has no date, they keep the order of the files."""
    moments: dict[str, list[datetime]] = {}
    for row in rows:
        moments.setdefault(row.label, []).extend(filter(None, [moment_of(row.date)]))
    if not all(moments.values()):
        return list(moments)
    return sorted(moments, key=lambda label: min(moments[label]))


def _case_that_repeats_a_label(files: Files) -> Row | None:
    seen: dict[Hashable, Row] = {}
    runs = (((_case_on_its_machine(row), row.label), row) for row in ok_rows(files))
    return next((row for run, row in runs if seen.setdefault(run, row) != row), None)


def axis_of(files: Files) -> str | None:
    """What tells the runs apart, if the files hold a history."""
    labels = {row.label for row in ok_rows(files)}
    if len(labels) < 2 and len(files) < _FEWEST_DAYS:
        return None
    labels_of, days_of = defaultdict(set), defaultdict(set)
    for row in ok_rows(files):
        labels_of[_case_on_its_machine(row)].add(row.label)
        days_of[_case_on_its_machine(row)].add(row.date[:10])
    if any(len(its) > 1 for its in labels_of.values()) and not _case_that_repeats_a_label(files):
        return "label"
    all_dated = all(moment_of(row.date) for row in ok_rows(files))
    spans_days = any(len(its) >= _FEWEST_DAYS for its in days_of.values())
    return "date" if all_dated and spans_days else None


class Timeline:
    """Gives each row its place: its label's number, or its date in seconds."""

    def __init__(self, files: Files, axis: str) -> None:
        self.axis = axis
        self._files = files
        labels = _labels_in_order(ok_rows(files)) if axis == "label" else []
        self._places = {label: at for at, label in enumerate(labels)}
        self.names = [label or "no label" for label in labels]
        if labels == [""]:
            raise CommandError("no row has a label; give each sweep a --label, or go by date")
        if labels and (row := _case_that_repeats_a_label(files)):
            raise CommandError(
                f"two runs of {row.title} have the label '{row.label}'; give each run its own, or "
                "go by date"
            )

    def place(self, row: Row) -> float:
        return self._places[row.label] if self.axis == "label" else _seconds_of(row)

    def name(self, row: Row) -> str:
        """Of the row's run."""
        if self.axis == "label":
            return row.label or "the run without a label"
        return f"{moment_of(row.date):%Y-%m-%d %H:%M} UTC"

    def spot(self, row: Row) -> Spot:
        """A line goes on through new builds of a user's file, but never to another machine."""
        place = self.place(row)
        return Spot(case_panel(row), row.name, place, row.device, row.messages, joins_builds=True)

    def lines(self) -> list[Series]:
        return group(only(self._files, lambda row: not row.is_paced), self.spot)

    def latest(self) -> Files:
        """Each case's last run, whether it worked or not."""

        def place(row: Row) -> float:
            if self.axis == "label":
                return self._places.get(row.label, math.inf)
            return moment.timestamp() if (moment := moment_of(row.date)) else math.inf

        # A case that did not run may name no device.
        rows = sorted(itertools.chain(*self._files.values()), key=place)
        last = {(row.case, "" if row.modelled else row.host): place(row) for row in rows}
        return only(
            self._files, lambda row: place(row) == last[row.case, "" if row.modelled else row.host]
        )


@dataclass(frozen=True)
class Step:
    before: Row  # the run that stands for the old level
    after: Row  # the first run at the new one
    position: float
    is_confirmed: bool  # by a later run, or because a model is exact

    @property
    def ratio(self) -> Ratio:
        return Ratio.of(self.after.rates, self.before.rates)

    @property
    def change(self) -> str:
        return f"{100 * (self.ratio.value - 1):+.{0 if self.size > 0.01 else 2}f}%"

    @property
    def size(self) -> float:
        return abs(math.log(self.ratio.value))


def _margin(rows: list[Row]) -> float:
    """The ratio that a step must pass. Runs scatter more than the interval of any one shows."""
    if rows[0].modelled:
        is_exact = len({row.timing for row in rows}) == 1
        return 1 + 2 * max(row.rounding for row in rows) + (1e-5 if is_exact else 0.02)
    if len(rows) < _LEVEL_RUNS:
        return LEAST_STEP
    jumps = (abs(math.log(new.rate / old.rate)) for old, new in itertools.pairwise(rows))
    return max(LEAST_STEP, math.exp(_SCATTERS * statistics.median_low(jumps)))


def steps_in(series: Series) -> list[Step]:
    """A measured run that leaves the level is a step only if the next run stays away too."""
    runs = [
        (position, row)
        for position, row in zip(series.positions, series.rows, strict=True)
        if not row.disturbances and not row.is_paced and row.timing != "emulated"
    ]
    if not runs:
        return []
    rows = [row for _, row in runs]
    margin = _margin(rows)
    steps, level = [], rows[:1]
    for at, (position, row) in enumerate(runs[1:], 1):
        recent = sorted(level[-_LEVEL_RUNS:], key=lambda it: it.rate)
        before = recent[len(recent) // 2]
        witnesses = [row] if row.modelled else rows[at : at + 2]
        ratios = [Ratio.of(it.rates, before.rates) for it in witnesses]
        if all(it.low > margin for it in ratios) or all(it.high < 1 / margin for it in ratios):
            steps.append(Step(before, row, position, row.modelled or len(witnesses) > 1))
            level = []
        level.append(row)
    return steps
