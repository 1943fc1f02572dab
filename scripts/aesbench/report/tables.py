"""A table of the report, in a form that both HTML and Markdown can show."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from ..results.rows import Row
from ..text import rate_text, units


@dataclass(frozen=True, slots=True)
class Figure:
    """A cell that sorts by its value."""

    text: str
    value: float | None

    def __str__(self) -> str:
        return self.text


Cells = tuple[str | Figure, ...]


@dataclass
class Table:
    """Its rows are made as they are written, so they can be read only once."""

    title: str
    about: str
    header: tuple[str, ...]
    rows: Iterable[Cells]


def without_empty(tables: Iterable[Table]) -> list[Table]:
    kept = []
    for table in tables:
        rows = iter(table.rows)
        if first := next(rows, None):
            table.rows = itertools.chain([first], rows)
            kept.append(table)
    return kept


def rate(row: Row) -> Figure:
    return Figure(rate_text.of(row), rate_text.value(row.rate, row))


def duration(value: float | None, digits: int = 3) -> Figure:
    return Figure(units.duration(value, digits) if value != 0 else "0", value)


def percent(value: float | None) -> Figure:
    return Figure(units.percent(value), value)


def count(value: int) -> Figure:
    return Figure(str(value), value)
