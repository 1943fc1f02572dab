"""Figures as people write them."""

from collections.abc import Callable
from decimal import Decimal

UNKNOWN = "n/a"


def size(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024 or unit == "GiB":
            break
        count /= 1024
    return f"{count:.0f} B" if unit == "B" else f"{count:.4g} {unit}"


def exact_size(count: int) -> str:
    return (
        size(count)
        if count % 1024 == 0 and count % 1024 ** ((count.bit_length() - 1) // 10) == 0
        else f"{count} B"
    )


def about_size(count: float) -> str:
    """For a size that was found between two that were tried."""
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 995 or unit == "GiB":
            break
        count /= 1024
    return f"{significant(count, 2)} {unit}"


def significant(value: float, digits: int = 3) -> str:
    """Rounded, and never with an exponent."""
    return f"{Decimal(f'{value:.{digits}g}'):f}"


def padded(value: float, digits: int) -> str:
    """The same with its last zeros, as a column of figures or a ratio needs."""
    return f"{Decimal(f'{value:.{digits - 1}e}'):f}" if value else "0"


def digits_within(low: float, high: float) -> int:
    """How many digits a figure with this interval holds."""
    return 2 if high > 1.04 * low else 3


def _scaled(value: float | None, units: tuple[str, ...], smallest: float, digits: int = 3) -> str:
    if value is None:
        return UNKNOWN
    value = float(significant(value / smallest, digits))
    for unit in units:
        if abs(value) < 1000 or unit == units[-1]:
            break
        value /= 1000
    return f"{significant(value, digits)} {unit}"


def rate(bytes_per_second: float | None, digits: int = 3) -> str:
    return _scaled(bytes_per_second, ("kB/s", "MB/s", "GB/s"), 1e3, digits)


def bit_rate(bits_per_second: float | None, digits: int = 3) -> str:
    return _scaled(bits_per_second, ("kb/s", "Mb/s", "Gb/s"), 1e3, digits)


def link_rate(bytes_per_second: float) -> str:
    """An offered load, as --rate spells it."""
    return _scaled(8 * bytes_per_second, ("kbit/s", "Mbit/s", "Gbit/s"), 1e3)


def offered(bytes_per_second: float, is_for_disks: bool) -> str:
    """Disks are sized in bytes, and links in bits."""
    return rate(bytes_per_second) if is_for_disks else link_rate(bytes_per_second)


def message_rate(per_second: float | None, digits: int = 3) -> str:
    return _scaled(per_second, ("msg/s", "kmsg/s", "Mmsg/s", "Gmsg/s"), 1, digits)


def in_unit(bytes_per_second: float, message_bytes: float, unit: str) -> float:
    """For a value of --unit: bytes, bits or messages, each a second."""
    return bytes_per_second * {"bytes": 1, "bits": 8, "messages": 1 / message_bytes}[unit]


RATE_TEXTS: dict[str, Callable[..., str]] = {
    "bytes": rate,
    "bits": bit_rate,
    "messages": message_rate,
}


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 999.5 else significant(value)


def in_words(count: float) -> str:
    """As in "3.63 million"."""
    rounded = float(significant(count))
    return f"{significant(rounded / 1e6)} million" if rounded >= 1e6 else figure(rounded)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float | None, digits: int = 3) -> str:
    return _scaled(seconds, ("ns", "µs", "ms", "s"), 1e-9, digits)


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    return "over 99%" if 0.995 <= share < 1 else f"{round(100 * share)}%"


def listed(names: list[str], most: int = 3) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
