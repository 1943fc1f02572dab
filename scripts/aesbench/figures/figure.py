"""Draws curves or bars, a panel for each title."""

import itertools
import math
import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..errors import CommandError
from ..options import FigureSize
from ..text.output import plain_text
from . import canvas, scales
from .curves import BARS, Axis, AxisStyle, Curve, Point, Style
from .legend import DASHES, Legend, Look, looks_of

MAX_CURVES = 20_000
_MAX_PANELS = 48
_MAX_BARS = 60
_MAX_BANDS = 200  # in a panel: more would hide each other, and double the memory


def _draw_bars(
    axes: Axes, curves: list[Curve], looks: dict[str, Look], y_axis: Axis, style: AxisStyle
) -> None:
    """In the order of the file, since a panel may hold models beside real machines."""
    bars = [(curve, point) for curve in curves for point in curve.points]
    for at, (curve, point) in enumerate(bars):
        colour, measured = looks[curve.identity].colour, point.timing == "measured"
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
        text = f" {plain_text(curve.label)[:70]}: {y_axis.text(point.y)}, {point.timing}"
        axes.text(0, at, text, fontsize="small", clip_on=True, transform=axes.get_yaxis_transform())
    axes.set(yticks=[], ylim=(max(len(bars), 6) - 0.3, -0.6))
    scales.mark_bars(axes, [point.y for _, point in bars], y_axis, style)


def _draw_remark(axes: Axes, point: Point, colour: str) -> None:
    axes.scatter([point.x], [point.y], s=90, facecolors="none", edgecolors=colour)
    rise = 8 if point.remark.startswith("+") else -13
    place = {"xytext": (0, rise), "textcoords": "offset points", "ha": "center"}
    axes.annotate(point.remark, (point.x, point.y), color=colour, fontsize="small", **place)


def _draw_curve(axes: Axes, curve: Curve, colour: str, marker: str) -> None:
    points = sorted(curve.points, key=lambda point: point.x)
    before: list[Point] = []
    for timing, run in itertools.groupby(points, key=lambda point: point.timing):
        part = before + list(run)
        axes.plot(
            [point.x for point in part],
            [point.y for point in part],
            color=colour,
            linestyle=DASHES[timing],
            linewidth=0.7 if curve.is_median else 1.3,
            marker=marker,
            markersize=6 if timing == "published" else 3.5,
            markerfacecolor="none" if timing == "published" or curve.is_median else colour,
            markevery=max(1, len(part) // 30),
        )
        before = part[-1:]
    if curve.is_level:
        axes.axhline(points[0].y, color=colour, linestyle=DASHES[points[0].timing], linewidth=1.3)
    for point in points:
        if point.remark:
            _draw_remark(axes, point, colour)


def _draw_band(axes: Axes, curve: Curve, colour: str) -> None:
    if curve.is_level and (band := curve.points[0].band):
        axes.axhspan(*band, color=colour, alpha=0.18, linewidth=0)
    elif bands := sorted((point.x, *point.band) for point in curve.points if point.band):
        axes.fill_between(*zip(*bands, strict=True), color=colour, alpha=0.18, linewidth=0)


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


def _for_the_screen(
    panels: dict[str, list[Curve]], legend: list[Line2D]
) -> tuple[Figure, list[Axes]]:
    across = math.ceil(math.sqrt(len(panels)))
    down = math.ceil(len(panels) / across)
    figure = Figure(figsize=(5.6 * across, max(4, _most_bars(panels) / 3) * down))
    figure.set_dpi(min(150, 400 // across))
    spacing = {"wspace": 0.25, "hspace": 0.45, "left": 0, "right": 1, "top": 1, "bottom": 0}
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
    curves: Sequence[Curve],
    x_axis: Axis,
    y_axis: Axis,
    size: FigureSize | None = None,
    style: Style | None = None,
) -> Figure:
    style = style or Style()
    panels, looks = _checked_panels(curves), looks_of(curves)
    canvas.set_style(size)
    legend = Legend([curve for curve in curves if curve.x_axis is not BARS], looks)
    handles = legend.handles()
    figure, all_axes = (
        _for_a_paper(panels, handles, size) if size else _for_the_screen(panels, handles)
    )
    if style.title and len(panels) > 1:
        # On the screen, the panels fill the figure, and it is widened to hold what lies outside.
        above = {} if size else {"y": 1 + 0.6 / figure.get_figheight(), "va": "bottom"}
        figure.suptitle(plain_text(style.title), **above)
    for axes, (title, members) in zip(all_axes, panels.items(), strict=True):
        has_bars = members[0].x_axis is BARS
        if style.title is not None and len(panels) == 1:
            title = style.title
        lines = filter(None, [title, "" if has_bars else legend.shared])
        wrapped = (textwrap.fill(plain_text(line)[:200], 44 if size else 64) for line in lines)
        axes.set_title("\n".join(wrapped), y=1, fontsize=7 if size else 10)
        if has_bars:
            _draw_bars(axes, members, looks, y_axis, style.y)
            continue
        for curve in members:
            colour, marker = looks[curve.identity]
            _draw_curve(axes, curve, colour, marker)
            if len(members) <= _MAX_BANDS:
                _draw_band(axes, curve, colour)
        own_axis = members[0].x_axis or x_axis
        scales.mark_axes(axes, members, own_axis, y_axis, style, narrow=size is not None)
    return figure
