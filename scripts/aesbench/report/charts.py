"""The report's charts, as the data that templates/charts.js draws."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypedDict

from ..findings.offload import BurstOffload, Offload, time_split
from ..grouping import grouped
from ..results.rows import Row
from ..results.series import Series
from ..text import rate_text, units

_MAX_IN_LEAD = 10
_MAX_UNDER_LOAD = 6  # series, each of two lines


class Mark(NamedTuple):
    x: float
    y: float
    text: str  # what pointing at it shows
    timing: str
    remark: str = ""  # written beside it


class Line(TypedDict, total=False):
    label: str
    series: str  # whose colour it takes: a baseline has its accelerator's
    marks: Sequence[Mark]
    is_median: bool  # of the latencies whose p99 is another line, of the same label


class Bar(TypedDict, total=False):
    label: str
    text: str
    timing: str
    parts: Sequence[float]
    series: str  # whose colour it takes, if not its own
    tone: str  # or else a colour with a meaning: pick, plain or miss


class Axis(TypedDict, total=False):
    title: str
    unit: str
    scale: str  # doubling, linear, places, or by default as the figures span
    widest_linear: float  # span, if not 10 times
    names: Sequence[str]  # of its places


class Chart(TypedDict, total=False):
    """It has lines and two axes, or else bars."""

    section: str
    title: str
    job: str
    key: str  # how to read it
    x: Axis
    y: Axis
    lines: list[Line]
    guides: list[tuple[str, float, str]]  # each with its axis, its place there and its name
    bars: list[Bar]
    part_names: Sequence[str]


_ALONG: dict[str, Axis] = {
    "size": {"title": "Message size", "unit": "size", "scale": "doubling"},
    "burst": {"title": "Messages in a burst", "unit": "count", "scale": "doubling"},
    "keys": {"title": "Keys", "unit": "count", "scale": "doubling"},
    "threads": {"title": "Threads", "unit": "count", "scale": "linear"},
}
_LATENCY: Axis = {"title": "Median latency of a burst", "unit": "time"}


def rate_axis() -> Axis:
    return {"title": "Rate, end to end", "unit": rate_text.unit()}


def rate_mark(x: float, row: Row, place: str, remark: str = "") -> Mark:
    low, high = (rate_text.exactly(end, row) for end in row.interval)
    text = f"{place}: {rate_text.of(row)}" + ("" if low == high else f" ({low} to {high})")
    return Mark(x, rate_text.value(row.rate, row), text, row.timing, remark)


def _place_text(along: str, position: float) -> str:
    return units.exact_size(int(position)) if along == "size" else f"{along} {position:.0f}"


def _rate_line(label: str, along: str, rows: Iterable[tuple[float, Row]]) -> Line:
    marks = [rate_mark(x, row, _place_text(along, x)) for x, row in rows]
    return {"label": label, "series": label, "marks": marks}


def _along(along: str) -> Callable[[Series], Line]:
    return lambda it: _rate_line(it.label, along, zip(it.positions, it.rows, strict=True))


def _latency_line(series: Series) -> Line:
    marks = []
    for row in series.rows:
        kind = "median" if row.latency_p50_seconds else "mean"
        text = f"burst {row.burst}: {kind} {units.duration(row.latency, 2)} at {rate_text.of(row)}"
        marks.append(Mark(rate_text.value(row.rate, row), row.latency, text, row.timing))
    return {"label": series.label, "series": series.label, "marks": marks}


def _the_first(count: int, of: int, kind: str) -> str:
    """For the title of a chart that leaves some series out."""
    return f": the {kind} {count} of {of}" if of > count else ""


def of_scaling(members: list[Series]) -> Chart:
    """From the fastest series. Both axes are linear, so that perfect scaling is straight."""
    return {
        "title": "Rate against threads" + _the_first(_MAX_IN_LEAD, len(members), "fastest"),
        "x": _ALONG["threads"],
        "y": rate_axis() | {"scale": "linear"},
        "lines": list(map(_along("threads"), members[:_MAX_IN_LEAD])),
    }


def load_position(rate: float, case: Row) -> float:
    return units.in_unit(rate, case.mean_length, rate_text.unit_of_loads(case))


def latency_lines(
    label: str, rows: list[Row], scale: float = 1, is_projected: bool = False
) -> list[Line]:
    """Its p99 and p50 against offered load. Each load is multiplied by `scale`."""

    def marks(name: str, seconds_of: Callable[[Row], float | None]) -> list[Mark]:
        return [
            Mark(
                load_position(scale * row.offered_rate, row),
                time,
                f"{rate_text.load(scale * row.offered_rate, row)}: {name} {units.duration(time)}",
                "projected" if is_projected else row.timing,
            )
            for row in rows
            if (time := seconds_of(row))
        ]

    if behind := next((row for row in rows if row.fell_behind), None):
        label += f" (saturated at {rate_text.load(scale * behind.offered_rate, behind)})"
    tails = marks("p99", lambda row: row.latency_p99_seconds)
    medians = marks("p50", lambda row: row.latency_p50_seconds)
    if not tails:
        return []
    return [
        {"label": label, "series": label, "marks": tails},
        {"label": label, "series": label, "marks": medians, "is_median": True},
    ]


def of_latencies(title: str, lines: list[Line], case: Row) -> Chart:
    unit = rate_text.unit_of_loads(case)
    return {
        "section": "Latency against offered load",
        "title": title,
        "job": case.job,
        "key": "Thick lines are the p99. Thin ones, with hollow marks, are the p50.",
        "x": {
            "title": "Offered load",
            "unit": "link" if unit == "bits" else unit,
            "widest_linear": 30,
        },
        "y": {"title": "Latency of a message, with its wait", "unit": "time"},
        "lines": lines,
    }


def of_offered_loads(members: list[Series]) -> Chart:
    """The series that carried the most, with the lowest p99 there. Under one load, as bars."""

    def standing(series: Series) -> tuple[float, float]:
        return min(
            (-float(f"{row.offered_rate:.3g}"), row.latency_p99_seconds or 0)
            for row in series.rows
            if row.latency_p99_seconds
        )

    timed = sorted(
        (it for it in members if any(row.latency_p99_seconds for row in it.rows)), key=standing
    )
    case = timed[0].first
    if len({row.offered_text for series in members for row in series.rows}) == 1:
        bars = [_tail_bar(series) for series in timed]
        return {"title": f"p99 latency at {rate_text.load(case.offered_rate, case)}", "bars": bars}
    lines = [line for it in timed[:_MAX_UNDER_LOAD] for line in latency_lines(it.label, it.rows)]
    title = "p50 and p99 against offered load" + _the_first(_MAX_UNDER_LOAD, len(timed), "best")
    return of_latencies(title, lines, case)


def _tail_bar(series: Series) -> Bar:
    row = series.first
    median, tail = map(units.duration, (row.latency_p50_seconds, row.latency_p99_seconds))
    parts = [row.latency_p99_seconds or 0]
    return {
        "label": series.label,
        "text": f"{tail} (p50 {median})",
        "timing": row.timing,
        "parts": parts,
    }


def other_than(shown: list[Chart], more: Iterable[Chart]) -> Iterator[Chart]:
    """Leaves out each chart that has no point but those which are shown already."""

    def points(chart: Chart) -> Iterator[tuple[str, float, float]]:
        for line in chart.get("lines", []):
            yield from ((chart["x"]["title"], mark.x, mark.y) for mark in line["marks"])

    seen = {point for chart in shown for point in points(chart)}
    return (chart for chart in more if "bars" in chart or not seen.issuperset(points(chart)))


def _by_panel(every: Iterable[Series]) -> Iterable[list[Series]]:
    return grouped(every, lambda series: series.panel).values()


def _line_charts(
    section: str, x: Axis, y: Axis, every: list[Series], line_of: Callable[[Series], Line]
) -> Iterator[Chart]:
    for members in _by_panel(every):
        # A single size or burst draws no line, and its figures are in the tables.
        if any(len(series.rows) > 1 for series in members):
            lines = list(map(line_of, members))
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
    for name, every in (("size", sized), ("burst", by_burst), ("keys", by_keys)):
        yield from _line_charts(
            f"Rate against {name}", _ALONG[name], rate_axis(), every, _along(name)
        )
    yield from _line_charts(
        "Median latency against rate", rate_axis(), _LATENCY, by_burst, _latency_line
    )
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
            marks.append(
                Mark(
                    x, rate_text.value(rate, row), rate_text.exactly(rate, row, 2), baseline.timing
                )
            )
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
    title += _the_first(_MAX_IN_LEAD, len(lines), "fastest")
    lines = lines[:_MAX_IN_LEAD] + baselines[:_MAX_IN_LEAD]
    if varies or along == "keys":
        return {"title": title, "x": _ALONG[along], "y": rate_axis(), "lines": lines}
    return {"title": title, "bars": list(map(_rate_bar, lines))}
