"""The report's answers, as tables that both HTML and Markdown can show."""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass

from . import units
from .baselines import Baselines, Rates
from .offload import Offload, fixed_cost, time_split
from .ratio import Ratio
from .rows import Row
from .series import Series, host_name


@dataclass(frozen=True)
class Figure:
    """A cell that sorts by its value."""

    text: str
    value: float | None

    def __str__(self) -> str:
        return self.text


@dataclass
class Table:
    title: str
    about: str
    header: tuple[str, ...]
    rows: list[tuple[str | Figure, ...]]


def _rate(value: float | None) -> Figure:
    return Figure(units.rate(value), value)


def _duration(value: float | None) -> Figure:
    return Figure(units.duration(value), value)


def offload_table(offloads: list[Offload]) -> Table:
    return Table(
        "Does offloading pay?",
        "End to end, with launch and copies. Ranges are 95% intervals. A published baseline keeps "
        "its last rate past its last size. min_bytes is the value for the OpenSSL provider. "
        "Choose another baseline with --baseline.",
        (
            "Accelerator",
            "Cipher",
            "Timing",
            "Pays?",
            "Baseline",
            "At the largest size",
            "Fixed cost",
            "Peak rate",
            "Host CPU saved",
            "min_bytes",
        ),
        [
            (
                it.series.label,
                it.series.first.work,
                it.series.timing,
                Figure(it.verdict, it.race.break_even() if it.race else None),
                f"{it.baseline.label}, {it.baseline.timing}" if it.baseline else "none",
                Figure(str(it.race.ratios[-1]), it.race.ratios[-1].value)
                if it.race
                else units.UNKNOWN,
                _duration(fixed_cost(it.series.rows)),
                _rate(max(row.rate for row in it.series.rows)),
                Figure(units.percent(it.cpu_saved), it.cpu_saved),
                Figure(str(it.min_bytes or units.UNKNOWN), it.min_bytes),
            )
            for it in offloads
        ],
    )


Entrant = tuple[Rates, str]


def _entrants(
    ranked: list[Series], baselines: Baselines
) -> dict[tuple[str, str], dict[int, set[Entrant]]]:
    """By machine and cipher, then size. A model meets only its own kind and its paper's CPU."""
    fields: dict[tuple[str, str], dict[int, set[Entrant]]] = defaultdict(lambda: defaultdict(set))
    for series in ranked:
        first = series.first
        machine = f"{first.backend} model" if first.modelled else first.host
        rival = baselines.of(series) if first.modelled else None
        for row in series.rows:
            field = fields[machine, first.work][row.bytes]
            field.add(((row.rate, *row.interval), f"{series.label}, {row.timing}"))
            if rival and rival.timing == "published" and (rates := rival.at(row.bytes)):
                field.add((rates, f"{rival.label}, published"))
    return fields


def fastest_table(ranked: list[Series], baselines: Baselines) -> Table:
    rows: list[tuple[str | Figure, ...]] = []
    for (machine, work), field in _entrants(ranked, baselines).items():
        podiums = [(size, sorted(field[size], reverse=True)[:2]) for size in sorted(field)]
        for winner, run in itertools.groupby(podiums, key=lambda podium: podium[1][0][1]):
            sizes, tops = zip(*run, strict=True)
            (rates, _), *second = tops[-1]
            span = " to ".join(dict.fromkeys(map(units.exact_size, (sizes[0], sizes[-1]))))
            lead = f"{Ratio.of(rates, second[0][0])} {second[0][1]}" if second else "no rival"
            rows.append(
                (host_name(machine), work, Figure(span, sizes[0]), winner, _rate(rates[0]), lead)
            )
    return Table(
        "The fastest at each size",
        "Rate and lead are at the end of each span. Models are ranked apart from real machines.",
        ("Machine", "Cipher", "Sizes", "Fastest", "Rate", "Lead over the next"),
        rows,
    )


def time_table(offloads: list[Offload]) -> Table:
    return Table(
        "Where the time goes",
        "One message, at the smallest and largest size. Copies that overlap the kernel make "
        "the parts add up to more than the whole.",
        ("Accelerator", "Cipher", "Size", "Timing", "Whole", "Launch", "Copy", "Kernel", "Rest"),
        [
            (
                it.series.label,
                row.work,
                Figure(units.exact_size(row.bytes), row.bytes),
                row.timing,
                _duration(row.seconds),
                *map(_duration, time_split(row)),
            )
            for it in offloads
            for row in dict.fromkeys((it.series.rows[0], it.series.rows[-1]))
        ],
    )


def caveat_table(rows: list[Row]) -> Table:
    def caveat(row: Row) -> tuple[str, str]:
        if row.status != "ok":
            return row.status, row.note
        if row.timing == "emulated":
            return "emulated", "right output, but the time says nothing of the target: not ranked"
        if row.timing == "extrapolated":
            return "extrapolated", "scaled from the model's steady state"
        return "note", row.note

    counts = Counter((row.name, row.device, *caveat(row)) for row in rows)
    return Table(
        "Caveats",
        "Cases without figures, and figures to read with care.",
        ("Kernel", "Device", "Kind", "Why", "Cases"),
        [
            (*key, Figure(str(count), count))
            for key, count in counts.items()
            if key[2:] != ("note", "")
        ],
    )


def series_table(every: list[Series]) -> Table:
    return Table(
        "Series",
        "Each with its peak rate, end to end.",
        ("Series", "Cipher", "Device", "Timing", "Sizes", "Peak rate"),
        [
            (
                series.label,
                series.first.work,
                series.first.device,
                series.timing,
                f"{units.exact_size(series.first.bytes)} to "
                f"{units.exact_size(series.rows[-1].bytes)}",
                _rate(max(row.rate for row in series.rows)),
            )
            for series in every
        ],
    )
