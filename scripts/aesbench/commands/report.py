"""Writes one page that says what to use and whether offloading pays, from any result files."""

import argparse
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import jinja2

from .. import answers, charts, choice_text, machines, output, report_tables, workload_tables
from ..answers import Answer
from ..baselines import Baselines, refuse_failed_baseline
from ..challenges import Challenges
from ..choice import choices
from ..engines import across_workloads, engines_in
from ..errors import OK
from ..failures import Failures
from ..offload import BurstOffload, Offload
from ..ranking import rankable
from ..reading import read_all
from ..series import Files, by_burst, by_keys, by_size, group, of_workloads
from ..tables import Table, without_empty


class Contents(NamedTuple):
    opening: list[Answer]
    tables: list[Table]
    more_charts: Callable[[], Iterator[charts.Chart]]  # made only for a page that can show them


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--output", required=True, type=Path, help="FILE.html or .md")
    parser.add_argument(
        "--baseline",
        help="BACKEND, BACKEND:KERNEL, a series' label, published:rixen, or a result file from "
        "the board (default: each machine's own CPU, as measured or else as published)",
    )


def _template(name: str) -> str:
    return resources.files("aesbench").joinpath(f"templates/{name}").read_text(encoding="utf-8")


def _html(
    opening: list[Answer], tables: list[Table], more: Iterator[charts.Chart]
) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template), autoescape=True, trim_blocks=True
    )
    page = environment.get_template("report.html")
    yield from page.generate(answers=opening, tables=tables, charts=more)


def _markdown(opening: list[Answer], tables: list[Table]) -> Iterator[str]:
    yield "# aesbench report\n"
    for answer in opening:
        yield f"\n**{output.markdown_text(answer.title)}**\n\n"
        items = *answer.picks, *answer.paragraphs
        yield from (f"- {output.markdown_text(text)}\n" for text in items)
        yield from (f"\n{output.markdown_text(text)}\n" for text in answer.small_print)
    for table in tables:
        yield f"\n## {table.title}\n\n{output.markdown_text(table.about)}\n\n"
        yield from output.markdown_table(table.header, table.rows)


def _plain(opening: list[Answer]) -> Iterator[str]:
    """A terminal shows the end of what is printed, so the answers that say what to do come last."""
    for at, answer in enumerate(sorted(opening, key=lambda answer: bool(answer.picks))):
        yield "\n" * (at > 0) + output.wrapped(answer.title)
        yield from (output.wrapped(text, first="- ", later="  ") for text in answer.paragraphs)
        yield from map(output.wrapped, answer.small_print)
        yield from (output.wrapped(text, first="- ", later="  ") for text in answer.picks)


def _of_machines(files: Files, profiles: list[machines.Machine]) -> Contents:
    caveats = report_tables.caveat_table(row for rows in files.values() for row in rows)
    opening = [*answers.of_failures(Failures(files)), machines.answer(profiles)]
    return Contents(opening, without_empty([machines.table(profiles), caveats]), lambda: iter(()))


def _of_sweeps(files: Files, baseline: str | None) -> Contents:
    sized, workloads = group(files, by_size), group(files, of_workloads(files, by_burst))
    failures = Failures(files)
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
    opening = [
        *answers.of_failures(failures),
        *answers.of_engines(engines),
        *answers.of(
            ranked_sized,
            ranked_workloads,
            offloads,
            by_bursts,
            cipher_choices,
            unsupported,
            engines,
        ),
    ]
    accelerators = [it.series for it in offloads] + [it.series for it in by_bursts]
    tables = without_empty(
        [
            choice_text.table(cipher_choices),
            report_tables.offload_table([*offloads, *across_workloads(engines)]),
            workload_tables.offload_table(by_bursts),
            report_tables.fastest_table(ranked_sized, baselines),
            workload_tables.fastest_table(ranked_workloads),
            workload_tables.figures_table(workloads),
            report_tables.time_table(accelerators),
            report_tables.caveat_table(row for rows in files.values() for row in rows),
            report_tables.series_table(sized),
        ]
    )

    def more_charts() -> Iterator[charts.Chart]:
        keyed = group(files, of_workloads(files, by_keys))
        return charts.details(sized, workloads, keyed, accelerators)

    return Contents(opening, tables, more_charts)


def run(options: argparse.Namespace) -> int:
    suffix = output.checked_suffix(options.output, ("html", "htm", "md", "markdown"))
    files = read_all(options.files)
    profiles = machines.machines_in(files) if options.baseline is None else []
    opening, tables, more_charts = (
        _of_machines(files, profiles) if profiles else _of_sweeps(files, options.baseline)
    )
    if suffix.startswith("h"):
        page = _html(opening, tables, more_charts())
    else:
        page = _markdown(opening, tables)
    output.replace_file(options.output, (text.encode(errors="replace") for text in page))
    output.show(_plain(opening))
    return OK
