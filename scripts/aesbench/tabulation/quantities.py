"""A numeric column or a counter, as `table` and `plot` show it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..errors import CommandError
from ..options import unknown
from ..results import columns, numbers
from ..results.rows import Row, pairs
from ..text import units

_COUNTER = "counters."
_OTHER_NAMES = {"throughput": "bytes_per_second", "latency": "latency_p50_seconds"}
_TITLES = {
    "bytes_per_second": "Throughput, end to end",
    "kernel_bytes_per_second": "Throughput, kernel",
    "messages_per_second": "Messages a second",
    "latency_p50_seconds": "Median latency of a {}",
    "latency_p99_seconds": "99th percentile of a {}'s latency",
    "latency_p999_seconds": "99.9th percentile of a {}'s latency",
    "cycles_per_byte": "Cycles a byte",
}
_LATENCIES = ("latency_p50_seconds", "latency_p99_seconds", "latency_p999_seconds")
_RATES = ("bytes_per_second", "kernel_bytes_per_second", "ci_low", "ci_high")
_COSTS_OF_A_PASS = ("seconds", "kernel_seconds", "cpu_seconds", "cycles", "joules")
# In one of these, every thread does a pass. Other costs are those of one thread's pass.
_WALL_TIMES = ("seconds", "kernel_seconds")
_OTHER_COSTS = ("cycles_per_byte", *_LATENCIES, "setup_seconds")
_EXACT = {*columns.WHOLES, "verified_bytes", "iterations"} - {*_COSTS_OF_A_PASS}
# These follow from `seconds` alone, so the row's interval is theirs too.
_WITH_INTERVAL = ("bytes_per_second", "messages_per_second", "seconds")


class Unit(NamedTuple):
    name: str
    size: float


EACH_ITS_OWN = Unit("", 0)  # for figures that are too far apart to share a unit

_TIME_UNITS = [Unit("ns", 1e-9), Unit("µs", 1e-6), Unit("ms", 1e-3), Unit("s", 1)]
_COUNT_UNITS = [Unit("", 1), Unit("thousands", 1e3), Unit("millions", 1e6)]
_RATE_UNITS = {
    "bytes": [Unit("kB/s", 1e3), Unit("MB/s", 1e6), Unit("GB/s", 1e9)],
    "bits": [Unit("kb/s", 1e3), Unit("Mb/s", 1e6), Unit("Gb/s", 1e9)],
    "messages": [Unit("msg/s", 1), Unit("kmsg/s", 1e3), Unit("Mmsg/s", 1e6)],
}


@dataclass(frozen=True)
class Quantity:
    name: str
    source: Literal["column", "counter", "derived"] = "column"
    rate_unit: str = "bytes"  # as --unit
    latency_of: str = "burst"

    @property
    def title(self) -> str:
        known = self.source == "column" and self.name in _TITLES
        return _TITLES[self.name].format(self.latency_of) if known else self.name

    @property
    def heading(self) -> str:
        """Its name, which says the unit of a rate."""
        if self.name in _RATES and self.rate_unit != "bytes":
            is_named = "bytes" in self.name
            in_unit = self.name.replace("bytes", self.rate_unit)
            return in_unit if is_named else f"{self.name}_{self.rate_unit}_per_second"
        return self.name

    @property
    def is_of_a_pass(self) -> bool:
        return self.source == "column" and self.name in _COSTS_OF_A_PASS

    @property
    def follows_the_load(self) -> bool:
        """An offered load sets it, whatever the kernel's speed."""
        return self.source == "column" and self.name in (*_RATES, *_WITH_INTERVAL)

    def of(self, row: Row) -> float | None:
        if row.status != "ok":
            return None
        if self.source == "counter":
            return row.counter(self.name)
        if self.source == "derived":
            cell = dict(row.derived).get(self.name, "")
            return float(cell) if numbers.is_finite(cell) else None
        value: float | None = getattr(row, self.name)
        if value and self.name in _RATES:
            return units.in_unit(value, row.mean_length, self.rate_unit)
        return value

    def _units(self) -> list[Unit]:
        if self.name in _RATES:
            return _RATE_UNITS[self.rate_unit]
        return _TIME_UNITS if self.name.endswith("seconds") else _COUNT_UNITS

    def unit_for(self, values: Iterable[float]) -> Unit:
        """One for all of them: the largest that leaves the least a digit before its point."""
        sizes = [abs(it) for it in values if it] or [0]
        least, choices = float(units.significant(min(sizes))), self._units()
        floor = 100 if choices is _COUNT_UNITS else 1  # a count keeps its digits for longer
        unit = next((unit for unit in choices[::-1] if least >= floor * unit.size), choices[0])
        too_long = max(sizes) / unit.size >= (1e4 if choices is _TIME_UNITS else 1e5)
        has_larger = choices is not _COUNT_UNITS and unit is not choices[-1]
        return EACH_ITS_OWN if too_long and has_larger else unit

    def text(self, value: float) -> str:
        if self.name in _RATES:
            return units.RATE_TEXTS[self.rate_unit](value)
        return units.duration(value) if self.name.endswith("seconds") else units.figure(value)

    def digits(self, row: Row, unit: Unit) -> str:
        """No more of the number than the row holds. It has a unit only if there is none for all."""
        if unit is EACH_ITS_OWN:
            own = self.unit_for([self.of(row) or 0])
            return f"{self.digits(row, own)} {own.name}"
        value = (self.of(row) or 0) / unit.size
        if row.modelled and self._units() is _COUNT_UNITS and abs(value) >= 1000:
            return f"{value:.0f}"
        if self.name in _EXACT or (row.modelled and unit.size == 1 and value == int(value)):
            return units.significant(value, 15)
        return units.padded(value, units.digits_within(*row.interval))

    def speed(self, row: Row) -> tuple[float, float, float] | None:
        """A figure that is higher where the row is faster, with the ends of its interval."""
        if not (value := self.of(row)) or (row.is_paced and self.follows_the_load):
            return None
        if self.name in _COSTS_OF_A_PASS:
            value = row.bytes * (row.threads if self.name in _WALL_TIMES else 1) / value
        elif self.name in _OTHER_COSTS:
            value = 1 / value
        low, high = row.interval if self.name in _WITH_INTERVAL else (row.rate, row.rate)
        return value, value * (low / row.rate), value * (high / row.rate)

    def require_speed(self) -> None:
        known = (*_RATES, "messages_per_second", *_COSTS_OF_A_PASS, *_OTHER_COSTS)
        if self.source != "column" or self.name not in known:
            raise CommandError(f"`{self.name}` is neither a rate nor a cost, so it has no speed-up")


def latency_of(rows: Iterable[Row]) -> str:
    """What the latency columns of these rows time."""
    return " or ".join(sorted({"message" if row.is_paced else "burst" for row in rows}))


def derived_column(choice: str, rows: list[Row]) -> str | None:
    """The name that a user's data frame has for it."""
    return next((name for row in rows for name, _ in row.derived if name.lower() == choice), None)


def named(choice: str, rows: list[Row], unit: str = "bytes") -> Quantity:
    """A column comes before a counter of its name, which `counters.NAME` still reaches."""
    name = choice.strip().lower().replace("-", "_")
    name = _OTHER_NAMES.get(name, name)
    if unit != "bytes" and name not in _RATES:
        raise CommandError(f"--unit is for a rate in bytes; leave it out with `{name}`")
    if unit == "cycles":
        name, unit = "cycles_per_byte", "bytes"
    if derived := derived_column(choice, rows):
        quantity = Quantity(derived, "derived")
    elif name in columns.NUMERIC:
        quantity = Quantity(name, rate_unit=unit, latency_of=latency_of(rows))
    else:
        counters = {
            counter.lower().replace("-", "_"): counter
            for row in rows
            for counter, value in pairs(row.counters).items()
            if numbers.is_finite(value)
        }
        if (counter := counters.get(name.removeprefix(_COUNTER))) is None:
            raise unknown("column or counter", choice, [*columns.NUMERIC, *counters.values()])
        quantity = Quantity(counter, "counter")
    if all(quantity.of(row) is None for row in rows):
        if quantity.source == "derived":
            raise CommandError(f"the column `{quantity.name}` holds no number")
        ran = any(row.status == "ok" for row in rows)
        why = "these runs did not record it" if ran else "only `ok` rows have figures"
        raise CommandError(f"no row has `{quantity.name}`; {why}")
    return quantity
