"""Draws a figure of the rows against size, burst, load, labels or a setting, or over two."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from .. import published
from ..errors import OK, CommandError
from ..figures import canvas, figure, heat_map, x_axes
from ..figures.curves import BARS, DEPTH, SIZE, Axis, AxisStyle, Curve, Point, Style
from ..findings import history
from ..options import FIGURE_FORMATS, add_figure_size, add_unit, add_where, number_range, unknown
from ..results.depths import Depths
from ..results.reading import read_all
from ..results.rows import Row
from ..results.series import Files, Series, distinct_rows, group, ok_rows
from ..tabulation import factors, quantities
from ..tabulation.pivot import Pivot
from ..tabulation.quantities import Quantity
from ..text import output, units

_VIEWS = ("throughput", "latency")  # the values of --y that are not just a column


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--output", required=True, type=Path, help="FILE.png, .svg or .pdf")
    add_figure_options(parser)


def add_figure_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--y",
        type=str.lower,
        help="throughput, latency, or any numeric column or counter (default: latency under an "
        "offered load, or else throughput)",
    )
    parser.add_argument(
        "--heatmap",
        "--heat-map",
        metavar="ROWS,COLUMNS",
        help="colour by --y, over two settings such as cores,warps",
    )
    add_where(parser)
    add_figure_size(parser)
    parser.add_argument(
        "--x",
        type=str.lower,
        help="size, burst, keys, depth, threads, rate, label, date, or a setting such as qpu.qpus "
        "(default: the offered rate or the size; for a workload, the burst, keys or depth that "
        "vary, or else bars)",
    )
    add_unit(parser, "the unit of throughput and of an offered load")
    parser.add_argument("--title", metavar="TEXT", help="of the figure")
    for axis in "xy":
        parser.add_argument(f"--{axis}-title", metavar="TEXT", help=f"of the {axis} axis")
        parser.add_argument(f"--{axis}-scale", type=str.lower, choices=("linear", "log"))
        parser.add_argument(
            f"--{axis}-range", type=number_range, metavar="LOW..HIGH", help="in plain units"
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


def _settle_defaults(files: Files, options: argparse.Namespace) -> None:
    """Under an offered load, the rate is the load's, and the latency is what counts."""
    paced = [row.is_paced for row in ok_rows(files)]
    if any(paced) and options.x is None and not options.heatmap:
        has_several = len({row.offered_text for row in ok_rows(files)}) > 1
        if has_several and (all(paced) or options.y in (None, "latency")):
            options.x = "rate"
    if options.y is None:
        shows_loads = options.x == "rate" or (any(paced) and all(paced))
        options.y = "latency" if shows_loads else "throughput"


def _style(options: argparse.Namespace) -> Style:
    x = AxisStyle(options.x_title, options.x_scale, options.x_range)
    y = AxisStyle(options.y_title, options.y_scale, options.y_range)
    return Style(options.title, x, y)


def _check_options(options: argparse.Namespace) -> None:
    if options.published and options.x not in (None, "size"):
        raise CommandError("--published needs size on the x axis; `reproduce` draws the others")
    if options.unit == "cycles" and options.x == "rate":
        raise CommandError("an offered load has no cycles; give --unit bytes, bits or messages")
    if options.unit not in (None, "bytes") and options.y != "throughput" and options.x != "rate":
        raise CommandError(f"--unit is for throughput; leave it out with --y {options.y}")
    if options.y not in _VIEWS and (options.kernel_time or options.published):
        raise CommandError("--kernel-time and --published are for --y throughput or latency")
    if options.heatmap and (options.x or options.published or options.kernel_time):
        raise CommandError(
            "--heatmap takes no --x, --published or --kernel-time; name a column with --y"
        )
    if options.heatmap and _style(options) != Style(options.title):
        raise CommandError("--heatmap takes a --title, but no title, scale or range for an axis")
    if options.unit == "cycles" and options.published:
        raise CommandError("the published figures are rates; leave out --unit cycles")


def _point(row: Row, x: float, beside_workloads: bool, options: argparse.Namespace) -> Point | None:
    if options.unit == "cycles":
        return Point(x, row.cycles_per_byte, row.timing) if row.cycles_per_byte else None
    if options.y == "latency" and row.is_paced:
        return Point(x, row.latency_p99_seconds, row.timing) if row.latency_p99_seconds else None
    if options.y == "latency" and beside_workloads and not options.kernel_time:
        if row.latency_p50_seconds:
            return Point(x, row.latency_p50_seconds, row.timing)
        if row.workload:
            return None
    rate = row.kernel_bytes_per_second if options.kernel_time else row.rate
    if not rate:
        return None

    def shown(rate: float) -> float:
        if options.y == "latency":
            return row.bytes * row.threads / rate / row.calls
        return units.in_unit(rate, row.mean_length, options.unit or "bytes")

    low, high = sorted(map(shown, row.interval))
    band = (low, high) if row.ci_low and not options.kernel_time else None
    return Point(x, shown(rate), row.timing, band)


def _point_of(quantity: Quantity, row: Row, x: float) -> Point | None:
    value = quantity.of(row)
    return None if value is None else Point(x, value, row.timing)


def _curve(
    series: Series,
    axis: Axis,
    depths: Depths,
    quantity: Quantity | None,
    options: argparse.Namespace,
) -> Curve:
    beside_workloads = any(row.workload for row in series.rows)
    points = [
        _point_of(quantity, row, x) if quantity else _point(row, x, beside_workloads, options)
        for row, x in zip(series.rows, series.positions, strict=True)
    ]
    is_a_rate = not quantity and options.y == "throughput" and options.unit != "cycles"
    if options.x in history.AXES and is_a_rate and not options.kernel_time:
        changes = {step.position: step.change for step in history.steps_in(series)}
        points = [it and replace(it, remark=changes.get(it.x, "")) for it in points]
    remarks = {word for row in series.rows for word in row.disturbances}
    if behind := [row for row in series.rows if row.fell_behind]:
        remarks.add(f"saturated at {behind[0].offered_text}")
    if axis is BARS and series.first.is_paced and options.y == "latency" and not quantity:
        remarks.add("p99")
    in_cycles = options.unit == "cycles" or options.y == "cycles_per_byte"
    if in_cycles and any(row.cycles_source == "estimated" for row in series.rows):
        remarks.add("estimated")
    label = f"{series.label} ({', '.join(sorted(remarks))})" if remarks else series.label
    is_level = axis is DEPTH and depths.stands_for_all(series.first)
    return Curve(series.panel, label, list(filter(None, points)), axis, series.label, is_level)


def _medians(series: Series, tails: Curve) -> Curve:
    """The p50 that goes with a curve of p99."""
    points = [
        Point(x, row.latency_p50_seconds, row.timing)
        for row, x in zip(series.rows, series.positions, strict=True)
        if row.latency_p50_seconds
    ]
    return replace(tails, points=points, is_median=True)


def _curves(files: Files, quantity: Quantity | None, options: argparse.Namespace) -> list[Curve]:
    depths = Depths(distinct_rows(files))
    curves, medians = [], []
    for axis, layout in x_axes.views(options.x, files, options.unit):
        for series in group(files, layout):
            if (curve := _curve(series, axis, depths, quantity, options)).points:
                curves.append(curve)
                has_tails = options.y == "latency" and not quantity and series.first.is_paced
                if has_tails and axis is not BARS:
                    medians.append(_medians(series, curve))
    if not curves:
        name = quantity.name if quantity else _y_axis(files, options).title.lower()
        raise CommandError(f"no row has the figure to plot ({name}); only `ok` rows have any")
    rows = sum(len(set(ok_rows({name: rows}))) for name, rows in files.items())
    if (left_out := rows - sum(len(curve.points) for curve in curves)) > 0:
        output.warn(f"left out {units.counted(left_out, 'row')} with no place on these axes")
    return curves + [curve for curve in medians if curve.points]


def _overlays(works: set[str], options: argparse.Namespace) -> Iterator[Curve]:
    known = {series.paper for series in published.all_series()}
    names = [name.strip() for names in options.published for name in names.split(",")]
    for name in names:
        if name not in (*known, "all"):
            raise unknown("paper", name, [*known, "all"])
    papers = known if "all" in names else set(names)

    def shown(size: int, rate: float) -> float:
        return (
            size / rate
            if options.y == "latency"
            else units.in_unit(rate, size, options.unit or "bytes")
        )

    for series in published.all_series():
        in_scope = (series.scope == "kernel") == options.kernel_time
        if series.paper in papers and series.work in works and in_scope:
            points = [Point(x, shown(x, rate), "published") for x, rate in series.rates.items()]
            yield Curve(series.work, series.label, points)


def _y_axis(files: Files, options: argparse.Namespace) -> Axis:
    scope = "kernel" if options.kernel_time else "end to end"
    if options.unit == "cycles":
        return Axis("Cycles a byte", units.figure)
    if options.y == "throughput":
        return Axis(f"Throughput, {scope}", units.RATE_TEXTS[options.unit or "bytes"])
    paced = {row.is_paced for row in ok_rows(files)}
    if True in paced:
        only_paced = paced == {True} or options.x == "rate"
        title = (
            "Latency of a message" if only_paced else "Latency: a burst's median, or a message's"
        )
        return Axis(f"{title}, with its wait", units.duration)
    if any(row.workload for row in ok_rows(files)):
        average = "Mean" if options.kernel_time else "Median"
        return Axis(f"{average} latency of a burst, {scope}", units.duration)
    return Axis(f"Latency, {scope}", units.duration)


def _draw_heat_map(files: Files, options: argparse.Namespace) -> Figure:
    names = [name for name in options.heatmap.replace(";", ",").split(",") if name.strip()]
    if len(names) != 2:
        raise CommandError(
            f"--heatmap takes two settings, as in cores,warps; not '{options.heatmap}'"
        )
    pivot = Pivot.of(files, names[:1], names[1:], options.y, options.unit or "bytes")
    return heat_map.draw(pivot, options.figure_size, options.title)


def _draw_curves(files: Files, options: argparse.Namespace) -> Figure:
    rows = list(ok_rows(files))
    is_a_view = options.y in _VIEWS and not quantities.derived_column(options.y, rows)
    quantity = None if is_a_view else quantities.named(options.y, rows)
    curves = _curves(files, quantity, options)
    # The papers timed one message under one key, so only plain sizes stand beside them.
    plain_works = {row.work for row in ok_rows(files) if not row.workload}
    overlays = list(_overlays(plain_works & {curve.panel for curve in curves}, options))
    if options.published and not overlays:
        output.warn("no published series fits these rows; the papers timed plain sizes")
    y_axis = Axis(quantity.title, quantity.text) if quantity else _y_axis(files, options)
    return figure.draw(curves + overlays, SIZE, y_axis, options.figure_size, _style(options))


def figure_of(files: Files, options: argparse.Namespace) -> Figure:
    chosen = factors.where(files, options.where)
    _settle_defaults(chosen, options)
    _check_options(options)
    return _draw_heat_map(chosen, options) if options.heatmap else _draw_curves(chosen, options)


def run(options: argparse.Namespace) -> int:
    output.checked_suffix(options.output, FIGURE_FORMATS)
    files = read_all(options.files, by_date=options.x == "date")
    canvas.save(figure_of(files, options), options.output)
    return OK
