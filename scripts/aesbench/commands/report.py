"""Writes one page that says what to use and whether offloading pays, from any result files."""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

from ..errors import OK, CommandError
from ..findings import capacity, history
from ..findings.baselines import Baselines, refuse_failed_baseline
from ..findings.challenges import Challenges
from ..findings.choice import choices
from ..findings.engines import across_workloads, engines_in
from ..findings.failures import Failures
from ..findings.offload import BurstOffload, Offload
from ..findings.ranking import rankable
from ..options import add_unit
from ..report import (
    answers,
    capacity_text,
    charts,
    choice_text,
    machines,
    offered,
    pages,
    provenance,
    report_tables,
    scaling,
    sectors,
    workload_tables,
)
from ..report.pages import Report
from ..report.tables import without_empty
from ..report.trends import Trends
from ..results.reading import read_all
from ..results.series import (
    Files,
    by_burst,
    by_keys,
    by_offered_load,
    by_size,
    group,
    of_workloads,
    only,
    unpaced,
)
from ..text import output, rate_text


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--output", required=True, type=Path, help="FILE.html or .md")
    parser.add_argument(
        "--baseline",
        help="BACKEND, BACKEND:KERNEL, a series' label, published:pi3, or a result file from "
        "the board (default: each machine's own CPU, as measured or else as published)",
    )
    add_unit(parser, "the unit of every rate", ("bytes", "bits", "messages"))
    parser.add_argument(
        "--trend",
        type=str.lower,
        choices=(*history.AXES, "none"),
        help="show runs of the same cases as a history (default: by label if they have several, "
        "or else by date if they span three days)",
    )


def _of_capacity(searches: list[capacity.Search]) -> Report:
    several = len(searches) > 1
    return Report(
        [capacity_text.answer(it, several) for it in searches[: answers.MOST_ANSWERS]],
        [capacity_text.table(it, several) for it in searches],
        lambda: (chart for it in searches for chart in capacity_text.load_charts(it, several)),
    )


def _of_history(timeline: history.Timeline) -> list[Report]:
    """Empty if no case has a rate from two runs. It recommends nothing, so failures bar no line."""
    lines = [series for series in rankable(timeline.lines(), Failures({})) if len(series.rows) > 1]
    trends = Trends(timeline, lines)
    return [Report([trends.answer()], [trends.table()], trends.all_charts)] if lines else []


def _of_offered_loads(files: Files, failures: Failures) -> Report:
    every = group(files, by_offered_load)
    return Report(offered.answers(rankable(every, failures)), [offered.table(every)], list)


def _of_sweeps(files: Files, failures: Failures, baseline: str | None) -> Report:
    """For the rows that ran flat out."""
    sized, workloads = group(files, by_size), group(files, of_workloads(files, by_burst))
    ranked_sized, ranked_workloads = rankable(sized, failures), rankable(workloads, failures)
    refuse_failed_baseline(baseline, [*sized, *workloads], failures)
    baselines = Baselines(ranked_sized, ranked_workloads, baseline)
    challenges = Challenges(baselines.cpu_series)
    offloads = [Offload.of(it, baselines, challenges) for it in ranked_sized if not it.on_cpu]
    by_bursts = [
        BurstOffload.of(it, baselines, challenges) for it in ranked_workloads if not it.on_cpu
    ]
    cipher_choices = [
        *choices(ranked_workloads, is_workload=True),
        *choices(ranked_sized, is_workload=False),
    ]
    unsupported = [row for rows in files.values() for row in rows if row.status == "unsupported"]
    engines = engines_in(files, failures, baselines, challenges)
    threaded = scaling.series_in(files, failures)
    of_each_job = answers.of(
        ranked_sized, ranked_workloads, offloads, by_bursts, cipher_choices, unsupported, engines
    )
    opening = [
        *answers.of_engines(engines),
        *(answer for answer in of_each_job if answer.picks),
        *sectors.answers([*ranked_workloads, *ranked_sized]),
        *scaling.answers(threaded),
        *(answer for answer in of_each_job if not answer.picks),
    ]
    accelerators = [it.series for it in offloads] + [it.series for it in by_bursts]
    tables = [
        choice_text.table(cipher_choices),
        report_tables.offload_table([*offloads, *across_workloads(engines)]),
        workload_tables.offload_table(by_bursts),
        report_tables.fastest_table(ranked_sized, baselines),
        workload_tables.fastest_table(ranked_workloads),
        scaling.table(threaded),
        workload_tables.figures_table(workloads),
        report_tables.time_table(accelerators),
        report_tables.series_table(sized),
    ]

    def more_charts() -> Iterator[charts.Chart]:
        keyed = group(files, of_workloads(files, by_keys))
        return charts.details(sized, workloads, keyed, accelerators)

    return Report(opening, tables, more_charts)


def _parts(files: Files, options: argparse.Namespace) -> Iterator[Report]:
    """From the narrowest question to the widest, since the first one opens the page."""
    failures = Failures(files)
    searches = capacity.searches_in(files, failures)
    probes = {id(row) for search in searches for row in search.rows}
    swept = only(files, lambda row: id(row) not in probes or row.status == "failed")
    axis = options.trend or history.axis_of(swept)
    if axis in history.AXES:
        timeline = history.Timeline(swept, axis)
        trends, swept = _of_history(timeline), timeline.latest()
        if options.trend and not trends:
            raise CommandError(
                f"no case has a rate from two {axis}s on one machine, so there is no trend"
            )
        # A kernel that has been mended since may be recommended again.
        failures = Failures(swept)
    else:
        trends = []

    yield Report(answers.of_failures(failures), [], list)
    yield _of_capacity(searches)
    yield from trends
    if options.baseline is None and (profiles := machines.machines_in(swept)):
        yield Report([machines.answer(profiles)], [machines.table(profiles)], list)
    else:
        yield _of_offered_loads(swept, failures)
        yield _of_sweeps(unpaced(swept), failures, options.baseline)


def _report(files: Files, options: argparse.Namespace) -> Report:
    parts = list(_parts(files, options))
    opening = [answer for part in parts for answer in part.answers]
    if not any(answer.headline for answer in opening):
        opening.append(answers.NONE)
    caveats = report_tables.caveat_table(row for rows in files.values() for row in rows)
    return Report(
        opening,
        without_empty([*(table for part in parts for table in part.tables), caveats]),
        lambda: itertools.chain.from_iterable(part.more_charts() for part in parts),
    )


def run(options: argparse.Namespace) -> int:
    suffix = output.checked_suffix(options.output, ("html", "htm", "md", "markdown"))
    files = read_all(options.files, by_date=options.trend == "date")
    write = pages.html if suffix.startswith("h") else pages.markdown
    with rate_text.chosen(options.unit):
        report = _report(files, options)
        page = write(report, provenance.of(files))
        output.replace_file(options.output, (text.encode(errors="replace") for text in page))
    output.show(pages.plain(report))
    return OK
