"""Groups rows into the lines of a chart."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .rows import Row, pairs


@dataclass
class Series:
    """One kernel's `ok` rows for one cipher and direction, by size."""

    label: str
    rows: list[Row]

    @property
    def first(self) -> Row:
        return self.rows[0]

    @property
    def timing(self) -> str:
        return " and ".join(dict.fromkeys(row.timing for row in self.rows))

    @property
    def on_cpu(self) -> bool:
        """Only a CPU has no time outside its kernel."""
        return not self.first.modelled and all(
            row.kernel_seconds == row.seconds for row in self.rows
        )


def host_name(host: str) -> str:
    facts = pairs(host)
    masks = [f"{name}={value}" for name, value in facts.items() if name.startswith("OPENSSL_")]
    cores = [f"{facts['cpus']} CPUs"] if "cpus" in facts else []
    return ", ".join([facts.get("cpu", host), *cores, *masks])


def group(files: dict[str, list[Row]]) -> list[Series]:
    """Shards join up; files that hold the same case stay apart, under their names."""
    by_file: dict[tuple[str, ...], dict[str, dict[int, Row]]] = defaultdict(
        lambda: defaultdict(dict)
    )
    for file, rows in files.items():
        for row in rows:
            if row.status == "ok":
                key = (row.name, row.work, row.device, "" if row.modelled else row.host)
                by_file[key][file][row.bytes] = row

    short_names = len({Path(file).name for file in files}) == len(files)
    found: list[tuple[Series, str]] = []
    for parts in by_file.values():
        joined = {size: row for part in parts.values() for size, row in part.items()}
        overlap = len(joined) < sum(map(len, parts.values()))
        for file, part in parts.items() if overlap else [("", joined)]:
            rows = [part[size] for size in sorted(part)]
            found.append((Series(rows[0].name, rows), Path(file).name if short_names else file))

    # Add only as much to a label as tells it from the others.
    details: list[Callable[[Row, str], str]] = [
        lambda row, _: row.device,
        lambda row, _: host_name(row.host),
        lambda _, file: file,
        lambda row, _: row.host,
    ]
    for detail in details:
        uses = Counter((series.label, series.first.work) for series, _ in found)
        clashing = {label for (label, _), count in uses.items() if count > 1}
        values = defaultdict(set)
        for series, file in found:
            values[series.label].add(detail(series.first, file))
        for series, file in found:
            if series.label in clashing and len(values[series.label]) > 1:
                series.label += f" ({detail(series.first, file)})"
    return [series for series, _ in found]
