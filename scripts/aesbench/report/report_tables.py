"""The report's answers for plain sizes, and its caveats."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..findings import challenges
from ..findings.baselines import Baselines
from ..findings.offload import Offload, fixed_cost, time_split
from ..findings.ranking import Podium, contest_of, enter
from ..results.rows import Row
from ..results.series import Series, host_name
from ..text import rate_text, units
from . import tables
from .tables import Cells, Figure, Table


def offload_table(offloads: list[Offload]) -> Table:
    return Table(
        "Does offloading pay?",
        "Rates are end to end, with launch and copies. Ranges are 95% intervals. A published "
        "baseline keeps its last rate past its last size. min_bytes is the value for the OpenSSL "
        "provider. Choose another baseline with --baseline.",
        (
            "Accelerator",
            "Cipher",
            "Timing",
            "Pays?",
            "Baseline",
            "Against a rival cipher, and all cores",
            "At the largest size",
            "Fixed cost",
            "Peak rate",
            "Host CPU saved",
            "min_bytes",
            "Against the paper's baseline",
        ),
        (
            (
                it.series.label,
                it.series.first.job,
                it.series.timing,
                Figure(it.verdict, it.race.break_even() if it.race else None),
                f"{it.baseline.label}, {it.baseline.timing}" if it.baseline else "none",
                challenges.in_words(it.challenges),
                Figure(it.race.ratios[-1].rounded, it.race.ratios[-1].value)
                if it.race
                else units.UNKNOWN,
                tables.duration(fixed_cost(it.series.rows), digits=2),
                tables.rate(it.series.peak),
                tables.percent(it.race.cpu_saved() if it.race else None),
                Figure(str(it.min_bytes or units.UNKNOWN), it.min_bytes),
                it.verdict_in_the_paper,
            )
            for it in offloads
        ),
    )


def _contests(
    ranked: list[Series], baselines: Baselines
) -> Iterator[tuple[Row, dict[int, Podium]]]:
    """For each machine and piece of work: one of its rows, and the fastest two at each size."""
    contests: dict[object, tuple[Row, dict[int, Podium]]] = {}
    for series in ranked:
        _, podiums = contests.setdefault(contest_of(series.first), (series.first, {}))
        rival = baselines.of(series) if series.first.modelled else None
        for row in series.rows:
            podium = podiums.setdefault(row.bytes, Podium())
            enter(podium, series, row)
            # A bulk rate is no figure for this size.
            by_size = rival and rival.timing == "published" and not rival.bulk
            if rival and by_size and (rates := rival.at(row.bytes)):
                podium.add(rates, rival.label, "published")
    return iter(contests.values())


def _spans(ranked: list[Series], baselines: Baselines) -> Iterator[Cells]:
    for row, podiums in _contests(ranked, baselines):
        in_order = sorted(podiums.items(), key=lambda item: item[0])
        for winner, run in itertools.groupby(in_order, key=lambda item: item[1].winner):
            sizes, tops = zip(*run, strict=True)
            span = " to ".join(dict.fromkeys(map(units.exact_size, (sizes[0], sizes[-1]))))
            machine = host_name(contest_of(row).machine)
            case = replace(row, bytes=sizes[-1])
            rate = Figure(tops[-1].span(case), rate_text.value(tops[-1].rates[0], case))
            yield machine, row.job, Figure(span, sizes[0]), winner, rate, tops[-1].lead


def fastest_table(ranked: list[Series], baselines: Baselines) -> Table:
    return Table(
        "The fastest at each size",
        "Rate and lead are at the end of each span. Models are ranked apart from real machines, "
        "and so is each number of threads.",
        ("Machine", "Cipher", "Sizes", "Fastest", "Rate", "Lead over the next"),
        _spans(ranked, baselines),
    )


def time_table(accelerators: list[Series]) -> Table:
    # A plain size may also be the first burst of a workload's series.
    ends = {id(row): (series, row) for series in accelerators for row in series.ends}
    return Table(
        "Where the time goes",
        "These times are for one call, at the smallest and largest size or burst. Copies that "
        "overlap the kernel make the parts add up to more than the whole.",
        ("Accelerator", "Cipher", "Case", "Timing", "Whole", "Launch", "Copy", "Kernel", "Rest"),
        (
            (
                series.label,
                row.job,
                Figure(row.load_text, row.burst if row.workload else row.bytes),
                row.timing,
                *(
                    tables.duration(part and part / row.calls, units.digits_within(*row.interval))
                    for part in (row.seconds, *time_split(row))
                ),
            )
            for series, row in ends.values()
        ),
    )


def caveat_table(rows: Iterable[Row]) -> Table:
    def caveat(row: Row) -> tuple[str, str]:
        if row.status != "ok":
            return row.status, row.caveat
        if row.fell_back:
            return "no interrupt", "the CPU probably did the engine's work, so it is not ranked"
        if row.timing == "emulated":
            return "emulated", "it is not the real device's time, so it is not ranked"
        if row.timing == "extrapolated":
            return "extrapolated", "only a part was simulated, and then scaled up"
        return ", ".join(row.disturbances) or "note", row.caveat

    counts = Counter((row.name, row.device, *caveat(row)) for row in rows)
    return Table(
        "Caveats",
        "These cases have no figures, or have figures that you should read with care.",
        ("Kernel", "Device", "Kind", "Why", "Cases"),
        (
            (*key, Figure(str(count), count))
            for key, count in counts.items()
            if key[2:] != ("note", "")
        ),
    )


def series_table(every: list[Series]) -> Table:
    return Table(
        "Series",
        "Each series is shown with its peak rate, end to end.",
        ("Series", "Cipher", "Device", "Timing", "Sizes", "Peak rate"),
        (
            (
                series.label,
                series.first.job,
                series.first.device,
                series.timing,
                f"{units.exact_size(series.first.bytes)} to "
                f"{units.exact_size(series.rows[-1].bytes)}",
                tables.rate(series.peak),
            )
            for series in every
        ),
    )
