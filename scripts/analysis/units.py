"""Figures as people write them."""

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


def _scaled(value: float | None, units: tuple[str, ...], smallest: float) -> str:
    if value is None:
        return UNKNOWN
    value /= smallest
    for unit in units:
        if abs(value) < 999.5 or unit == units[-1]:
            break
        value /= 1000
    return f"{value:.{3 if abs(value) < 999.5 else 6}g} {unit}"


def rate(bytes_per_second: float | None) -> str:
    return _scaled(bytes_per_second, ("kB/s", "MB/s", "GB/s"), 1e3)


def bit_rate(bits_per_second: float | None) -> str:
    return _scaled(bits_per_second, ("kb/s", "Mb/s", "Gb/s"), 1e3)


def message_rate(per_second: float | None) -> str:
    return _scaled(per_second, ("msg/s", "kmsg/s", "Mmsg/s", "Gmsg/s"), 1)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 999.5 else f"{value:.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float | None) -> str:
    return _scaled(seconds, ("ns", "µs", "ms", "s"), 1e-9)


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.0%}"
