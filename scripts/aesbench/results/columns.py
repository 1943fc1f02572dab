"""Turns a record's cells into a row."""

import dataclasses
import sys
from collections.abc import Callable
from typing import Any

from . import consistency, numbers
from .rows import DIRECTIONS, FORMAT, STATUSES, TIMINGS, Aside, Count, Name, Positive, Row, pairs


def _count(cell: str, mark: str | None) -> int:
    if (value := numbers.whole(cell, mark)) == 0:
        raise ValueError("is zero")
    return value


def _positive(cell: str, mark: str | None) -> float:
    if (value := numbers.real(cell, mark)) == 0:
        raise ValueError("is zero; was it saved with too few decimals?")
    return value


def _aside(cell: str, mark: str | None) -> float | None:
    try:
        return numbers.real(cell, mark)
    except ValueError:
        return None


# For each type of field: how to read a cell, and what an empty one means.
_NEVER_EMPTY = dataclasses.MISSING
_TYPES: dict[object, tuple[Callable[[str, str | None], object], object]] = {
    str: (lambda cell, _: sys.intern(cell), ""),
    Name: (lambda cell, _: sys.intern(cell.lower()), ""),
    Count: (_count, _NEVER_EMPTY),
    Positive: (_positive, None),
    Aside: (_aside, None),
    float | None: (numbers.real, None),
    int | None: (numbers.whole, None),
}

_FIELDS = [field for field in dataclasses.fields(Row) if field.metadata.get("column", True)]
_READERS = {field.name: _TYPES[field.type] for field in _FIELDS}
_DEFAULTS = {field.name: field.default for field in _FIELDS if field.default is not _NEVER_EMPTY}

REQUIRED = ("format", *(name for name in _READERS if name not in _DEFAULTS))
WANTED = (*REQUIRED, *_DEFAULTS, "samples")
NUMERIC = [field.name for field in _FIELDS if field.type not in (str, Name)]
WHOLES = [field.name for field in _FIELDS if field.type in (Count, int | None)]
REALS = [field.name for field in _FIELDS if field.type in (Positive, float | None)]


def _complaint(column: str, cell: str, error: ValueError) -> ValueError:
    return type(error)(f"`{column}` '{cell[:40]}' {error}")


def _check_format(cells: dict[str, str], mark: str | None) -> None:
    try:
        number = numbers.whole(cells.get("format", str(FORMAT)), mark)
    except ValueError as error:
        raise _complaint("format", cells["format"], error) from error
    if number != FORMAT:
        raise ValueError(
            f"format {number} is not one that this aesbench reads (up to {FORMAT}); "
            "use a newer aesbench"
        )
    for column in REQUIRED:
        if column not in cells:
            raise ValueError(f"the column `{column}` is missing")


def _values(cells: dict[str, str], mark: str | None) -> dict[str, Any]:
    values = {}
    for column, (read, when_empty) in _READERS.items():
        if cell := cells.get(column):
            try:
                values[column] = read(cell, mark)
            except ValueError as error:
                raise _complaint(column, cell, error) from error
        elif (value := _DEFAULTS.get(column, when_empty)) is _NEVER_EMPTY:
            raise ValueError(f"`{column}` is empty")
        else:
            values[column] = value
    return values


def _check_load(values: dict[str, Any], cells: dict[str, str]) -> None:
    """A pass that lost part of its description would pass for another case."""
    for column in ("keys", "burst", "messages"):
        if values["workload"] and not cells.get(column):
            raise ValueError(f"a workload's row needs `{column}`")
        if not values["workload"] and values[column] > 1:
            raise ValueError(f"`{column}` is {values[column]}, so the row needs its `workload`")
    if "mean_burst" in pairs(values["counters"]) and not values["offered_messages_per_second"]:
        raise ValueError("a row of an offered load needs `offered_messages_per_second`")


def _fill_in(values: dict[str, Any]) -> None:
    """What an older file lacks, where its other columns give it."""
    if not values["messages_per_second"]:
        values["messages_per_second"] = values["messages"] * values["threads"] / values["seconds"]
    if values["cycles_per_byte"] is None and values["cycles"]:
        values["cycles_per_byte"] = values["cycles"] / values["bytes"]
        values["cycles_source"] = "counter" if values["timing"] == "measured" else "model"


def row_of(cells: dict[str, str], mark: str | None) -> Row:
    """Raises a ValueError that names the column and the cause."""
    _check_format(cells, mark)
    values = _values(cells, mark)
    _check_load(values, cells)
    for column, known in (("status", STATUSES), ("direction", DIRECTIONS)):
        if values[column] not in known:
            raise ValueError(f"`{column}` '{values[column][:40]}' is not one of {', '.join(known)}")
    if values["status"] == "ok":
        if values["timing"] not in TIMINGS or not (
            values["seconds"] and values["bytes_per_second"]
        ):
            raise ValueError("an `ok` row needs a known timing, seconds and a rate")
        consistency.reconcile(values, cells, mark)
        _fill_in(values)
    samples = cells.get("samples", "")
    return Row(**values, repetitions=samples.count(";") + bool(samples))


def record_of(row: Row, cells: dict[str, str]) -> dict[str, Any]:
    """Every column by its name. `samples` stays as the file has it."""
    record: dict[str, Any] = {"format": FORMAT} | {name: getattr(row, name) for name in _READERS}
    for name in ("verified_bytes", "iterations"):
        record[name] = None if (count := getattr(row, name)) is None else int(count)
    return record | {"samples": cells.get("samples", "")}
