"""Writes one page that says whether offloading pays, from any number of result files."""

import argparse
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

import jinja2

from . import output, report_tables, workload_tables
from .baselines import Baselines
from .errors import OK
from .offload import BurstOffload, Offload
from .reading import read_all
from .series import Series, by_burst, by_size, group, of_workloads
from .tables import Table, without_empty


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--output", required=True, type=Path, help="FILE.html or .md")
    parser.add_argument(
        "--baseline",
        help="BACKEND, BACKEND:KERNEL, a series' label, or published:rixen "
        "(default: each machine's own fastest CPU series)",
    )


def _template(name: str) -> str:
    return resources.files(__package__).joinpath(f"templates/{name}").read_text(encoding="utf-8")


def _chart_data(series: Series, along: str) -> dict[str, object]:
    return {
        "label": series.label,
        "work": series.first.work,
        "panel": series.panel,
        "along": along,
        "points": [
            (position, *row.rates, row.timing)
            for position, row in zip(series.positions, series.rows, strict=True)
        ],
    }


def _chart(sized: list[Series], workloads: list[Series]) -> Iterator[dict[str, object]]:
    yield from (_chart_data(series, "size") for series in sized)
    # A single burst draws no line, and its figures are in the tables.
    swept = {series.panel for series in workloads if len(series.rows) > 1}
    yield from (_chart_data(series, "burst") for series in workloads if series.panel in swept)


def _html(
    answers: list[Table], details: list[Table], chart: Iterator[dict[str, object]]
) -> Iterator[str]:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template), autoescape=True, trim_blocks=True
    )
    page = environment.get_template("report.html")
    yield from page.generate(answers=answers, details=details, chart=chart)


def _markdown(tables: list[Table]) -> Iterator[str]:
    yield "# aesbench report\n"
    for table in tables:
        yield f"\n## {table.title}\n\n{output.markdown_text(table.about)}\n\n"
        yield from output.markdown_table(table.header, table.rows)


def _rankable(every: list[Series]) -> list[Series]:
    return [series for series in every if "emulated" not in series.timing]


def run(options: argparse.Namespace) -> int:
    suffix = output.checked_suffix(options.output, ("html", "htm", "md", "markdown"))
    files = read_all(options.files)
    sized, workloads = group(files, by_size), group(files, of_workloads(files, by_burst))
    ranked_sized, ranked_workloads = _rankable(sized), _rankable(workloads)
    baselines = Baselines(ranked_sized, ranked_workloads, options.baseline)
    offloads = [Offload.of(series, baselines) for series in ranked_sized if not series.on_cpu]
    answers = without_empty(
        [
            report_tables.offload_table(offloads),
            workload_tables.offload_table(
                BurstOffload.of(it, baselines) for it in ranked_workloads if not it.on_cpu
            ),
            report_tables.fastest_table(ranked_sized, baselines),
            workload_tables.fastest_table(ranked_workloads),
        ]
    )
    details = without_empty(
        [
            workload_tables.figures_table(workloads),
            report_tables.time_table(offloads),
            report_tables.caveat_table(row for rows in files.values() for row in rows),
            report_tables.series_table(sized),
        ]
    )
    if suffix.startswith("h"):
        page = _html(answers, details, _chart(sized, workloads))
    else:
        page = _markdown(answers + details)
    output.replace_file(options.output, (text.encode(errors="replace") for text in page))
    return OK
