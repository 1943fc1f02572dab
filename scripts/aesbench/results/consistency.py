"""Checks an `ok` row against itself, since spreadsheets round numbers and drop decimal points."""

import itertools
import math
from typing import Any

from . import numbers

_EXACT = 1e-9
_COARSEST = 0.011  # three significant digits
_CURE = "if a spreadsheet saved this file, use the one that aesbench wrote"

# Far more than a second of a real pass can hold of each.
_MOST_PER_SECOND = {
    "cpu_seconds": 100,
    "latency_p50_seconds": 100,
    "latency_p99_seconds": 100,
    "latency_p999_seconds": 100,
    "cycles_per_byte": 1e11,
    "joules": 1e4,
}
_PERCENTILES = ("latency_p50_seconds", "latency_p99_seconds", "latency_p999_seconds")


class _Figures:
    """A row's values, beside the cells that they were read from."""

    def __init__(self, values: dict[str, Any], cells: dict[str, str], mark: str | None) -> None:
        self.values = values
        self.cells = cells
        self.mark = mark

    def precision(self, column: str) -> float:
        return numbers.precision(self.cells[column], self.mark)

    def quote(self, column: str) -> str:
        return f"`{column}` '{self.cells[column][:40]}'"

    def contradiction(self, column: str, other: str) -> ValueError:
        return ValueError(f"{self.quote(column)} does not fit {self.quote(other)}; {_CURE}")


def _most_precise(row: _Figures, times: dict[str, float]) -> str:
    """Of columns that each give the time, and differ by no more than their rounding."""
    best = min(times, key=row.precision)
    for column, seconds in times.items():
        slack = row.precision(column) + row.precision(best) + _EXACT
        if not math.isclose(seconds, times[best], rel_tol=slack):
            raise ValueError(
                f"{row.quote(column)} contradicts {row.quote(best)}, given `bytes` "
                f"{row.values['bytes']} and `threads` {row.values['threads']}; {_CURE}"
            )
    if row.precision(best) > _COARSEST:
        raise ValueError(f"{row.quote(best)} has lost digits; {_CURE}")
    return best


def _settle_time(row: _Figures, time: str, amounts: dict[str, int]) -> float:
    """A time and its rates say one thing, so the one with the most digits restores the others.

    `amounts` holds what each rate counts. Gives the relative error that may remain.
    """
    values = row.values
    times = {time: values[time]} if values[time] else {}
    times |= {rate: amount / values[rate] for rate, amount in amounts.items() if values[rate]}
    if not times:
        return 0.0
    if math.isclose(min(times.values()), max(times.values()), rel_tol=_EXACT):
        values[time] = next(iter(times.values()))
        # Rounded figures can agree by chance. Only a spreadsheet writes a capital E.
        resaved = any("E" in row.cells[column] for column in times)
        return min(_COARSEST, *map(row.precision, times)) if resaved else 0.0
    best = _most_precise(row, times)
    values[time] = times[best]
    values.update({rate: amount / times[best] for rate, amount in amounts.items()})
    return row.precision(best)


def _samples_allow(row: _Figures, rate: float) -> bool:
    try:
        samples = [numbers.real(cell, row.mark) for cell in row.cells["samples"].split(";")]
    except (KeyError, ValueError):
        return False
    return bool(rate * min(samples) <= 2 * row.values["bytes"] * row.values["threads"])


def _settle_interval(row: _Figures, rounding: float) -> None:
    values = row.values
    rate = values["bytes_per_second"]
    for end, clamp in (("ci_low", min), ("ci_high", max)):
        if values[end] and values[end] != clamp(values[end], rate):
            if not math.isclose(values[end], rate, rel_tol=row.precision(end) + rounding + _EXACT):
                raise row.contradiction(end, "bytes_per_second")
            values[end] = rate

    # A true interval this wide is as wide below the rate, or ends at one of the samples.
    above = (values["ci_high"] or rate) / rate
    below = rate / (values["ci_low"] or rate)
    if above > 100 * below and not _samples_allow(row, values["ci_high"]):
        raise row.contradiction("ci_high", "bytes_per_second")


def _check_magnitudes(row: _Figures) -> None:
    """Only a number with three decimals or more can be taken for grouped digits."""
    values = row.values
    for column, most in _MOST_PER_SECOND.items():
        if (values[column] or 0) >= 1000:
            in_a_pass = values[column] * (values["bytes"] if column == "cycles_per_byte" else 1)
            if in_a_pass > most * values["seconds"]:
                raise row.contradiction(column, "seconds")

    for lower, higher in itertools.pairwise(_PERCENTILES):
        if values[lower] and values[higher] and values[lower] > values[higher]:
            slack = row.precision(lower) + row.precision(higher)
            if not math.isclose(values[lower], values[higher], rel_tol=slack):
                raise row.contradiction(lower, higher)


def reconcile(values: dict[str, Any], cells: dict[str, str], mark: str | None) -> None:
    """Restores rounded figures in `values`, and raises a ValueError for those past repair."""
    row = _Figures(values, cells, mark)
    all_bytes, all_messages = (values[name] * values["threads"] for name in ("bytes", "messages"))
    rates = {"bytes_per_second": all_bytes, "messages_per_second": all_messages}

    values["rounding"] = _settle_time(row, "seconds", rates)
    error = _settle_time(row, "kernel_seconds", {"kernel_bytes_per_second": all_bytes})
    slack = error + values["rounding"] + _EXACT
    if math.isclose(values["kernel_seconds"] or 0, values["seconds"], rel_tol=slack):
        # That the two are equal marks an older file's CPU rows, so they stay equal.
        values["kernel_seconds"] = values["seconds"]
    _settle_interval(row, values["rounding"])
    _check_magnitudes(row)
