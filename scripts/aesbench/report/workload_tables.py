"""The report's answers for workloads."""

from collections.abc import Iterable, Iterator

from ..findings import challenges
from ..findings.baselines import Rates
from ..findings.offload import BurstOffload
from ..findings.ranking import Contest, Podium, contest_of, enter, timing_of
from ..results.rows import Load, Row
from ..results.series import Series, host_name
from ..text import rate_text, units
from . import tables
from .tables import Cells, Figure, Table

_LOAD_HEADER = ("Cipher", "Workload", "Keys", "Burst", "Messages")


def _load_cells(row: Row) -> Cells:
    return row.job, row.mix, *map(tables.count, (row.keys, row.burst, row.messages))


def _message_rate(rates: Rates, load: Load) -> Figure:
    per_second = rates[0] * load.messages / load.bytes
    return Figure(units.message_rate(per_second, units.digits_within(*rates[1:])), per_second)


def _winning_rates(podium: Podium, case: Row) -> Cells:
    slowest, fastest = (_message_rate(rates, case.load) for rates in podium.ends)
    return (
        Figure(podium.span(case), rate_text.value(podium.rates[0], case)),
        Figure(" to ".join(dict.fromkeys((slowest.text, fastest.text))), fastest.value),
    )


def _offload_cells(offload: BurstOffload) -> Cells:
    row, race, baseline = offload.series.first, offload.race, offload.baseline
    return (
        offload.series.label,
        row.job,
        row.mix,
        tables.count(row.keys),
        offload.series.timing,
        Figure(offload.verdict, offload.pays_from),
        f"{baseline.label}, {baseline.timing}" if baseline else "none",
        challenges.in_words(offload.challenges),
        Figure(f"{race.ratios[-1].rounded} at {race.rows[-1].burst}", race.ratios[-1].value)
        if race
        else units.UNKNOWN,
        tables.percent(race.cpu_saved() if race else None),
    )


def offload_table(offloads: Iterable[BurstOffload]) -> Table:
    return Table(
        "Does offloading a workload pay?",
        "Rates are end to end, on the same messages, keys and burst. By default, a device is "
        "compared with the fastest CPU thread of its own host, or else with a published rate. "
        "Ranges are 95% intervals.",
        (
            "Accelerator",
            "Cipher",
            "Workload",
            "Keys",
            "Timing",
            "Pays?",
            "Baseline",
            "Against a rival cipher, and all cores",
            "At the largest burst",
            "Host CPU saved",
        ),
        map(_offload_cells, offloads),
    )


def _winners(ranked: list[Series]) -> Iterator[Cells]:
    podiums: dict[tuple[Contest, Load], tuple[Row, Podium]] = {}
    for series in ranked:
        for row in series.rows:
            _, podium = podiums.setdefault((contest_of(row), row.load), (row, Podium()))
            enter(podium, series, row)
    for (contest, _), (row, podium) in podiums.items():
        yield (
            host_name(contest.machine),
            *_load_cells(row),
            podium.winner,
            *_winning_rates(podium, row),
            podium.lead,
        )


def fastest_table(ranked: list[Series]) -> Table:
    return Table(
        "The fastest on each workload",
        "Kernels are compared only if they ran the same messages, keys, burst and threads. "
        "Models are ranked apart from real machines.",
        ("Machine", *_LOAD_HEADER, "Fastest", "Rate", "Messages a second", "Lead over the next"),
        _winners(ranked),
    )


def _cycles(row: Row) -> Figure:
    if row.cycles_per_byte is None:
        return Figure(units.UNKNOWN, None)
    source = f" ({row.cycles_source})" if row.cycles_source else ""
    digits = units.digits_within(*row.interval)
    return Figure(units.significant(row.cycles_per_byte, digits) + source, row.cycles_per_byte)


def figures_table(every: list[Series]) -> Table:
    return Table(
        "Workloads",
        "Rates are end to end. The latency is that of one burst, from submission to completion. "
        "Cycles are the device's, or one CPU core's, with their source.",
        (
            "Series",
            *_LOAD_HEADER,
            "Timing",
            "Rate",
            "Messages a second",
            "Latency, p50",
            "Latency, p99",
            "Cycles a byte",
        ),
        (
            (
                series.label,
                *_load_cells(row),
                timing_of(row),
                tables.rate(row),
                _message_rate(row.rates, row.load),
                tables.duration(row.latency_p50_seconds, units.digits_within(*row.interval)),
                tables.duration(row.latency_p99_seconds, 3 if row.modelled else 2),
                _cycles(row),
            )
            for series in every
            for row in series.rows
        ),
    )
