"""Draws curves or bars, a panel for each title."""

import io
import itertools
import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from . import units
from .errors import CommandError
from .output import plain_text, replace_file

FORMATS = ("png", "svg", "pdf")
MAX_CURVES = 20_000
_MAX_PANELS = 48
_MAX_LEGEND = 40
_MAX_BARS = 60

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
BARS = Axis("")  # for a panel with nothing to put on an x axis
RATE = Axis("Throughput", units.rate)


@dataclass
class Curve:
    panel: str
    label: str
    points: list[Point] = field(default_factory=list)
    x_axis: Axis | None = None  # where its panel has another than the figure's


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
        axes.text(0, at, text, fontsize=8, clip_on=True)
    axes.set(xlabel=y_axis.title, yticks=[], ylim=(max(len(bars), 6) - 0.3, -0.6))
    axes.set_xlim(0, 1.15 * max(point.y for _, point in bars))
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
    if bands := [(point.x, *point.band) for point in points if point.band]:
        axes.fill_between(*zip(*bands, strict=True), color=colour, alpha=0.18, linewidth=0)


def _mark_axes(axes: Axes, curves: list[Curve], x_axis: Axis, y_axis: Axis) -> None:
    xs = sorted({point.x for curve in curves for point in curve.points})
    ticks = xs[:: math.ceil(len(xs) / 12)]
    if x_axis is SIZE:
        axes.set_xscale("log", base=2)
        low, high = math.floor(math.log2(xs[0])), math.ceil(math.log2(xs[-1]))
        step = max(1, math.ceil((high - low) / 6))
        ticks = [2.0**power for power in range(low, high + 1, step)]
    elif x_axis in (BURST, KEYS):
        axes.set_xscale("log", base=2)
        ticks = xs[:: math.ceil(len(xs) / 8)]
    elif xs[0] > 0 and xs[-1] / xs[0] > 30 and not x_axis.categories:
        axes.set_xscale("log")
    axes.xaxis.set_major_locator(FixedLocator(ticks))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: x_axis.text(x)))
    if x_axis.categories:
        axes.set_xticks(
            range(len(x_axis.categories)), [*map(plain_text, x_axis.categories)], fontsize=7
        )

    axes.set_yscale("log")
    bottom, top = axes.get_ylim()
    if top / bottom < 4:
        axes.set_yscale("linear")
        axes.set_ylim(0, top * 1.1)
    else:
        axes.yaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if top / bottom < 300 else (1,), numticks=12)
        )
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: y_axis.text(y) if y else "0"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set(xlabel=x_axis.title, ylabel=y_axis.title)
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


def draw(curves: Sequence[Curve], x_axis: Axis, y_axis: Axis, path: Path) -> None:
    panels: dict[str, list[Curve]] = {}
    for curve in curves:
        panels.setdefault(curve.panel, []).append(curve)
    if len(curves) > MAX_CURVES or len(panels) > _MAX_PANELS:
        raise CommandError(
            f"{len(curves)} lines in {len(panels)} panels is past the limit of {MAX_CURVES} in "
            f"{_MAX_PANELS}; plot fewer files, or put a setting on the x axis with --x"
        )
    most_bars = max(len(members) * (members[0].x_axis is BARS) for members in panels.values())
    if most_bars > _MAX_BARS:
        raise CommandError(
            f"{most_bars} bars in a panel is past the limit of {_MAX_BARS}; plot fewer files, or "
            "put a setting on the x axis with --x"
        )
    labels = dict.fromkeys(curve.label for curve in curves)
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_MARKERS))
    looks = dict(zip(labels, styles, strict=False))

    # Labels are users' text, so no mathematics; and fonts stay text for publishers.
    matplotlib.rcParams.update(
        {"text.parse_math": False, "font.size": 9, "pdf.fonttype": 42, "svg.fonttype": "none"}
    )
    across = math.ceil(math.sqrt(len(panels)))
    down = math.ceil(len(panels) / across)
    figure = Figure(figsize=(5.6 * across, max(4, most_bars / 3) * down))
    spacing = {"wspace": 0.25, "hspace": 0.3, "left": 0, "right": 1, "top": 1, "bottom": 0}
    grid = figure.add_gridspec(down, across, **spacing)
    for cell, (title, members) in zip(grid, panels.items(), strict=False):
        axes = figure.add_subplot(cell)
        axes.set_title(textwrap.fill(plain_text(title)[:200], 64), y=1, fontsize=10)
        if members[0].x_axis is BARS:
            _draw_bars(axes, members, looks, y_axis)
            continue
        for curve in members:
            _draw_curve(axes, curve, *looks[curve.label])
        _mark_axes(axes, members, members[0].x_axis or x_axis, y_axis)
    if lines := [curve for curve in curves if curve.x_axis is not BARS]:
        figure.legend(
            handles=_legend(lines, {curve.label: looks[curve.label] for curve in lines}),
            loc="upper left",
            bbox_to_anchor=(1.01, 1),
            frameon=False,
            fontsize=8,
            handlelength=3,
            borderaxespad=0,
        )
    image = io.BytesIO()
    figure.savefig(
        image, format=path.suffix.lower()[1:], dpi=min(150, 400 // across), bbox_inches="tight"
    )
    replace_file(path, [image.getvalue()])
