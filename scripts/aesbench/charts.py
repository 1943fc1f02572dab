"""The report's charts, as the data that templates/charts.js draws."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypedDict

from . import units
from .grouping import grouped
from .offload import BurstOffload, Offload, time_split
from .rows import Row
from .series import Series

_MAX_IN_LEAD = 10


class Mark(NamedTuple):
    x: float
    y: float
    text: str  # what pointing at it shows
    timing: str


class Line(TypedDict):
    label: str
    series: str  # whose colour it takes: a baseline has its accelerator's
    marks: Sequence[Mark]


class Bar(TypedDict):
    label: str
    text: str
    timing: str
    parts: Sequence[float]


class Chart(TypedDict, total=False):
    """It has lines and two axes, or else bars."""

    section: str
    title: str
    job: str
    x: str
    y: str
    lines: list[Line]
    bars: list[Bar]
    part_names: Sequence[str]


def _rate_text(row: Row) -> str:
    low, high = map(units.rate, row.interval)
    return units.rate_within(row.rates) + ("" if low == high else f" ({low} to {high})")


def _place_text(along: str, position: float) -> str:
    return units.exact_size(int(position)) if along == "size" else f"{along} {position:.0f}"


def _rate_line(label: str, along: str, rows: Iterable[tuple[float, Row]]) -> Line:
    marks = [
        Mark(x, row.rate, f"{_place_text(along, x)}: {_rate_text(row)}", row.timing)
        for x, row in rows
    ]
    return {"label": label, "series": label, "marks": marks}


def _along(along: str) -> Callable[[Series], Line]:
    return lambda it: _rate_line(it.label, along, zip(it.positions, it.rows, strict=True))


def _latency_line(series: Series) -> Line:
    marks = []
    for row in series.rows:
        latency = units.duration(row.latency, 2) + (
            "" if row.latency_p50_seconds else " (the mean)"
        )
        text = f"burst {row.burst}: {latency} at {units.rate_within(row.rates)}"
        marks.append(Mark(row.rate, row.latency, text, row.timing))
    return {"label": series.label, "series": series.label, "marks": marks}


def _by_panel(every: Iterable[Series]) -> Iterable[list[Series]]:
    return grouped(every, lambda series: series.panel).values()


def _line_charts(
    section: str, x: str, y: str, every: list[Series], line_of: Callable[[Series], Line]
) -> Iterator[Chart]:
    for members in _by_panel(every):
        lines = list(map(line_of, members))
        # A single burst draws no line, and its figures are in the tables.
        if x == "size" or any(len(line["marks"]) > 1 for line in lines):
            title, job = members[0].panel, members[0].first.job
            yield {"section": section, "title": title, "job": job, "x": x, "y": y, "lines": lines}


def _time_bar(series: Series, row: Row) -> Bar:
    place = row.place(along_bursts=bool(row.workload))
    return {
        "label": series.label,
        "text": f"{place}: {units.duration((row.seconds or 0) / row.calls, 2)} a call",
        "timing": row.timing,
        "parts": [float(units.significant(part or 0)) for part in time_split(row)],
    }


def details(
    sized: list[Series], by_burst: list[Series], by_keys: list[Series], accelerators: list[Series]
) -> Iterator[Chart]:
    yield from _line_charts("Rate against size", "size", "rate", sized, _along("size"))
    yield from _line_charts("Rate against burst", "burst", "rate", by_burst, _along("burst"))
    yield from _line_charts("Rate against keys", "keys", "rate", by_keys, _along("keys"))
    yield from _line_charts("Latency against rate", "rate", "latency", by_burst, _latency_line)
    for members in _by_panel(accelerators):
        bars = [_time_bar(it, row) for it in members for row in it.ends if row.kernel_seconds]
        if bars:
            yield {
                "section": "Where the time goes, in shares",
                "title": members[0].panel,
                "job": members[0].first.job,
                "bars": bars,
                "part_names": ("launch", "copies (may overlap the kernel)", "kernel", "rest"),
            }


def _baseline_lines(offloads: Iterable[Offload | BurstOffload], charted: set[str]) -> list[Line]:
    """Those that are not among the chart's own series."""
    lines: dict[str, Line] = {}
    for offload in offloads:
        race, baseline = offload.race, offload.baseline
        if not race or not baseline or (baseline.timing != "published" and charted):
            continue
        marks = []
        for row, ratio in zip(race.rows, race.ratios, strict=True):
            x = row.burst if isinstance(offload, BurstOffload) else row.size
            rate = row.rate / ratio.value
            marks.append(Mark(x, rate, units.rate(rate, 2), baseline.timing))
        name = baseline.name + (", in bulk" if baseline.bulk else "")
        label = f"Baseline of {offload.series.first.backend}: {name}"
        lines.setdefault(label, {"label": label, "series": offload.series.label, "marks": marks})
    return list(lines.values())


def _lead_by_keys(members: list[Series]) -> list[Line]:
    rows = defaultdict(list)
    for series in sorted(members, key=lambda series: series.first.keys):
        rows[series.label].append((series.first.keys, series.first))
    return [_rate_line(label, "keys", its) for label, its in rows.items()]


def _rate_bar(line: Line) -> Bar:
    mark = line["marks"][0]
    return {"label": line["label"], "text": mark.text, "timing": mark.timing, "parts": [mark.y]}


def lead(
    members: list[Series], offloads: Sequence[Offload | BurstOffload], is_workload: bool
) -> Chart:
    """One workload's fastest series, along the size, burst or keys that vary, or else as bars."""
    keys = min(series.first.keys for series in members)
    shown = [series for series in members if series.first.keys == keys]
    along = "burst" if is_workload else "size"
    varies = len({position for series in shown for position in series.positions}) > 1
    if not varies and len(shown) < len(members):
        along, lines, title, baselines = "keys", _lead_by_keys(members), "Rate against keys", []
    else:
        lines = list(map(_along(along), shown))
        title = f"Rate against {along}" if varies else "Rate"
        title += f", under {units.counted(keys, 'key')}" if is_workload else ""
        on_cpus = {series.label for series in shown if series.on_cpu}
        baselines = _baseline_lines(
            (it for it in offloads if it.series.first.keys == keys), on_cpus
        )

    lines.sort(key=lambda line: -max(mark.y for mark in line["marks"]))
    if len(lines) > _MAX_IN_LEAD:
        title += f": the fastest {_MAX_IN_LEAD} of {len(lines)}"
    lines = lines[:_MAX_IN_LEAD] + baselines[:_MAX_IN_LEAD]
    if varies or along == "keys":
        return {"title": title, "x": along, "y": "rate", "lines": lines}
    return {"title": title, "bars": list(map(_rate_bar, lines))}
