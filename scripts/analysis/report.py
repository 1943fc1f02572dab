"""Writes one page that says whether offloading pays, from any number of result files."""

import argparse
from importlib import resources
from pathlib import Path

import jinja2

from . import output, report_tables
from .baselines import Baselines
from .errors import OK
from .offload import Offload
from .reading import read_all
from .report_tables import Table
from .series import Series, group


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


def _html(tables: list[Table], every: list[Series]) -> str:
    chart = [
        {
            "label": series.label,
            "work": series.first.work,
            "points": [(row.bytes, row.rate, *row.interval, row.timing) for row in series.rows],
        }
        for series in every
    ]
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template), autoescape=True, trim_blocks=True
    )
    return str(environment.get_template("report.html").render(tables=tables, chart=chart))


def _markdown(tables: list[Table]) -> str:
    sections = [
        f"## {table.title}\n\n{output.markdown_text(table.about)}\n\n"
        + output.table("markdown", table.header, [list(map(str, row)) for row in table.rows])
        for table in tables
    ]
    return "\n".join(["# aesbench report\n", *sections])


def run(options: argparse.Namespace) -> int:
    suffix = output.checked_suffix(options.output, ("html", "htm", "md", "markdown"))
    files = read_all(options.files)
    every = group(files)
    ranked = [series for series in every if series.first.timing != "emulated"]
    baselines = Baselines(ranked, options.baseline)
    offloads = [Offload.of(series, baselines) for series in ranked if not series.on_cpu]
    tables = [
        report_tables.offload_table(offloads),
        report_tables.fastest_table(ranked, baselines),
        report_tables.time_table(offloads),
        report_tables.caveat_table([row for rows in files.values() for row in rows]),
        report_tables.series_table(every),
    ]
    tables = [table for table in tables if table.rows]
    page = _html(tables, every) if suffix.startswith("h") else _markdown(tables)
    output.replace_file(options.output, page.encode(errors="replace"))
    return OK
