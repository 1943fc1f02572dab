"""What the report says of offered loads: the latency under each, and who could not keep up."""

from collections.abc import Iterator

from ..findings.ranking import contest_of, timing_and_doubts, timing_of
from ..grouping import grouped
from ..results.rows import Row, pairs
from ..results.series import Series, host_name
from ..text import rate_text, units
from . import charts, headlines, tables
from .answers import MOST_ANSWERS, MOST_OF_A_KIND, Answer
from .headlines import Headline, KeyFigure
from .tables import Cells, Figure, Table

ABOUT_LATENCY = (
    "A latency is that of one message, from its arrival to its completion, so it includes its wait "
    "in the queue. 99 in 100 are done within the p99, and half within the p50."
)
_ABOUT_NOISE = (
    "Latencies have no confidence interval, so run it again before you trust a small gap."
)

_WIDEST_TIE = 1.1  # between two measured p99s

Entry = tuple[Series, Row]


def _offered(row: Row) -> str:
    return rate_text.load(row.offered_rate, row)


def _time(seconds: float | None, row: Row) -> str:
    return units.duration(seconds, 3 if row.modelled else 2)


def _tail(entry: Entry) -> float:
    return entry[1].latency_p99_seconds or 0


def _at_the_highest_load(members: list[Series]) -> list[Entry]:
    """Of the loads that any of them carried. The lowest p99 comes first."""
    carried = [(it, row) for it in members for row in it.rows if row.latency_p99_seconds]
    highest = max((row.offered_rate for _, row in carried), default=0)
    # Passes of other lengths give the same load in slightly other figures.
    return sorted((it for it in carried if it[1].offered_rate > 0.999 * highest), key=_tail)


def _standing(entries: list[Entry]) -> str:
    (series, row), *others = entries
    has = "has the lowest p99, at" if others else "has a p99 of"
    text = (
        f"At {_offered(row)}, the highest load that was carried, {series.label} {has} "
        f"{_time(row.latency_p99_seconds, row)}, and a p50 of "
        f"{_time(row.latency_p50_seconds, row)} ({timing_and_doubts([row])})."
    )
    behind = [f"{it.label} has {_time(its.latency_p99_seconds, its)}" for it, its in others[:2]]
    return f"{text} {units.listed(behind)}." if behind else text


def _overloaded(members: list[Series]) -> Iterator[str]:
    """By the least load that each could not carry."""
    firsts = ((it, next((row for row in it.rows if row.fell_behind), None)) for it in members)
    in_order = sorted(((it, row) for it, row in firsts if row), key=lambda it: it[1].offered_rate)
    for load, entries in grouped(in_order, lambda entry: _offered(entry[1])).items():
        names = units.listed([series.label for series, _ in entries], MOST_OF_A_KIND)
        doubts = ", ".join(sorted({it for _, row in entries for it in row.disturbances}))
        yield f"{names} could not keep up with {load}{f' (unsure: {doubts})' * bool(doubts)}."


def _headline(members: list[Series]) -> Headline:
    usable = headlines.deployable(members)
    first = min((series.first for series in usable), key=lambda row: row.offered_rate)
    work = headlines.work_of(first)
    if not (entries := _at_the_highest_load(usable)):
        if all(row.fell_behind for series in usable for row in series.rows):
            return Headline(f"No library kept up with {_offered(first)} of {work}")
        return Headline(f"The run of {work} was too short to give a p99")
    series, row = entries[0]
    advice = f"use {series.label}" if len(usable) > 1 else f"{series.label} keeps up"
    widest = _tail(entries[0]) * (1 if row.modelled else _WIDEST_TIE)
    if len(tied := [it[0].label for it in entries if _tail(it) <= widest]) > 1:
        advice = f"{units.listed(tied)} are too close to call"
    figures = [
        KeyFigure(
            _time(row.latency_p99_seconds, row), f"latency at p99 ({timing_and_doubts([row])})"
        ),
        KeyFigure(_time(row.latency_p50_seconds, row), "latency at p50"),
    ]
    if (busy := row.counter("busy_share")) is not None:
        figures.append(KeyFigure(units.percent(busy), "of its time is spent at work"))
    passed_over = "aesbench's own code cannot be deployed, so native is not recommended."
    line = f"For {_offered(row)} of {work}, {advice}"
    return Headline(line, figures, passed_over * (len(usable) < len(members)))


def _answer(members: list[Series], says_machine: bool) -> Answer:
    row = members[0].first
    machine = f", on {host_name(contest_of(row).machine)}" * says_machine
    entries = _at_the_highest_load(members)
    paragraphs = [_standing(entries)] if entries else []
    return Answer(
        f"Latency under load, in {members[0].panel}{machine}",
        [*paragraphs, *list(_overloaded(members))[:MOST_OF_A_KIND]],
        [ABOUT_LATENCY if row.modelled else f"{ABOUT_LATENCY} {_ABOUT_NOISE}"],
        charts.of_offered_loads(members) if entries else None,
        headline=_headline(members),
    )


def answers(ranked: list[Series]) -> list[Answer]:
    """Series meet only on the same messages, threads and arrivals."""

    def topic(series: Series) -> tuple[object, ...]:
        return series.panel, contest_of(series.first), pairs(series.first.settings).get("arrivals")

    says_machine = len({contest_of(series.first).machine for series in ranked}) > 1
    topics = list(grouped(ranked, topic).values())
    return [_answer(members, says_machine) for members in topics[:MOST_ANSWERS]]


def latency_cell(row: Row, seconds: float | None) -> Figure:
    return Figure("saturated" if row.fell_behind else _time(seconds, row), seconds)


def _cells(series: Series, row: Row) -> Cells:
    mean_burst = row.counter("mean_burst")
    latencies = row.latency_p50_seconds, row.latency_p99_seconds, row.latency_p999_seconds
    return (
        series.label,
        row.job,
        row.mix,
        tables.count(row.keys),
        Figure(_offered(row), row.offered_rate),
        *(latency_cell(row, seconds) for seconds in latencies),
        Figure(units.significant(mean_burst, 2) if mean_burst else units.UNKNOWN, mean_burst),
        tables.percent(row.counter("busy_share")),
        timing_of(row),
    )


def table(every: list[Series]) -> Table:
    return Table(
        "Under load",
        "The latency is that of one message, including its wait. The burst in a series' name is "
        "the most that one call may take. A case that could not keep up is saturated, and has no "
        "latency.",
        (
            *("Series", "Cipher", "Workload", "Keys", "Offered"),
            *("p50", "p99", "p99.9", "Mean burst", "Busy", "Timing"),
        ),
        (_cells(series, row) for series in every for row in series.rows),
    )
