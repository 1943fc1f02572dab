"""The scales and ticks of a panel."""

import math
import textwrap
from datetime import datetime, timezone

from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ..errors import CommandError
from ..text.output import plain_text
from .curves import DATE, SIZE, Axis, AxisStyle, Curve, Style

_DAY = 86_400  # seconds


def _span(values: list[float]) -> float:
    """The greatest over the least; 0 if a logarithmic axis cannot hold them."""
    return max(values) / min(values) if min(values) > 0 else 0


def check_scale(name: str, values: list[float], style: AxisStyle) -> None:
    if style.scale == "log" and min([*values, *(style.range or ())]) <= 0:
        raise CommandError(f"--{name}-scale log cannot show zero or less")


def _kinds(xs: list[float], ys: list[float], x_axis: Axis, style: Style) -> tuple[str, str]:
    """Linear from zero, so that a small gain looks small, unless the figures span too much."""
    across, up = _span([*xs, *(style.x.range or ())]), _span([*ys, *(style.y.range or ())])
    if x_axis.categories or x_axis is DATE:
        if style.x.scale or style.x.range:
            raise CommandError("an x axis of names or dates takes no --x-scale or --x-range")
        return "linear", style.y.scale or ("log" if up > 100 else "linear")
    if x_axis.shows_scaling:
        usual = "log" if max(across, up) > 100 else "linear"
        both = (style.x.scale or style.y.scale or usual) if across and up else "linear"
        return style.x.scale or both, style.y.scale or both
    x = style.x.scale or ("log" if across > 30 or (x_axis is SIZE and across) else "linear")
    return x, style.y.scale or (
        "log" if up > (10 if x == "log" or x_axis.is_a_load else 100) else "linear"
    )


def _spaced(ticks: list[float], least_gap: float) -> list[float]:
    """From the greatest down, those whose texts have room."""
    kept: list[float] = []
    for tick in reversed(ticks):
        if not kept or kept[-1] - tick >= least_gap:
            kept.append(tick)
    return kept[::-1]


def _mark_dates(axes: Axes, xs: list[float], most_ticks: int) -> None:
    span = xs[-1] - xs[0]
    form = "%Y-%m-%d" if span > 3 * _DAY else f"%Y-%m-%d\n%H:%M{':%S' * (span < 600)}"
    ticks = _spaced(xs, 2.2 * span / most_ticks)
    texts = [format(datetime.fromtimestamp(tick, timezone.utc), form) for tick in ticks]
    axes.set_xticks(ticks, texts, fontsize="small")


def _mark_names(axes: Axes, names: list[str], most_ticks: int) -> None:
    places = range(0, len(names), math.ceil(len(names) / (3 * most_ticks)))
    texts = [plain_text(names[at])[:30] for at in places]
    is_crowded = len(texts) * max(map(len, texts)) > 5 * most_ticks
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(places, texts, fontsize="small", **slant)


def _mark_numbers(axes: Axes, xs: list[float], x_axis: Axis, kind: str, most_ticks: int) -> None:
    if kind == "log":
        axes.set_xscale("log", base=2)
    elif xs[0] > 0:
        axes.set_xlim(0, 1.05 * xs[-1])
    # A figure with a unit needs twice the room of a count.
    has_unit = x_axis is SIZE or x_axis.is_a_load
    most_ticks //= 1 + has_unit
    if kind == "log" and x_axis is SIZE:
        low, high = math.floor(math.log2(xs[0])), math.ceil(math.log2(xs[-1]))
        step = max(1, math.ceil((high - low) / most_ticks))
        ticks = [2.0**power for power in range(low, high + 1, step)]
    elif kind == "log":
        powers = _spaced([math.log2(x) for x in xs], math.log2(xs[-1] / xs[0]) / most_ticks)
        ticks = [x for x in xs if math.log2(x) in powers]
    else:
        ticks = _spaced(xs, (xs[-1] - min(0, xs[0])) / (most_ticks * (1 if has_unit else 2)))
    axes.xaxis.set_major_locator(FixedLocator(ticks))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: x_axis.text(x)))


def _mark_y_axis(axes: Axes, ys: list[float], y_axis: Axis, kind: str) -> None:
    least, most = min(ys), max(ys)
    if kind == "log":
        axes.set_yscale("log")
        if most < 5 * least:  # it would have too few ticks
            axes.set_ylim(least / 3, 2 * most)
        axes.yaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if most / least < 200 else (1,), numticks=12)
        )
    else:
        axes.set_ylim(min(0, 1.1 * least), max(0, 1.1 * most) or (least == 0))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: y_axis.text(y) if y else "0"))


def title_of(axis: Axis, style: AxisStyle) -> str:
    return plain_text(axis.title if style.title is None else style.title)


def mark_axes(
    axes: Axes, curves: list[Curve], x_axis: Axis, y_axis: Axis, style: Style, narrow: bool
) -> None:
    points = [point for curve in curves for point in curve.points]
    xs = sorted({point.x for point in points})
    ys = [y for point in points for y in point.band or [point.y]]
    x_kind, y_kind = _kinds(xs, ys, x_axis, style)
    check_scale("x", xs, style.x)
    check_scale("y", ys, style.y)
    most_ticks = 8 if narrow else 12
    if x_axis is DATE:
        _mark_dates(axes, xs, most_ticks)
    elif x_axis.categories:
        _mark_names(axes, list(x_axis.categories), most_ticks)
    else:
        _mark_numbers(axes, xs, x_axis, x_kind, most_ticks)
    _mark_y_axis(axes, ys, y_axis, y_kind)
    if style.x.range:
        axes.set_xlim(style.x.range)
    if style.y.range:
        axes.set_ylim(style.y.range)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(title_of(x_axis, style.x))
    axes.set_ylabel(textwrap.fill(title_of(y_axis, style.y), 32 if narrow else 60))
    axes.grid(color="#dddddd", linewidth=0.5)


def mark_bars(axes: Axes, values: list[float], axis: Axis, style: AxisStyle) -> None:
    """Bars lie on their side, so what the user chose for y goes across."""
    check_scale("y", values, style)
    if style.scale == "log":
        axes.set_xscale("log")
        axes.set_xlim(style.range or (min(values) / 10, 1.5 * max(values)))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xlim(style.range or (0, 1.15 * max(values) or 1))
        axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.set_xlabel(title_of(axis, style))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: axis.text(x) if x else "0"))
