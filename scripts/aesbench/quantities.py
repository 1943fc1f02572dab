"""A numeric column or a counter, as `table` and `plot` show it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from . import columns, numbers, units
from .errors import CommandError
from .options import unknown
from .rows import Row, pairs

_COUNTER = "counters."
_OTHER_NAMES = {"throughput": "bytes_per_second", "latency": "latency_p50_seconds"}
_TITLES = {
    "bytes_per_second": "Throughput, end to end",
    "kernel_bytes_per_second": "Throughput, kernel",
    "messages_per_second": "Messages a second",
    "latency_p50_seconds": "Median latency of a burst",
    "latency_p99_seconds": "99th percentile of a burst's latency",
    "cycles_per_byte": "Cycles a byte",
}
_RATES = ("bytes_per_second", "kernel_bytes_per_second", "ci_low", "ci_high")
_COSTS_OF_A_PASS = ("seconds", "kernel_seconds", "cpu_seconds", "cycles", "joules")
# In one of these, every thread does a pass. Other costs are those of one thread's pass.
_WALL_TIMES = ("seconds", "kernel_seconds")
_OTHER_COSTS = ("cycles_per_byte", "latency_p50_seconds", "latency_p99_seconds", "setup_seconds")
_EXACT = {*columns.WHOLES, "verified_bytes", "iterations"} - {*_COSTS_OF_A_PASS}
# These follow from `seconds` alone, so the row's interval is theirs too.
_WITH_INTERVAL = ("bytes_per_second", "messages_per_second", "seconds")


class Unit(NamedTuple):
    name: str
    size: float


@dataclass(frozen=True)
class Quantity:
    name: str
    is_counter: bool = False

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name)

    @property
    def is_of_a_pass(self) -> bool:
        return not self.is_counter and self.name in _COSTS_OF_A_PASS

    def of(self, row: Row) -> float | None:
        if row.status != "ok":
            return None
        value: float | None = row.counter(self.name) if self.is_counter else getattr(row, self.name)
        return value

    def _units(self) -> list[Unit]:
        if self.name in _RATES:
            return [Unit("kB/s", 1e3), Unit("MB/s", 1e6), Unit("GB/s", 1e9)]
        if self.name.endswith("seconds"):
            return [Unit("ns", 1e-9), Unit("µs", 1e-6), Unit("ms", 1e-3), Unit("s", 1)]
        return [Unit("", 1), Unit("thousands", 1e3), Unit("millions", 1e6)]

    def unit_for(self, values: Iterable[float]) -> Unit:
        """One for all of them: the largest that leaves the least a digit before its point."""
        least = float(units.significant(min((abs(it) for it in values if it), default=0)))
        choices = self._units()
        floor = 1 if choices[0].name else 100  # a count keeps its digits for longer
        return next((unit for unit in choices[::-1] if least >= floor * unit.size), choices[0])

    def text(self, value: float) -> str:
        if self.name in _RATES:
            return units.rate(value)
        return units.duration(value) if self.name.endswith("seconds") else units.figure(value)

    def digits(self, row: Row, unit: Unit) -> str:
        """The number alone, and no more of it than the row holds."""
        value = (self.of(row) or 0) / unit.size
        if row.modelled and not self._units()[0].name and abs(value) >= 1000:
            return f"{value:.0f}"
        if self.name in _EXACT or (row.modelled and unit.size == 1 and value == int(value)):
            return units.significant(value, 15)
        return units.padded(value, units.digits_within(*row.interval))

    def speed(self, row: Row) -> tuple[float, float, float] | None:
        """A figure that is higher where the row is faster, with the ends of its interval."""
        if not (value := self.of(row)):
            return None
        if self.name in _COSTS_OF_A_PASS:
            value = row.bytes * (row.threads if self.name in _WALL_TIMES else 1) / value
        elif self.name in _OTHER_COSTS:
            value = 1 / value
        low, high = row.interval if self.name in _WITH_INTERVAL else (row.rate, row.rate)
        return value, value * (low / row.rate), value * (high / row.rate)

    def require_speed(self) -> None:
        known = (*_RATES, "messages_per_second", *_COSTS_OF_A_PASS, *_OTHER_COSTS)
        if self.is_counter or self.name not in known:
            raise CommandError(f"`{self.name}` is neither a rate nor a cost, so it has no speed-up")


def named(choice: str, rows: list[Row]) -> Quantity:
    """A column comes before a counter of its name, which `counters.NAME` still reaches."""
    name = choice.strip().lower().replace("-", "_")
    name = _OTHER_NAMES.get(name, name)
    if name in columns.NUMERIC:
        quantity = Quantity(name)
    else:
        counters = {
            counter.lower().replace("-", "_"): counter
            for row in rows
            for counter, value in pairs(row.counters).items()
            if numbers.is_finite(value)
        }
        if (counter := counters.get(name.removeprefix(_COUNTER))) is None:
            raise unknown("column or counter", choice, [*columns.NUMERIC, *counters.values()])
        quantity = Quantity(counter, is_counter=True)
    if all(quantity.of(row) is None for row in rows):
        ran = any(row.status == "ok" for row in rows)
        why = "these runs did not record it" if ran else "only `ok` rows have figures"
        raise CommandError(f"no row has `{quantity.name}`; {why}")
    return quantity
