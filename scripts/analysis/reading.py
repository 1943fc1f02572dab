"""Reads result files, whether fresh or saved again by a spreadsheet."""

import csv
import dataclasses
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from . import numbers
from .errors import CommandError
from .rows import FORMAT, STATUSES, TIMINGS, Row

MAX_FILE_BYTES = 1 << 30

# Where it stands, and its cells by column.
Record = tuple[str, dict[str, str]]

Key = TypeVar("Key")

_TYPES = {field.name: field.type for field in dataclasses.fields(Row)}
_COLUMNS = ("format", *_TYPES)
_REALS = [name for name, kind in _TYPES.items() if kind == float | None]
_NAMES = ("backend", "kernel", "cipher", "direction", "status", "timing")


def _column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def _find_header(text: str, name: str) -> tuple[int, str]:
    """The header's line number and separator. A title may stand above it."""
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        for separator in ",;\t|":
            cells = {_column_name(cell.strip().strip('"')) for cell in line.split(separator)}
            if {"backend", "bytes"} <= cells:
                return number, separator
    raise CommandError(f"{name}:1: no header with `backend` and `bytes`; is it a result file?")


def _csv_records(text: str, name: str) -> Iterator[Record]:
    first, separator = _find_header(text, name)
    lines = io.StringIO(text, newline=None)
    for _ in range(first - 1):
        next(lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    header: list[str] = []
    wanted: dict[str, int] = {}
    try:
        for cells in reader:
            place = f"{name}:{first - 1 + reader.line_num}"
            cells = [cell.strip() for cell in cells]
            if (
                not header
                or "backend" in map(str.lower, cells)
                and "bytes" in map(str.lower, cells)
            ):
                header = [_column_name(cell) for cell in cells]
                if twice := [column for column in _COLUMNS if header.count(column) > 1]:
                    raise CommandError(f"{place}: the column `{twice[0]}` stands twice")
                wanted = {column: header.index(column) for column in _COLUMNS if column in header}
            elif any(cells):
                if len(cells) <= max(wanted.values()) or any(cells[len(header) :]):
                    raise CommandError(f"{place}: {len(cells)} cells under {len(header)} headings")
                # The apostrophe keeps a spreadsheet from running a text as a formula.
                yield place, {column: cells[at].removeprefix("'") for column, at in wanted.items()}
    except csv.Error as error:
        raise CommandError(f"{name}:{first - 1 + reader.line_num}: {error}") from error


def _json_records(text: str, name: str) -> Iterator[Record]:
    def cells(entry: dict[str, object]) -> dict[str, object]:
        if "benchmarks" in entry:
            return entry
        return {
            key: "" if entry[key] is None else str(entry[key]) for key in _COLUMNS if key in entry
        }

    try:
        entries = json.loads(text, object_hook=cells).get("benchmarks")
    except json.JSONDecodeError as error:
        raise CommandError(f"{name}:{error.lineno}: not valid JSON: {error.msg}") from error
    except RecursionError as error:
        raise CommandError(f"{name}: nested too deeply for a result file") from error
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise CommandError(f"{name}: no list of `benchmarks`; is it a result file?")
    for number, entry in enumerate(entries, start=1):
        yield f"{name}: benchmark {number}", entry


def _value(column: str, cell: str, mark: str | None) -> object:
    kind = _TYPES.get(column, int)
    if kind is str:
        return sys.intern(cell.lower() if column in _NAMES else cell)
    if not cell:
        if kind is int:
            raise ValueError("is empty")
        return None
    value = numbers.real(cell, mark) if column in _REALS else numbers.whole(cell, mark)
    if value == 0 and column in ("bytes", "threads", "seconds", "bytes_per_second", "ci_low"):
        raise ValueError("is zero; was it saved with too few decimals?")
    return value


def _row(place: str, cells: dict[str, str], mark: str | None) -> Row:
    values = {}
    for column in _COLUMNS:
        if column not in cells:
            raise CommandError(f"{place}: the column `{column}` is missing")
        try:
            values[column] = _value(column, cells[column], mark)
        except ValueError as error:
            raise CommandError(f"{place}: `{column}` '{cells[column][:40]}' {error}") from error
        if values["format"] != FORMAT:
            raise CommandError(
                f"{place}: format {values['format']} is not one that this aesbench reads "
                f"(up to {FORMAT}); use a newer aesbench"
            )
    del values["format"]
    row = Row(**values)  # type: ignore[arg-type]
    if row.status not in STATUSES:
        raise CommandError(f"{place}: `status` '{row.status}' is not one of {', '.join(STATUSES)}")
    if row.status == "ok" and (
        row.timing not in TIMINGS or not (row.seconds and row.bytes_per_second)
    ):
        raise CommandError(f"{place}: an `ok` row needs a known timing, seconds and a rate")
    return row


def parse(text: str, name: str) -> list[Row]:
    if not text.strip():
        raise CommandError(f"{name}: the file is empty")
    records = _json_records if text.lstrip().startswith("{") else _csv_records
    mark = (
        "."
        if records is _json_records
        else numbers.decimal_mark(
            cells.get(column, "") for _, cells in records(text, name) for column in _REALS
        )
    )
    return [_row(place, cells, mark) for place, cells in records(text, name)]


def read(path: Path) -> list[Row]:
    with path.open("rb") as file:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CommandError(f"{path}: past the limit of 1 GiB; split it")
        content = b"".join(file.read(1 << 20) for _ in range(MAX_FILE_BYTES >> 20))
    try:
        return parse(content.decode("utf-8-sig"), str(path))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise CommandError(f"{path}:{line}: not UTF-8 text; save it as CSV UTF-8") from error


def read_all(paths: list[Path]) -> dict[str, list[Row]]:
    """A file with only a header, as from an empty shard, is fine beside others."""
    files = {str(path): read(path) for path in paths}
    if not any(files.values()):
        raise CommandError(f"{paths[0]}: the file has no rows")
    for name, rows in files.items():
        refuse_repeats(rows, name, lambda row: (row.case, row.device, row.host))
    return files


def refuse_repeats(rows: list[Row], name: str, key: Callable[[Row], Key]) -> dict[Key, Row]:
    found: dict[Key, Row] = {}
    for row in rows:
        if found.setdefault(key(row), row) != row:
            raise CommandError(f"{name}: two rows for {row.title}; give each run a file of its own")
    return found


def by_case(rows: list[Row], name: str) -> dict[tuple[str, str, int], Row]:
    return refuse_repeats(rows, name, lambda row: row.case)
