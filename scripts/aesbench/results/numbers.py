"""Numbers as spreadsheets save them: decimal commas, grouped digits, rounded exponents."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal

_LARGEST = 1e100  # so that no ratio of two figures overflows
_SPACERS = re.compile(r"[\s'’]")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_PLAIN = re.compile(r"\+?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?")


class AmbiguousNumber(ValueError):
    """It can be read once the file's decimal mark is known."""


def is_finite(text: str) -> bool:
    """For the value of a pair, which no spreadsheet rewrites."""
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that can be read only one way."""
    for cell in cells:
        marks = re.findall("[.,]", cell)
        if marks and marks.count(marks[-1]) == 1 and not _AMBIGUOUS.fullmatch(cell):
            return str(marks[-1])
    return None


def _normal(cell: str, mark: str | None) -> str:
    if _PLAIN.fullmatch(cell) and not _AMBIGUOUS.fullmatch(cell):
        return cell
    text = _SPACERS.sub("", cell)
    if _AMBIGUOUS.fullmatch(text):
        if mark is None:
            raise AmbiguousNumber(
                "could have a decimal point or a thousands separator; save it without grouping"
            )
        text = text if mark in text else re.sub("[.,]", "", text)
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    text = text.replace(",", ".")
    if not _PLAIN.fullmatch(text):
        raise ValueError("is not a number of zero or more")
    return text


def real(cell: str, mark: str | None) -> float:
    value = float(_normal(cell, mark))
    if value and not 1 / _LARGEST < value < _LARGEST:
        raise ValueError("is too large" if value > 1 else "is too small")
    return value


def precision(cell: str, mark: str | None) -> float:
    """One unit of the last digit, over the value. A whole number's last zeros may be padding."""
    text = _normal(cell, mark)
    value = Decimal(text) if "." in text.removesuffix(".0") else Decimal(text).normalize()
    return float(Decimal(10) ** int(value.as_tuple().exponent) / value) if value else math.inf


def whole(cell: str, mark: str | None) -> int:
    if len(cell) < 20 and cell.isdecimal():
        return int(cell)
    value = Decimal(_normal(cell, mark))
    if int(value.as_tuple().exponent) > 0:
        raise ValueError("has lost digits; save the column as a plain number")
    if value != value.to_integral_value() or value >= 2**64:
        raise ValueError("is not a whole number within 64 bits")
    return int(value)
