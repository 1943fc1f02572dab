"""Draws curves or bars, a panel for each title."""

import itertools
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from . import canvas, units
from .errors import CommandError
from .options import FigureSize
from .output import plain_text

MAX_CURVES = 20_000
_MAX_PANELS = 48
_MAX_LEGEND = 40
_MAX_BARS = 60
_MAX_BANDS = 200  # in a panel: more would hide each other, and double the memory
_WIDE_SPAN = 30  # of an x axis, past which it is logarithmic

# Okabe and Ito's palette, without its yellow. Seven colours by nine markers stay apart for 63.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvPX<>"
_DASHES = {
    "measured": "-",
    "simulated": (0, (5, 2)),
    "extrapolated": (0, (1, 1.5)),
    "emulated": (0, (6, 2, 1, 2)),
    "published": "none",
}


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    timing: str
    band: tuple[float, float] | None = None


@dataclass(frozen=True)
class Axis:
    title: str
    text: Callable[[float], str] = "{:g}".format
    categories: Sequence[str] = ()


SIZE = Axis("Message size", units.size)
BURST = Axis("Messages in a burst", "{:.0f}".format)
KEYS = Axis("Keys", "{:.0f}".format)
DEPTH = Axis("Bursts in flight", "{:.0f}".format)
BARS = Axis("")  # for a panel with nothing to put on an x axis
RATE = Axis("Throughput", units.rate)


@dataclass
class Curve:
    panel: str
    label: str
    points: list[Point] = field(default_factory=list)
    x_axis: Axis | None = None  # where its panel has another than the figure's
    series: str = ""  # what it takes its colour from, where its label changes between panels
    is_level: bool = False  # its one point stands for every x

    @property
    def identity(self) -> str:
        return self.series or self.label


def _draw_bars(
    axes: Axes, curves: list[Curve], looks: dict[str, tuple[str, str]], y_axis: Axis
) -> None:
    """In the order of the file, since a panel may hold models beside real machines."""
    bars = [(curve.label, point) for curve in curves for point in curve.points]
    for at, (label, point) in enumerate(bars):
        colour, measured = looks[label][0], point.timing == "measured"
        axes.barh(
            at + 0.25,
            point.y,
            height=0.35,
            color=colour if measured else "none",
            edgecolor=colour,
            hatch=None if measured else "////",
        )
        if point.band:
            axes.plot(point.band, [at + 0.25] * 2, color="#555555", linewidth=1, marker="|")
        text = f" {plain_text(label)[:70]}: {y_axis.text(point.y)}, {point.timing}"
        axes.text(0, at, text, fontsize="small", clip_on=True)
    axes.set(xlabel=y_axis.title, yticks=[], ylim=(max(len(bars), 6) - 0.3, -0.6))
    axes.set_xlim(0, 1.15 * max(point.y for _, point in bars) or 1)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: y_axis.text(x) if x else "0"))


def _draw_curve(axes: Axes, curve: Curve, colour: str, marker: str) -> None:
    points = sorted(curve.points, key=lambda point: point.x)
    before: list[Point] = []
    for timing, run in itertools.groupby(points, key=lambda point: point.timing):
        part = before + list(run)
        axes.plot(
            [point.x for point in part],
            [point.y for point in part],
            color=colour,
            linestyle=_DASHES[timing],
            linewidth=1.3,
            marker=marker,
            markersize=6 if timing == "published" else 3.5,
            markerfacecolor="none" if timing == "published" else colour,
            markevery=max(1, len(part) // 30),
        )
        before = part[-1:]
    if curve.is_level:
        axes.axhline(points[0].y, color=colour, linestyle=_DASHES[points[0].timing], linewidth=1.3)


def _draw_band(axes: Axes, curve: Curve, colour: str) -> None:
    if curve.is_level and (band := curve.points[0].band):
        axes.axhspan(*band, color=colour, alpha=0.18, linewidth=0)
    elif bands := sorted((point.x, *point.band) for point in curve.points if point.band):
        axes.fill_between(*zip(*bands, strict=True), color=colour, alpha=0.18, linewidth=0)


def _mark_x_axis(axes: Axes, xs: list[float], x_axis: Axis, most_ticks: int) -> None:
    ticks = xs[:: math.ceil(len(xs) / most_ticks)]
    if x_axis is SIZE:
        axes.set_xscale("log", base=2)
        low, high = math.floor(math.log2(xs[0])), math.ceil(math.log2(xs[-1]))
        step = max(1, math.ceil((high - low) / (most_ticks // 2)))
        ticks = [2.0**power for power in range(low, high + 1, step)]
    elif xs[0] > 0 and xs[-1] / xs[0] > _WIDE_SPAN and not x_axis.categories:
        axes.set_xscale("log", base=2)
        ticks = xs[:: math.ceil(1.5 * len(xs) / most_ticks)]
    elif xs[0] > 0 and not x_axis.categories:
        axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(FixedLocator(ticks))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: x_axis.text(x)))
    if x_axis.categories:
        names = [*map(plain_text, x_axis.categories)]
        axes.set_xticks(range(len(names)), names, fontsize="small")


def _mark_y_axis(axes: Axes, ys: list[float], y_axis: Axis) -> None:
    """From zero, so that a small gain looks small. It is logarithmic only where x is and the
    figures span a decade, or where they span two."""
    least, most = min(ys), max(ys)
    if least > 0 and most / least > (10 if axes.get_xscale() == "log" else 100):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if most / least < 200 else (1,), numticks=12)
        )
    else:
        axes.set_ylim(min(0, 1.1 * least), max(0, 1.1 * most) or (least == 0))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: y_axis.text(y) if y else "0"))


def _mark_axes(axes: Axes, curves: list[Curve], x_axis: Axis, y_axis: Axis, narrow: bool) -> None:
    points = [point for curve in curves for point in curve.points]
    _mark_x_axis(axes, sorted({point.x for point in points}), x_axis, 8 if narrow else 12)
    _mark_y_axis(axes, [y for point in points for y in point.band or [point.y]], y_axis)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set(xlabel=x_axis.title, ylabel=textwrap.fill(y_axis.title, 32 if narrow else 60))
    axes.grid(color="#dddddd", linewidth=0.5)


def _legend(curves: Sequence[Curve], looks: dict[str, tuple[str, str]]) -> list[Line2D]:
    hollow = {curve.label for curve in curves if curve.points[0].timing == "published"}
    handles = [
        Line2D(
            [],
            [],
            color=colour,
            marker=marker,
            linestyle="none",
            markerfacecolor="none" if label in hollow else colour,
            label=textwrap.fill(plain_text(label)[:200], 46),
        )
        for label, (colour, marker) in itertools.islice(looks.items(), _MAX_LEGEND)
    ]
    if len(looks) > _MAX_LEGEND:
        handles.append(
            Line2D([], [], linestyle="none", label=f"and {len(looks) - _MAX_LEGEND} more")
        )
    used = {point.timing for curve in curves for point in curve.points}
    return handles + [
        Line2D(
            [],
            [],
            color="#555555",
            linestyle=dashes,
            label=timing,
            markerfacecolor="none",
            marker="o" if timing == "published" else "",
        )
        for timing, dashes in _DASHES.items()
        if timing in used
    ]


def _checked_panels(curves: Sequence[Curve]) -> dict[str, list[Curve]]:
    panels: dict[str, list[Curve]] = {}
    for curve in curves:
        panels.setdefault(curve.panel, []).append(curve)
    if len(curves) > MAX_CURVES or len(panels) > _MAX_PANELS:
        raise CommandError(
            f"{len(curves)} lines in {len(panels)} panels is past the limit of {MAX_CURVES} in "
            f"{_MAX_PANELS}; plot fewer files, or put a setting on the x axis with --x"
        )
    if _most_bars(panels) > _MAX_BARS:
        raise CommandError(
            f"{_most_bars(panels)} bars in a panel is past the limit of {_MAX_BARS}; plot fewer "
            "files, or put a setting on the x axis with --x"
        )
    return panels


def _most_bars(panels: dict[str, list[Curve]]) -> int:
    return max(len(members) * (members[0].x_axis is BARS) for members in panels.values())


def _looks(curves: Sequence[Curve]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each label."""
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    by_series = dict(zip(dict.fromkeys(curve.identity for curve in curves), styles, strict=False))
    return {curve.label: by_series[curve.identity] for curve in curves}


def _for_the_screen(
    panels: dict[str, list[Curve]], legend: list[Line2D]
) -> tuple[Figure, list[Axes]]:
    across = math.ceil(math.sqrt(len(panels)))
    down = math.ceil(len(panels) / across)
    figure = Figure(figsize=(5.6 * across, max(4, _most_bars(panels) / 3) * down))
    figure.set_dpi(min(150, 400 // across))
    spacing = {"wspace": 0.25, "hspace": 0.3, "left": 0, "right": 1, "top": 1, "bottom": 0}
    grid = figure.add_gridspec(down, across, **spacing)
    if legend:
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
        figure.legend(handles=legend, frameon=False, fontsize=8, handlelength=3, **place)
    return figure, [figure.add_subplot(cell) for cell, _ in zip(grid, panels, strict=False)]


def _for_a_paper(
    panels: dict[str, list[Curve]], legend: list[Line2D], size: FigureSize
) -> tuple[Figure, list[Axes]]:
    """The legend goes underneath, within the width."""
    across = min(len(panels), max(1, int(size.width / 3)))
    down = math.ceil(len(panels) / across)
    labels = [str(handle.get_label()) for handle in legend]
    longest = max((len(line) for label in labels for line in label.split("\n")), default=0)
    columns = max(1, canvas.letters_in(size.width) // (longest + 6))
    lines = math.ceil(len(labels) / columns) + sum(label.count("\n") for label in labels)
    legend_height = 0.135 * lines + 0.1
    height = size.height or down * max(2, _most_bars(panels) / 4) + legend_height
    if height < legend_height + down:
        raise CommandError("the panels and their legend need a taller --figure-size, or --where")
    figure = Figure(figsize=(size.width, height), dpi=300, layout="constrained")
    figure.get_layout_engine().set(rect=(0, legend_height / height, 1, 1 - legend_height / height))
    if legend:
        style = {"frameon": False, "handlelength": 2.5, "labelspacing": 0.3, "columnspacing": 1}
        figure.legend(handles=legend, loc="lower center", ncol=columns, borderaxespad=0, **style)
    return figure, [figure.add_subplot(down, across, at + 1) for at in range(len(panels))]


def draw(
    curves: Sequence[Curve], x_axis: Axis, y_axis: Axis, size: FigureSize | None = None
) -> Figure:
    panels, looks = _checked_panels(curves), _looks(curves)
    canvas.set_style(size)
    lines = [curve for curve in curves if curve.x_axis is not BARS]
    legend = _legend(lines, {curve.label: looks[curve.label] for curve in lines})
    figure, all_axes = (
        _for_a_paper(panels, legend, size) if size else _for_the_screen(panels, legend)
    )
    for axes, (title, members) in zip(all_axes, panels.items(), strict=True):
        title = textwrap.fill(plain_text(title)[:200], 44 if size else 64)
        axes.set_title(title, y=1, fontsize=7 if size else 10)
        if members[0].x_axis is BARS:
            _draw_bars(axes, members, looks, y_axis)
            continue
        for curve in members:
            colour, marker = looks[curve.label]
            _draw_curve(axes, curve, colour, marker)
            if len(members) <= _MAX_BANDS:
                _draw_band(axes, curve, colour)
        _mark_axes(axes, members, members[0].x_axis or x_axis, y_axis, narrow=size is not None)
    return figure
