"""Gives each setting and counter a column of its own, for a data frame."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .results import columns, numbers
from .results.rows import pairs

_HOLDERS = ("settings", "counters")


def _pairs_in(record: Mapping[str, Any], holder: str) -> Mapping[str, str]:
    """pandas reads an empty cell as NaN."""
    cell = record.get(holder)
    return pairs(cell) if isinstance(cell, str) else {}


def _type_of(values: list[str]) -> Callable[[str], object]:
    """One for the whole column, so that it sorts."""
    if not all(map(numbers.is_finite, values)):
        return str
    return int if all(value.removeprefix("-").isdecimal() for value in values) else float


def expanded(records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    values: dict[tuple[str, str], list[str]] = {}
    for holder in _HOLDERS:
        for record in records:
            for name, value in _pairs_in(record, holder).items():
                values.setdefault((holder, name), []).append(value)

    short = {key: key[1].split(".", 1)[-1] if key[0] == "settings" else key[1] for key in values}
    uses = Counter([*columns.WANTED, *short.values()])
    rows = [dict(record) for record in records]
    for (holder, name), its in values.items():
        long = name if holder == "settings" else f"counters.{name}"
        column = short[holder, name] if uses[short[holder, name]] == 1 else long
        convert = _type_of(its)
        for row in rows:
            cell = _pairs_in(row, holder).get(name)
            row.setdefault(column, None if cell is None else convert(cell))
    return rows
