"""What more threads give: the rate for each core, beside that of the fewest."""

from ..findings.failures import Failures
from ..findings.ranking import Podium, contest_of, rankable, timing_and_doubts, timing_of
from ..grouping import grouped
from ..results.rows import Row
from ..results.series import Files, Series, by_threads, group, host_name, ok_rows
from ..text import rate_text, units
from . import charts, headlines, tables
from .answers import MOST_ANSWERS, MOST_OF_A_KIND, Answer
from .headlines import Headline, KeyFigure
from .tables import Figure, Table


def series_in(files: Files, failures: Failures) -> list[Series]:
    """Those that ran on more than one number of threads."""
    if len({row.threads for row in ok_rows(files)}) < 2:
        return []
    return [it for it in rankable(group(files, by_threads), failures) if len(it.rows) > 1]


def _cores(row: Row) -> int:
    """Threads beyond the machine's CPUs have no core of their own."""
    return row.cpus_at_work or row.threads


def _each(row: Row) -> str:
    return "core" if row.on_one_core else "thread"


def _on(row: Row) -> str:
    cores = units.counted(_cores(row), _each(row))
    return cores if _cores(row) == row.threads else f"{cores} ({row.threads} threads)"


def _rate_of_each(row: Row) -> Figure:
    digits = units.digits_within(*row.interval)
    return Figure(rate_text.exactly(row.rate / _cores(row), row, digits), row.rate / _cores(row))


def _efficiency(series: Series, row: Row) -> float:
    return (row.rate / _cores(row)) / (series.first.rate / _cores(series.first))


def _sentence(series: Series) -> str:
    first, last, peak = series.first, series.rows[-1], series.peak
    earlier = f" It peaks on {_on(peak)}, at {rate_text.of(peak)}." * (
        first is not peak is not last
    )
    return (
        f"{series.label} goes from {rate_text.of(first)} on {_on(first)} to {rate_text.of(last)} "
        f"on {_on(last)} ({timing_and_doubts(series.ends)}). That is {_rate_of_each(last)} for "
        f"each {_each(last)}, or {units.percent(_efficiency(series, last))} of perfect "
        f"scaling.{earlier}"
    )


def _headline(members: list[Series]) -> Headline:
    usable = headlines.deployable(members)
    best = max(usable, key=lambda series: series.peak.rate)
    row = best.peak
    podium = Podium(
        {it.label: its.rates for it in usable for its in it.rows if its.threads == row.threads}
    )
    work, leaders = headlines.work_of(row), podium.leaders()
    if len(leaders) > 1:
        line = f"For {work} on {_on(row)}, {units.listed(sorted(leaders))} are too close to call"
    elif len(podium.entrants) > 1:
        line = f"For {work} on {_on(row)}, use {best.label}"
    else:
        line = f"{best.label} runs {work} at {rate_text.of(row)} on {_on(row)}"
    place = row.place(bool(row.workload))
    figures = [
        KeyFigure(rate_text.of(row), f"on {_on(row)} at {place} ({timing_and_doubts([row])})"),
        KeyFigure(str(_rate_of_each(row)), f"for each {_each(row)}"),
        KeyFigure(units.percent(_efficiency(best, row)), "of perfect scaling"),
    ]
    return Headline(line, figures, headlines.about_our_own(members, best))


def _answer(every: list[Series], says_machine: bool) -> Answer:
    """For one machine and piece of work, at the size, burst and keys where the rate peaks."""
    panel = max(every, key=lambda series: series.peak.rate).panel
    members = sorted((it for it in every if it.panel == panel), key=lambda it: -it.peak.rate)
    machine = f", on {host_name(contest_of(members[0].first).machine)}" * says_machine
    small_print = "A hardware thread counts as a core, though two of them may share one."
    return Answer(
        f"Scaling of {panel}{machine}",
        list(map(_sentence, members[:MOST_OF_A_KIND])),
        [small_print] * any(series.on_cpu for series in members),
        charts.of_scaling(members),
        headline=_headline(members),
    )


def answers(every: list[Series]) -> list[Answer]:
    topics = grouped(
        every, lambda it: (contest_of(it.first)._replace(threads=0), it.first.workload)
    )
    says_machine = len({contest.machine for contest, _ in topics}) > 1
    return [_answer(its, says_machine) for its in list(topics.values())[:MOST_ANSWERS]]


def table(every: list[Series]) -> Table:
    return Table(
        "Scaling",
        "Under perfect scaling, each core keeps the rate that it has on the fewest threads.",
        (
            "Series",
            "Cipher",
            "Case",
            "Threads",
            "Timing",
            "Rate",
            "For each core",
            "Of perfect scaling",
        ),
        (
            (
                series.label,
                row.job,
                Figure(row.load_text, row.burst if row.workload else row.bytes),
                tables.count(row.threads),
                timing_of(row),
                tables.rate(row),
                _rate_of_each(row),
                tables.percent(_efficiency(series, row)),
            )
            for series in every
            for row in series.rows
        ),
    )
