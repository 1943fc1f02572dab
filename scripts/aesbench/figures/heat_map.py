"""Draws a pivot as coloured cells, on one scale from zero."""

import math
import textwrap
from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ..errors import CommandError
from ..grouping import grouped
from ..options import FigureSize
from ..results.rows import Row
from ..tabulation.pivot import Key, Pivot
from ..text.output import plain_text
from . import canvas

_MAX_PANELS = 24
_MAX_SIDE = 64
_CELL_INCHES = (0.26, 0.2)  # the least that holds its figure


def _panels(pivot: Pivot) -> dict[Key, list[Key]]:
    """The last factor of the side runs down each panel, and the others make the panels."""
    if not pivot.side or not pivot.top:
        raise CommandError("a heat map needs one setting for its rows and one for its columns")
    panels = grouped(pivot.lines, lambda line: line[:-1])
    longest = max(len(pivot.columns), *map(len, panels.values()))
    if len(panels) > _MAX_PANELS or longest > _MAX_SIDE:
        raise CommandError(
            f"{len(panels)} heat maps with up to {longest} cells a side is past the limit of "
            f"{_MAX_PANELS} with {_MAX_SIDE}; narrow it with --where"
        )
    return panels


def _draw_panel(
    axes: Axes, pivot: Pivot, lines: list[Key], scale: Normalize, text_of: Callable[[Row], str]
) -> None:
    grid = [[math.nan] * len(pivot.columns) for _ in lines]
    for y, line in enumerate(lines):
        for x, column in enumerate(pivot.columns):
            row = pivot.cells.get((line, column))
            if row and (value := pivot.value.of(row)) is not None:
                grid[y][x] = value
                colour = "white" if scale(value) > 0.6 else "black"
                style = {"ha": "center", "va": "center", "fontsize": "small", "color": colour}
                axes.text(x, y, text_of(row), in_layout=False, **style)
    columns = [plain_text(", ".join(column))[:24] for column in pivot.columns]
    axes.set_xticks(range(len(columns)), columns, rotation=45 * (max(map(len, columns)) > 6))
    axes.set_yticks(range(len(lines)), [plain_text(line[-1])[:24] for line in lines])
    axes.tick_params(length=0)
    axes.set_xlabel(", ".join(factor.heading for factor in pivot.top))
    axes.imshow(grid, norm=scale, cmap="Blues", aspect="auto", interpolation="none")


def draw(pivot: Pivot, size: FigureSize | None, title: str | None = None) -> Figure:
    panels = _panels(pivot)
    canvas.set_style(size)
    values = [value for _, value in pivot.figures()]
    unit = pivot.value.unit_for(values)
    marks, key_to_marks = pivot.marks()
    scale = Normalize(min(0, *values), max(values) or 1)

    columns, most_lines = len(pivot.columns), max(map(len, panels.values()))
    width = size.width if size else max(5, 1 + 0.7 * columns * min(len(panels), 3))
    across = int(width / (_CELL_INCHES[0] * columns + 0.28)) if size else 3
    across = min(max(across, 1), len(panels))
    down = math.ceil(len(panels) / across)
    about = pivot.caption(unit.name)
    if title is not None:
        about = f"{title} ({', '.join(filter(None, [unit.name, *pivot.timings]))})".lstrip()
    caption = ". ".join(filter(None, (about, key_to_marks)))
    caption = textwrap.fill(plain_text(caption)[:300], canvas.letters_in(width))
    panel_height = 0.55 + most_lines * _CELL_INCHES[1] * (1 if size else 2)
    height = down * panel_height + 0.15 * (2 + caption.count("\n"))
    figure = Figure(figsize=(width, size and size.height or height), layout="constrained")
    figure.suptitle(caption, fontsize="medium")

    def text_of(row: Row) -> str:
        return marks.get(id(row), "") + pivot.value.digits(row, unit).replace(" ", "\n")

    for at, (others, lines) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, at + 1)
        _draw_panel(axes, pivot, lines, scale, text_of)
        words = (it.text(value) for it, value in zip(pivot.side, others, strict=False))
        heading = textwrap.fill(
            plain_text(" ".join(words))[:120], canvas.letters_in(width / across)
        )
        axes.set_title(heading, fontsize="medium")
        axes.set_ylabel(pivot.side[-1].heading if at % across == 0 else "")
    figure.set_dpi(300 if size else 150)
    return figure
