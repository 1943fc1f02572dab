"""Draws throughput or latency against size, or against a setting."""

import argparse
import dataclasses
from pathlib import Path

from . import figure, published, units
from .errors import OK, CommandError
from .figure import Axis, Curve, Point
from .options import unknown
from .output import checked_suffix
from .reading import read_all
from .rows import Row, pairs
from .series import group


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--output", required=True, type=Path, help="FILE.png, .svg or .pdf")
    parser.add_argument(
        "--y", type=str.lower, choices=("throughput", "latency"), default="throughput"
    )
    parser.add_argument(
        "--x", type=str.lower, default="size", help="size, threads, or a setting such as qpu.qpus"
    )
    parser.add_argument("--kernel-time", action="store_true", help="leave out the copies")
    parser.add_argument(
        "--published",
        type=str.lower,
        action="append",
        default=[],
        metavar="PAPERS",
        help="overlay rixen, wang-chu, pilkington, zynq or all",
    )


def _point(row: Row, x: float, options: argparse.Namespace) -> Point | None:
    rate = row.kernel_bytes_per_second if options.kernel_time else row.rate
    if not rate:
        return None
    band = row.interval if row.ci_low and not options.kernel_time else None
    if options.y == "throughput":
        return Point(x, rate, row.timing, band)
    work = row.bytes * row.threads
    return Point(x, work / rate, row.timing, band and (work / band[1], work / band[0]))


def _against_size(files: dict[str, list[Row]], options: argparse.Namespace) -> list[Curve]:
    return [
        Curve(
            series.first.work,
            series.label,
            [point for row in series.rows if (point := _point(row, row.bytes, options))],
        )
        for series in group(files)
    ]


def _knobs(row: Row) -> dict[str, str]:
    return {**pairs(row.settings), "threads": str(row.threads)}


def _against_setting(
    files: dict[str, list[Row]], options: argparse.Namespace
) -> tuple[list[Curve], Axis]:
    rows = [row for rows in files.values() for row in rows if row.status == "ok"]
    known = {name for row in rows for name in _knobs(row)}
    matches = [name for name in known if options.x in (name, name.partition(".")[2])]
    if len(matches) != 1:
        raise unknown("x axis", options.x, ["size", *known])
    (name,) = matches
    rows = [row for row in rows if name in _knobs(row)]
    values = list(dict.fromkeys(_knobs(row)[name] for row in rows))
    try:
        places, axis = {value: float(value) for value in values}, Axis(name)
    except ValueError:
        places, axis = {value: at for at, value in enumerate(values)}, Axis(name, categories=values)

    curves: dict[tuple[str, ...], Curve] = {}
    for row in rows:
        others = ";".join(
            f"{key}={value}" for key, value in pairs(row.settings).items() if key != name
        )
        rest = dataclasses.replace(
            row, settings=others, threads=1 if name == "threads" else row.threads
        )
        label = f"{rest.name} at {units.exact_size(row.bytes)}"
        key = (row.work, label, "" if row.modelled else row.host)
        if point := _point(row, places[_knobs(row)[name]], options):
            curves.setdefault(key, Curve(row.work, label)).points.append(point)
    return list(curves.values()), axis


def _overlays(works: set[str], options: argparse.Namespace) -> list[Curve]:
    known = {series.paper for series in published.all_series()}
    names = [name.strip() for names in options.published for name in names.split(",")]
    for name in names:
        if name not in (*known, "all"):
            raise unknown("paper", name, [*known, "all"])
    papers = known if "all" in names else set(names)
    return [
        Curve(
            series.work,
            series.label,
            [
                Point(size, rate if options.y == "throughput" else size / rate, "published")
                for size, rate in series.rates.items()
            ],
        )
        for series in published.all_series()
        if series.paper in papers
        and series.work in works
        and (series.scope == "kernel") == options.kernel_time
    ]


def run(options: argparse.Namespace) -> int:
    checked_suffix(options.output, figure.FORMATS)
    files = read_all(options.files)
    if options.x == "size":
        curves, x_axis = _against_size(files, options), figure.SIZE
    elif options.published:
        raise CommandError("--published needs size on the x axis; `reproduce` draws the others")
    else:
        curves, x_axis = _against_setting(files, options)
    curves = [curve for curve in curves if curve.points]
    if not curves:
        raise CommandError("no row has the figure to plot; only `ok` rows have any")
    curves += _overlays({curve.panel for curve in curves}, options)
    scope = "kernel" if options.kernel_time else "end to end"
    text = units.rate if options.y == "throughput" else units.duration
    figure.draw(curves, x_axis, Axis(f"{options.y.capitalize()}, {scope}", text), options.output)
    return OK
