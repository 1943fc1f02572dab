"""Reads result files. Only their rows are kept, never their text."""

import io
import itertools
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, TextIO, TypeVar

from ..errors import CommandError
from . import columns, csv_records, json_records, numbers
from .rows import Case, Row
from .source import MAX_FILE_BYTES, Record, Source, too_large
from .user_files import without_folders

Key = TypeVar("Key")
Item = TypeVar("Item")
# What to make of a file's records, given its decimal mark if that is known.
Convert = Callable[[Iterable[Record], str | None], list[Item]]


def _row(record: Record, mark: str | None, may_wait: bool = False) -> Row | None:
    place, cells = record
    try:
        return columns.row_of(cells, mark)
    except ValueError as error:
        if may_wait and isinstance(error, numbers.AmbiguousNumber):
            return None
        raise CommandError(f"{place}: {error}") from error


def _rows(records: Iterable[Record], mark: str | None) -> list[Row]:
    """A record with a number such as 1.024 waits until another shows the decimal mark."""
    rows: list[Row | None] = []
    waiting: dict[int, Record] = {}
    for record in records:
        mark = mark or numbers.decimal_mark(record[1].get(name, "") for name in columns.REALS)
        if (row := _row(record, mark, may_wait=True)) is None:
            waiting[len(rows)] = record
        rows.append(row)
    for at, record in waiting.items():
        rows[at] = _row(record, mark)
    return [row for row in rows if row]


def _whole_records(records: Iterable[Record], mark: str | None) -> list[dict[str, Any]]:
    """With the columns that a Row leaves out to save memory."""
    kept = list(records)
    rows = _rows(kept, mark)
    return [columns.record_of(row, cells) for row, (_, cells) in zip(rows, kept, strict=True)]


def _read_stream(file: TextIO, name: str, convert: Convert[Item]) -> list[Item]:
    source = Source(file, name)
    first_line = next((line for line in iter(source.piece, "") if line.strip()), None)
    if first_line is None:
        raise CommandError(f"{name}: the file is empty")
    if first_line.lstrip().startswith("{"):
        return convert(json_records.records(source, first_line), ".")
    return convert(csv_records.records(source, first_line), None)


def _read_file(path: Path, convert: Convert[Item]) -> list[Item]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(str(path))
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            return _read_stream(file, str(path), convert)
    except OSError as error:
        raise CommandError(f"'{path}': {error.strerror}") from error


def parse(text: str, name: str) -> list[Row]:
    return without_folders(_read_stream(io.StringIO(text, newline=None), name, _rows))


def parse_records(text: str, name: str) -> list[dict[str, Any]]:
    return _read_stream(io.StringIO(text, newline=None), name, _whole_records)


def read(path: Path) -> list[Row]:
    return _read_file(path, _rows)


def read_records(path: Path) -> list[dict[str, Any]]:
    return _read_file(path, _whole_records)


def holds_results(path: Path) -> bool:
    """By its columns alone, so that one with a damaged cell, or with no row yet, counts too."""

    def first_record(records: Iterable[Record], _: str | None) -> list[Record]:
        return list(itertools.islice(records, 1))

    try:
        first = _read_file(path, first_record) if path.is_file() else None
    except CommandError:
        return False
    return first is not None and all("versions" in cells for _, cells in first)


def read_all(paths: list[Path], by_date: bool = False) -> dict[str, list[Row]]:
    return checked({str(path): read(path) for path in paths}, by_date)


def checked(files: dict[str, list[Row]], by_date: bool = False) -> dict[str, list[Row]]:
    """A file may hold runs of one case under several labels, or for a trend `by_date`.

    A file with only a header, as from an empty shard, is fine beside others.
    """

    def run_of(row: Row) -> Hashable:
        return row.case, row.device, row.host, row.label, row.date if by_date else ""

    if not any(files.values()):
        raise CommandError(f"{next(iter(files))}: the file has no rows")
    for name, rows in files.items():
        refuse_repeats(rows, name, run_of)
    return {name: without_folders(rows) for name, rows in files.items()}


def refuse_repeats(rows: list[Row], name: str, key: Callable[[Row], Key]) -> dict[Key, Row]:
    found: dict[Key, Row] = {}
    for row in rows:
        if (earlier := found.setdefault(key(row), row)) is not row and earlier != row:
            raise CommandError(f"{name}: two rows for {row.title}; give each run a file of its own")
    return found


def by_case(rows: list[Row], name: str) -> dict[Case, Row]:
    return refuse_repeats(rows, name, lambda row: row.case)
