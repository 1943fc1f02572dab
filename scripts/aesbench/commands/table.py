"""Lays out one figure of a design space as text, Markdown, CSV or LaTeX."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from ..errors import OK, CommandError
from ..options import FIGURE_FORMATS, add_figure_size, add_unit, add_where
from ..results.reading import read_all
from ..results.rows import Row
from ..tabulation import areas, factors
from ..tabulation.pivot import Key, Pivot
from ..tabulation.quantities import Unit
from ..text import latex, output

_STYLES = {"txt": "text", "md": "markdown", "csv": "csv", "tex": "latex"}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    for name, place in (("--rows", "down the side"), ("--columns", "across")):
        parser.add_argument(
            name,
            action="append",
            default=[],
            metavar="NAMES",
            help=f"what goes {place}: settings, kernel, cipher, size, workload, keys, burst, "
            "depth, rate or label",
        )
    parser.add_argument(
        "--value",
        default="bytes_per_second",
        metavar="COLUMN",
        help="a numeric column or a counter (default: bytes_per_second)",
    )
    parser.add_argument(
        "--speedup",
        "--speed-up",
        action="append",
        default=[],
        metavar="NAME=VALUE,...",
        help="add the speed-up over this cell; a name left out keeps each cell's own value",
    )
    parser.add_argument(
        "--area", action="store_true", help="add the area of each FPGA design that was synthesised"
    )
    add_unit(parser, "the unit of a rate")
    add_where(parser)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=(*_STYLES.values(), "table"),
        default="text",
        help="on stdout",
    )
    parser.add_argument("--output", type=Path, help="also save it, as FILE.txt, .md, .csv or .tex")
    parser.add_argument(
        "--figure", type=Path, help="also draw its heat map: FILE.png, .svg or .pdf"
    )
    add_figure_size(parser)


def _headings(pivot: Pivot, named: bool, unit: str = "") -> list[str]:
    """A lone column is headed by its unit, or else by its value's name."""

    def heading(column: Key) -> str:
        pairs = zip(pivot.top, column, strict=True)
        words = (it.text(value) if named else value for it, value in pairs)
        return (" " if named else ", ").join(words) or unit or pivot.value.heading

    return list(map(heading, pivot.columns))


def _side(pivot: Pivot, with_area: bool, absent: str) -> tuple[list[str], dict[Key, list[str]]]:
    """What stands to the left of the figures: its headings, and its cells in each line."""
    headings = [factor.heading for factor in pivot.side]
    if not with_area:
        return headings, {line: list(line) for line in pivot.lines}
    beside = areas.beside_each_line(pivot, absent)
    return headings + areas.HEADINGS, {line: [*line, *beside[line]] for line in pivot.lines}


def _for_people(
    pivot: Pivot, unit: Unit, side: dict[Key, list[str]]
) -> tuple[str, list[list[str]]]:
    """The caption and the lines, with all figures in one unit."""
    marks, key_to_marks = pivot.marks()

    def cell(line: Key, column: Key) -> str:
        row = pivot.cells.get((line, column))
        if row is None or pivot.value.of(row) is None:
            if row and row.fell_behind:
                return "saturated"
            return row.status if row and row.status != "ok" else factors.ABSENT
        text = marks.get(id(row), "") + pivot.value.digits(row, unit)
        if (ratio := pivot.speed_up(line, column)) and not pivot.is_base(line, column):
            text += f" ({ratio.times}, {ratio.span})" if ratio.span else f" ({ratio.times})"
        return text

    sentences = [pivot.caption(unit.name)]
    if pivot.base:
        ratios = (pivot.speed_up(*place) for place in pivot.cells)
        interval = ", with its 95% interval" if any(it and it.span for it in ratios) else ""
        sentences.append(f"In brackets, the speed-up over {pivot.base_text}{interval}")
    if key_to_marks:
        sentences.append(f"Marks: {key_to_marks}")
    lines = [[*side[line], *(cell(line, it) for it in pivot.columns)] for line in pivot.lines]
    return ". ".join(sentences) + ".", lines


def _timing(row: Row) -> str:
    remarks = [*row.disturbances, *["saturated"] * row.fell_behind]
    return ", ".join([row.timing, *remarks]) if row.status == "ok" else row.status


def _csv(pivot: Pivot, with_area: bool) -> Iterator[str]:
    """Plain units and every digit. Each figure has its timing beside it."""
    extras = ["timing", *(["speed-up", "speed-up low", "speed-up high"] if pivot.base else [])]
    header, side = _side(pivot, with_area, absent="")
    for heading in _headings(pivot, named=True):
        header += [heading, *(f"{heading} {extra}" for extra in extras)]

    def cells(line: Key, column: Key) -> list[str]:
        row, ratio = pivot.cells.get((line, column)), pivot.speed_up(line, column)
        value = pivot.value.of(row) if row else None
        found = ["" if value is None else repr(value), _timing(row) if row else ""]
        found += map(repr, (ratio.value, ratio.low, ratio.high)) if ratio else []
        return found + [""] * (1 + len(extras) - len(found))

    lines = [
        [*side[line], *(cell for column in pivot.columns for cell in cells(line, column))]
        for line in pivot.lines
    ]
    return output.table("csv", header, lines)


def _text(header: list[str], lines: list[list[str]], side: int) -> Iterator[str]:
    """Columns that do not fit the page go on in another block."""
    every = [header, *lines]
    widths = [output.width_of(line[at] for line in every) for at in range(len(header))]
    room = output.PAGE_WIDTH + 2 - sum(width + 2 for width in widths[:side])
    blocks: list[list[int]] = []
    used = room
    for at in range(side, len(header)):
        if used + widths[at] + 2 > room:
            blocks.append([])
            used = 0
        blocks[-1].append(at)
        used += widths[at] + 2
    for block in blocks:
        yield "\n"
        for line in every:
            cells = [line[at].ljust(widths[at]) for at in range(side)]
            cells += [line[at].rjust(widths[at]) for at in block]
            yield output.plain_text("  ".join(cells)) + "\n"


def _written(pivot: Pivot, style: str, with_area: bool) -> Iterator[str]:
    if style == "csv":
        yield from _csv(pivot, with_area)
        return
    unit = pivot.value.unit_for(value for _, value in pivot.figures())
    side, side_cells = _side(pivot, with_area, factors.ABSENT)
    caption, lines = _for_people(pivot, unit, side_cells)
    if with_area:
        caption += f" {areas.CAPTION}."
    header = side + _headings(pivot, named=style != "latex", unit=unit.name)
    if style == "latex":
        spanning = ", ".join(factor.heading for factor in pivot.top)
        yield from latex.table(caption, header, lines, len(side), spanning)
    elif style == "markdown":
        yield f"{output.markdown_text(caption)}\n\n"
        yield from output.markdown_table(header, lines)
    else:
        yield output.wrapped(caption)
        yield from _text(header, lines, len(side))


def _check_outputs(options: argparse.Namespace) -> None:
    if options.figure:
        output.checked_suffix(options.figure, FIGURE_FORMATS)
    elif options.figure_size:
        raise CommandError("--figure-size needs --figure, the file to draw")
    if options.output:
        output.checked_suffix(options.output, list(_STYLES))


def run(options: argparse.Namespace) -> int:
    files = factors.where(read_all(options.files), options.where)
    _check_outputs(options)
    pivot = Pivot.of(files, options.rows, options.columns, options.value, options.unit or "bytes")
    if options.speedup:
        pivot.set_base(options.speedup)
    if options.figure:
        from ..figures import canvas, heat_map  # matplotlib takes a second to load

        canvas.save(heat_map.draw(pivot, options.figure_size), options.figure)
    if options.output:
        lines = _written(pivot, _STYLES[options.output.suffix.lower()[1:]], options.area)
        output.replace_file(options.output, (line.encode(errors="replace") for line in lines))
    output.show(_written(pivot, options.format, options.area))
    return OK
