"""Groups rows into the lines of a chart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..grouping import grouped
from ..text import units
from .rows import Row, pairs
from .user_files import digests_of

Files = dict[str, list[Row]]


class Spot(NamedTuple):
    """Where a row is drawn."""

    panel: str
    label: str
    position: float
    device: str
    messages: int | None = None  # of a pass, where the whole line must have the same
    joins_builds: bool = False  # of a user's file, as a trend does


# A way to lay rows out. It gives None for a row that has no place in it.
Layout = Callable[[Row], Spot | None]


@dataclass(slots=True)
class Series:
    """One kernel's `ok` rows for one piece of work, in the order of their positions."""

    panel: str
    label: str
    short_label: str  # without the device, host or file that tells it from others
    file: str
    rows: list[Row]
    positions: list[float]

    @property
    def first(self) -> Row:
        return self.rows[0]

    @property
    def run(self) -> str:
        """The label that all its rows have, if there is one."""
        return self.first.label if len({row.label for row in self.rows}) == 1 else ""

    @property
    def ends(self) -> list[Row]:
        return self.rows[:1] + self.rows[1:][-1:]

    @property
    def peak(self) -> Row:
        return max(self.rows, key=lambda row: row.rate)

    @property
    def timing(self) -> str:
        return " and ".join(dict.fromkeys(row.timing for row in self.rows))

    @property
    def on_cpu(self) -> bool:
        return all(row.on_cpu for row in self.rows)


def ok_rows(files: Files) -> Iterator[Row]:
    return (row for rows in files.values() for row in rows if row.status == "ok")


def only(files: Files, keeps: Callable[[Row], bool]) -> Files:
    return {name: list(filter(keeps, rows)) for name, rows in files.items()}


def unpaced(files: Files) -> Files:
    """Without the figures of offered loads, which say nothing of speed. Their failures stay."""
    return only(files, lambda row: not row.is_paced or row.status != "ok")


def distinct_rows(files: Files) -> list[Row]:
    return list(dict.fromkeys(row for rows in files.values() for row in rows))


def host_name(host: str) -> str:
    facts = pairs(host)
    masks = [f"{name}={value}" for name, value in facts.items() if name.startswith("OPENSSL_")]
    cores = [f"{facts['cpus']} CPUs"] if "cpus" in facts else []
    return ", ".join([facts.get("cpu", host), *cores, *masks])


def by_size(row: Row) -> Spot | None:
    """Plain sizes only: a workload's `bytes` is no message's size."""
    return None if row.workload else Spot(row.job, row.name, row.bytes, row.device)


def by_message_size(row: Row) -> Spot | None:
    """Plain sizes, and workloads of one length."""
    if row.message_bytes is None:
        return None
    label = f"{row.name} keys={row.keys} burst={row.burst}" if row.workload else row.name
    return Spot(row.job, label, row.message_bytes, row.device)


def by_burst(row: Row) -> Spot:
    panel = f"{row.job}: {row.mix}, {units.counted(row.keys, 'key')}"
    return Spot(panel, row.name, row.burst, row.device)


def by_keys(row: Row) -> Spot:
    """Only the keys change along a line, since a larger pass costs time too."""
    panel = f"{row.job}: {row.mix}, burst {row.burst}"
    return Spot(panel, row.name, row.keys, row.device, row.messages)


def messages_of(row: Row) -> str:
    """What it was given, but for the burst and the pace."""
    if not row.workload:
        return units.exact_size(row.bytes)
    return f"{row.workload}, {units.counted(row.keys, 'key')}"


def case_panel(row: Row) -> str:
    """For an axis along which the messages and the burst stay the same."""
    return f"{row.job}: {messages_of(row)}" + (f", burst {row.burst}" if row.workload else "")


def by_threads(row: Row) -> Spot:
    """A hybrid CPU's device is named after the cores at work, so it changes along the line."""
    return Spot(case_panel(row), row.name_on_any_threads, row.threads, "", row.messages)


def by_offered_load(row: Row) -> Spot | None:
    if not row.is_paced:
        return None
    label = f"{row.name} burst={row.burst}" if row.workload else row.name
    return Spot(f"{row.job}: {messages_of(row)}", label, row.offered_rate, row.device, row.messages)


def of_workloads(files: Files, layout: Layout) -> Layout:
    """Narrows a layout to workloads, and each plain size N that stands beside a workload Nx1."""
    workloads = {(row.work, row.workload) for row in ok_rows(files) if row.workload}
    return lambda row: layout(row) if (row.work, row.mix) in workloads else None


class _Mark(NamedTuple):
    position: float
    row: Row
    file: str


# What may tell apart two rows in one place.
_RUNS: list[Callable[[_Mark], Hashable]] = [
    lambda mark: mark.row.label,
    lambda mark: mark.file,
    lambda mark: mark.row.messages,
]


def _untangle(marks: list[_Mark], keys: list[Callable[[_Mark], Hashable]]) -> Iterator[list[_Mark]]:
    """Splits a line by each key in turn, for as long as it has two rows in one place."""
    if not keys or len({mark.position for mark in marks}) == len(marks):
        yield marks
        return
    for part in grouped(marks, keys[0]).values():
        yield from _untangle(part, keys[1:])


def _line_key(row: Row, spot: Spot) -> tuple[str, ...]:
    masks = [f"{name}={mask}" for name, mask in row.masks.items() if mask != "unset"]
    versions = pairs(row.versions)
    machine = ("", "") if row.modelled else (row.host, versions.get("method", ""))
    label = " ".join([spot.label, *masks])
    code = row.kernel, *([] if spot.joins_builds else digests_of(row))
    return spot.panel, label, spot.device, str(spot.messages), *machine, *code


def _tell_apart(found: list[Series]) -> None:
    """Adds only as much to a label as tells it from the others in its panel."""
    details: list[Callable[[Series], str]] = [
        lambda series: series.run or "no label",
        lambda series: series.first.device,
        lambda series: host_name(series.first.host),
        lambda series: f"called as {series.first.kernel}",
        lambda series: series.file,
        lambda series: series.first.host,
        lambda series: units.counted(series.first.messages, "message"),
    ]
    for detail in details:
        uses = Counter((series.label, series.panel) for series in found)
        values = defaultdict(set)
        for series in found:
            if uses[series.label, series.panel] > 1:
                values[series.label, series.panel].add(detail(series))
        helped = {label for (label, _), seen in values.items() if len(seen) > 1}
        for series in found:
            if series.label in helped:
                series.label += f" ({detail(series)})"


def _placed(rows: list[Row], layout: Layout) -> Iterable[tuple[Row, Spot]]:
    """A row that a file repeats counts once."""
    return dict.fromkeys(
        (row, spot) for row in rows if row.status == "ok" and (spot := layout(row))
    )


def short_names(files: Files) -> dict[str, str]:
    """Without their folders, if that tells them apart."""
    are_distinct = len({Path(file).name for file in files}) == len(files)
    return {file: Path(file).name if are_distinct else file for file in files}


def group(files: Files, layout: Layout) -> list[Series]:
    """Shards join up; runs of the same case stay apart, under their labels or files."""
    names = short_names(files)
    lines = defaultdict(list)
    for path, rows in files.items():
        file = names[path]
        for row, spot in _placed(rows, layout):
            lines[_line_key(row, spot)].append(_Mark(spot.position, row, file))

    found = []
    for (panel, label, *_), line in lines.items():
        for marks in _untangle(line, _RUNS):
            marks.sort(key=lambda mark: mark.position)
            rows, positions = [mark.row for mark in marks], [mark.position for mark in marks]
            sources = list(dict.fromkeys(mark.file for mark in marks))
            file = sources[0] if len(sources) == 1 else f"{len(sources)} files"
            found.append(Series(panel, label, label, file, rows, positions))
    _tell_apart(found)
    return found
