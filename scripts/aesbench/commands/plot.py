"""Draws a figure of the rows against size, burst, keys, depth or a setting, or over two."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

from matplotlib.figure import Figure

from .. import canvas, factors, figure, heat_map, output, published, quantities, units, x_axes
from ..depths import Depths
from ..errors import OK, CommandError
from ..figure import Axis, Curve, Point
from ..options import FIGURE_FORMATS, add_figure_size, add_where, unknown
from ..pivot import Pivot
from ..quantities import Quantity
from ..reading import read_all
from ..rows import Row
from ..series import Files, Series, distinct_rows, group, ok_rows

_VIEWS = ("throughput", "latency")  # the values of --y that are not just a column
_UNITS: dict[str, Callable[[float], str]] = {
    "bytes": units.rate,
    "bits": units.bit_rate,
    "messages": units.message_rate,
    "cycles": units.figure,
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--output", required=True, type=Path, help="FILE.png, .svg or .pdf")
    add_figure_options(parser)


def add_figure_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--y",
        type=str.lower,
        default="throughput",
        help="throughput (the default), latency, or any numeric column or counter",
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
        help="size, burst, keys, depth, threads, or a setting such as qpu.qpus "
        "(default: size; for a workload, the burst, keys or depth that vary, or else bars)",
    )
    parser.add_argument(
        "--unit",
        type=str.lower,
        choices=_UNITS,
        default="bytes",
        help="of throughput: a second, or cycles a byte",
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


def check_figure_options(options: argparse.Namespace) -> None:
    if options.published and options.x not in (None, "size"):
        raise CommandError("--published needs size on the x axis; `reproduce` draws the others")
    if options.unit != "bytes" and options.y != "throughput":
        raise CommandError(f"--unit is for throughput; leave it out with --y {options.y}")
    if options.y not in _VIEWS and (options.kernel_time or options.published):
        raise CommandError("--kernel-time and --published are for --y throughput or latency")
    if options.heatmap and (
        options.x or options.published or options.kernel_time or options.unit != "bytes"
    ):
        raise CommandError(
            "--heatmap takes no --x, --published, --unit or --kernel-time; name a column with --y"
        )
    if options.unit == "cycles" and options.published:
        raise CommandError("the published figures are rates; leave out --unit cycles")


def _in_unit(rate: float, message_bytes: float, unit: str) -> float:
    return rate * {"bytes": 1, "bits": 8, "messages": 1 / message_bytes}[unit]


def _point(row: Row, x: float, beside_workloads: bool, options: argparse.Namespace) -> Point | None:
    if options.unit == "cycles":
        return Point(x, row.cycles_per_byte, row.timing) if row.cycles_per_byte else None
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
        return _in_unit(rate, row.bytes / row.messages, options.unit)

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
    remarks = {word for row in series.rows for word in row.disturbances}
    in_cycles = options.unit == "cycles" or options.y == "cycles_per_byte"
    if in_cycles and any(row.cycles_source == "estimated" for row in series.rows):
        remarks.add("estimated")
    label = f"{series.label} ({', '.join(sorted(remarks))})" if remarks else series.label
    is_level = axis is figure.DEPTH and depths.stands_for_all(series.first)
    return Curve(series.panel, label, list(filter(None, points)), axis, series.label, is_level)


def _curves(files: Files, quantity: Quantity | None, options: argparse.Namespace) -> list[Curve]:
    depths = Depths(distinct_rows(files))
    curves = [
        curve
        for axis, layout in x_axes.views(options.x, files)
        for series in group(files, layout)
        if (curve := _curve(series, axis, depths, quantity, options)).points
    ]
    if not curves:
        name = quantity.name if quantity else _y_axis(files, options).title.lower()
        raise CommandError(f"no row has the figure to plot ({name}); only `ok` rows have any")
    rows = sum(len(set(ok_rows({name: rows}))) for name, rows in files.items())
    if left_out := rows - sum(len(curve.points) for curve in curves):
        output.warn(f"left out {units.counted(left_out, 'row')} with no place on these axes")
    return curves


def _overlays(works: set[str], options: argparse.Namespace) -> Iterator[Curve]:
    known = {series.paper for series in published.all_series()}
    names = [name.strip() for names in options.published for name in names.split(",")]
    for name in names:
        if name not in (*known, "all"):
            raise unknown("paper", name, [*known, "all"])
    papers = known if "all" in names else set(names)

    def shown(size: int, rate: float) -> float:
        return size / rate if options.y == "latency" else _in_unit(rate, size, options.unit)

    for series in published.all_series():
        in_scope = (series.scope == "kernel") == options.kernel_time
        if series.paper in papers and series.work in works and in_scope:
            points = [Point(x, shown(x, rate), "published") for x, rate in series.rates.items()]
            yield Curve(series.work, series.label, points)


def _y_axis(files: Files, options: argparse.Namespace) -> Axis:
    scope = "kernel" if options.kernel_time else "end to end"
    if options.unit == "cycles":
        return Axis("Cycles a byte", _UNITS["cycles"])
    if options.y == "throughput":
        return Axis(f"Throughput, {scope}", _UNITS[options.unit])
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
    pivot = Pivot.of(files, names[:1], names[1:], options.y)
    return heat_map.draw(pivot, options.figure_size)


def _draw_curves(files: Files, options: argparse.Namespace) -> Figure:
    quantity = None if options.y in _VIEWS else quantities.named(options.y, list(ok_rows(files)))
    curves = _curves(files, quantity, options)
    # The papers timed one message under one key, so only plain sizes stand beside them.
    plain_works = {row.work for row in ok_rows(files) if not row.workload}
    overlays = list(_overlays(plain_works & {curve.panel for curve in curves}, options))
    if options.published and not overlays:
        output.warn("no published series fits these rows; the papers timed plain sizes")
    y_axis = Axis(quantity.title, quantity.text) if quantity else _y_axis(files, options)
    return figure.draw(curves + overlays, figure.SIZE, y_axis, options.figure_size)


def figure_of(files: Files, options: argparse.Namespace) -> Figure:
    chosen = factors.where(files, options.where)
    return _draw_heat_map(chosen, options) if options.heatmap else _draw_curves(chosen, options)


def run(options: argparse.Namespace) -> int:
    output.checked_suffix(options.output, FIGURE_FORMATS)
    check_figure_options(options)
    canvas.save(figure_of(read_all(options.files), options), options.output)
    return OK
