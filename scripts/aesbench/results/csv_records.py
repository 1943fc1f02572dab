"""Finds the rows of a CSV file, whether fresh or saved again by a spreadsheet."""

import csv
import itertools
import re
from collections.abc import Iterator

from ..errors import CommandError
from .columns import REQUIRED, WANTED
from .source import MAX_ROW_BYTES, Record, Source

_MAX_TITLE_LINES = 1000


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _lines(source: Source, first: str) -> Iterator[str]:
    for line in itertools.chain([first], iter(source.piece, "")):
        if len(line) >= MAX_ROW_BYTES:
            raise source.row_too_long()
        yield line


def _find_header(lines: Iterator[str], name: str) -> tuple[str, str]:
    """The header's line and separator. A title may stand above it."""
    for line in itertools.islice(lines, _MAX_TITLE_LINES):
        for separator in ",;\t|":
            cells = {_column_name(cell.strip().strip('"')) for cell in line.split(separator)}
            if {"backend", "bytes"} <= cells:
                return line, separator
    raise CommandError(f"{name}:1: no header with `backend` and `bytes`; is it a result file?")


class _Header:
    def __init__(self, cells: list[str], place: str) -> None:
        names = [_column_name(cell) for cell in cells]
        if twice := [column for column in WANTED if names.count(column) > 1]:
            raise CommandError(f"{place}: the column `{twice[0]}` appears twice")
        self.width = len(names)
        self.places = {column: names.index(column) for column in WANTED if column in names}

    def name_cells(self, cells: list[str], line_ended: bool, place: str) -> dict[str, str]:
        # Spreadsheets leave out empty cells at the end. But without a line end, the file was cut.
        needed = REQUIRED if line_ended else WANTED
        short = len(cells) < self.width and any(
            self.places.get(column, -1) >= len(cells) for column in needed
        )
        if short or any(cells[self.width :]):
            raise CommandError(
                f"{place}: the header has {self.width} cells, but this row has {len(cells)}"
            )
        # The apostrophe keeps a spreadsheet from running a text as a formula.
        return {
            column: cells[at].removeprefix("'")
            for column, at in self.places.items()
            if at < len(cells)
        }


def _is_header(cells: list[str]) -> bool:
    return "backend" in map(str.lower, cells) and "bytes" in map(str.lower, cells)


def records(source: Source, first_line: str) -> Iterator[Record]:
    lines = _lines(source, first_line)
    header_line, separator = _find_header(lines, source.name)
    lines_above = source.lines_read - header_line.endswith("\n")
    csv.field_size_limit(MAX_ROW_BYTES)
    reader = csv.reader(
        itertools.chain([header_line], lines), delimiter=separator, skipinitialspace=True
    )
    header = None
    try:
        for cells in reader:
            number = lines_above + reader.line_num
            place = f"{source.name}:{number}"
            cells = [cell.strip() for cell in cells]
            if header is None or _is_header(cells):
                header = _Header(cells, place)
            elif any(cells):
                yield place, header.name_cells(cells, source.lines_read == number, place)
    except csv.Error as error:
        raise CommandError(f"{source.name}:{lines_above + reader.line_num}: {error}") from error
