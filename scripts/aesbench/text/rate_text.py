"""The report's rates, in the unit that its reader chose."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..results.rows import Row
from . import units

# Nearly every sentence and cell has a rate, so the choice is not handed from call to call.
_CHOSEN: ContextVar[str | None] = ContextVar("unit", default=None)


@contextmanager
def chosen(unit: str | None) -> Iterator[None]:
    token = _CHOSEN.set(unit)
    try:
        yield
    finally:
        _CHOSEN.reset(token)


def unit() -> str:
    return _CHOSEN.get() or "bytes"


def value(rate: float, case: Row) -> float:
    """From bytes a second, on the messages of that case."""
    return units.in_unit(rate, case.mean_length, unit())


def exactly(rate: float, case: Row, digits: int = 3) -> str:
    return units.RATE_TEXTS[unit()](value(rate, case), digits)


def within(rates: tuple[float, float, float], case: Row) -> str:
    """To the digits that the ends of its interval allow."""
    return exactly(rates[0], case, units.digits_within(*rates[1:]))


def of(row: Row) -> str:
    return within(row.rates, row)


def of_data(rate: float, digits: int = 3) -> str:
    """For a rate that belongs to no one length of message."""
    return units.bit_rate(8 * rate, digits) if unit() == "bits" else units.rate(rate, digits)


def unit_of_loads(case: Row) -> str:
    """By default, disks are sized in bytes and links in bits."""
    return _CHOSEN.get() or ("bytes" if case.is_for_disks else "bits")


def load(rate: float, case: Row) -> str:
    """An offered load, from bytes a second."""
    its = unit_of_loads(case)
    if its == "bits":
        return units.link_rate(rate)
    return units.RATE_TEXTS[its](units.in_unit(rate, case.mean_length, its))
