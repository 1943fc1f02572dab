"""Which size of sector a disk should have."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..findings.choice import DRIFT
from ..findings.ranking import contest_of, timing_and_doubts
from ..grouping import grouped
from ..results.ratio import Ratio
from ..results.rows import Row, pairs
from ..results.series import Series, host_name
from ..text import rate_text, units
from . import charts
from .answers import MOST_OF_A_KIND, Answer
from .headlines import Headline, KeyFigure

_PRESETS = {"dm-crypt": 512, "dm-crypt-4k": 4096}
_USUAL_UNIT = "4096"


def _sector_of(row: Row) -> int | None:
    """Of a disk's preset, or of a plain size that holds whole sectors."""
    if not row.is_for_disks or row.workload:
        return _PRESETS.get(row.workload) if row.is_for_disks else None
    unit = pairs(row.settings).get("message.xts_unit", _USUAL_UNIT)
    return int(unit) if re.fullmatch(r"\d{1,9}", unit) and row.bytes >= int(unit) else None


def _kernel_of(row: Row) -> str:
    return re.sub(r" xts_unit=\S+", "", row.name)


class Race(NamedTuple):
    """In one direction: the fastest row with the fastest size, and with the next."""

    best: Row
    other: Row

    @property
    def lead(self) -> Ratio:
        return Ratio.of(self.best.rates, self.other.rates)

    @property
    def is_clear(self) -> bool:
        """The sizes are timed one after another, as ciphers are."""
        return self.lead.low > (1 if self.best.modelled else DRIFT)


def _fastest(rows: Iterable[Row]) -> Row:
    return max(rows, key=lambda row: row.rate)


def _size(row: Row) -> str:
    return units.exact_size(_sector_of(row) or 0)


def _rate(row: Row) -> str:
    return rate_text.of_data(row.rate, units.digits_within(*row.interval))


def _entrants(rows: list[Row]) -> list[Row]:
    """The peak of each kernel that ran several sizes, at each of them."""
    peaks: list[Row] = []
    for its in grouped(
        rows, lambda row: (_kernel_of(row), row.work, row.keys, bool(row.workload))
    ).values():
        if len(by_size := grouped(its, _sector_of)) > 1:
            peaks += map(_fastest, by_size.values())
    return [row for row in peaks if row.can_be_deployed] or peaks


def _like_the_fastest(rows: list[Row]) -> list[Row]:
    """One cipher, on the fewest threads, under one number of keys."""
    fewest = min(row.threads for row in rows)
    best = _fastest(row for row in rows if row.threads == fewest)
    return [
        row
        for row in rows
        if (row.cipher, row.threads, row.keys, bool(row.workload))
        == (best.cipher, fewest, best.keys, bool(best.workload))
    ]


def _race(rows: list[Row]) -> Race:
    best = _fastest(rows)
    return Race(best, _fastest(row for row in rows if _sector_of(row) != _sector_of(best)))


def _in_words(race: Race, first: Race, says_size: bool) -> str:
    """After the first, it names only what differs."""
    best, other = race
    is_alike = race is not first and best.name == first.best.name and best.load == first.best.load
    subject = "" if is_alike else f"with {_size(best)}, " * says_size + f"{_kernel_of(best)} "
    kernel = "" if _kernel_of(other) == _kernel_of(best) else f" on {_kernel_of(other)}"
    return (
        f"{subject}{best.direction}s at {_rate(best)} ({race.lead.times} the rate with "
        f"{_size(other)}{kernel})"
    )


def _answer(rows: list[Row], machine: str) -> Answer:
    races = [_race(its) for its in grouped(rows, lambda row: row.direction).values()]
    best, other = races[0]
    is_clear = all(race.is_clear and _size(race.best) == _size(best) for race in races)
    reasons = " and ".join(_in_words(race, races[0], not is_clear) for race in races)
    if is_clear:
        advice = f"use sectors of {_size(best)}"
    else:
        advice = f"sectors of {_size(best)} have no clear lead over {_size(other)}"
    line = f"For {best.cipher}{machine}, {advice}"
    timing = timing_and_doubts(row for race in races for row in race)
    figures = [
        KeyFigure(_rate(best), f"to {best.direction} them with {_kernel_of(best)} ({timing})"),
        KeyFigure(races[0].lead.times, f"the rate with sectors of {_size(other)}"),
    ]
    shown = sorted(
        (row for row in rows if row.direction == best.direction), key=lambda it: -it.rate
    )
    bars = [
        charts.Bar(
            label=f"{_kernel_of(row)}, {_size(row)}",
            series=_size(row),
            text=_rate(row),
            timing=row.timing,
            parts=[row.rate],
        )
        for row in shown
    ]
    return Answer(
        f"Which size of sector{machine}?",
        [],
        chart={"title": f"Peak rate of {best.work}, by size of sector", "bars": bars},
        picks=[f"{line}: {reasons}, as {timing}."],
        # For an accelerator, whether it pays at all comes first.
        headline=Headline(line, figures) if best.on_cpu else None,
    )


def answers(ranked: list[Series]) -> list[Answer]:
    """One for each machine."""
    rows = (row for it in ranked for row in it.rows if _sector_of(row) and not row.rekeys)
    by_machine = grouped(rows, lambda row: contest_of(row).machine)
    met = {machine: found for machine, its in by_machine.items() if (found := _entrants(its))}
    return [
        _answer(_like_the_fastest(its), f" on {host_name(machine)}" * (len(met) > 1))
        for machine, its in list(met.items())[:MOST_OF_A_KIND]
    ]
