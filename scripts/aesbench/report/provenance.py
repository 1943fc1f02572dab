"""When, where and how the rows were measured."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..findings.history import moment_of
from ..grouping import grouped
from ..results.rows import Row, pairs
from ..results.series import Files, host_name, short_names
from ..text import rate_text, units

_MOST_NAMED = 12
# The pairs of `versions` that are no software, with the option that each stands for.
_OPTIONS = {"seed": "seed", "on_cpus": "CPUs"}
_NOT_SOFTWARE = (*_OPTIONS, "usable_cpus", "method", "profile", "board", "aes_instructions")


class Provenance(NamedTuple):
    in_brief: str
    facts: list[tuple[str, str]]


def _some(texts: Iterable[str], between: str = ", ", most: int = _MOST_NAMED) -> str:
    distinct = list(dict.fromkeys(filter(None, texts)))
    more = [f"and {len(distinct) - most} more"] if len(distinct) > most else []
    return between.join([*distinct[:most], *more])


def _span(numbers: Iterable[float], text: Callable[[float], str] = str) -> str:
    """Each of a few, or else the ends."""
    ordered = sorted(set(numbers))
    if len(ordered) > 4:
        return f"{text(ordered[0])} to {text(ordered[-1])}"
    return _some(map(text, ordered))


def _when(rows: list[Row], form: str) -> str:
    moments = sorted(filter(None, map(moment_of, {row.date for row in rows})))
    return " to ".join(dict.fromkeys(format(it, form) for it in moments[:1] + moments[-1:]))


def _machine(rows: list[Row]) -> str:
    host, board = rows[0].host, pairs(rows[0].versions).get("board", "")
    return _some([board, host_name(host), pairs(host).get("system", "")])


def _versions(rows: list[Row]) -> dict[str, list[tuple[str, str]]]:
    every = (
        pair for text in dict.fromkeys(row.versions for row in rows) for pair in pairs(text).items()
    )
    return grouped(every, lambda pair: pair[0])


def _software(rows: list[Row]) -> Iterator[str]:
    for name, its in _versions(rows).items():
        values = [it[:12] if name.endswith("_sha256") else it for _, it in its if it != "unset"]
        if name not in _NOT_SOFTWARE and values:
            yield f"{name} {_some(values, ' or ', 3)}"


def _options(rows: list[Row]) -> Iterator[str]:
    workloads, paced = [row for row in rows if row.workload], [row for row in rows if row.is_paced]
    timed = [row for row in rows if row.repetitions and not row.modelled]
    versions = _versions(rows)
    given = {
        "cipher": _some(row.cipher for row in rows),
        "direction": _some(row.direction for row in rows),
        "sizes": _span(
            (row.bytes for row in rows if not row.workload), lambda it: units.exact_size(int(it))
        ),
        "workload": _some(row.workload for row in rows),
        "keys": _span(row.keys for row in workloads),
        "burst": _span(row.burst for row in workloads),
        "messages in a pass": _span(row.messages for row in workloads),
        "threads": _span(row.threads for row in rows),
        "depth": _span(row.depth for row in rows) * any(row.depth > 1 for row in rows),
        "offered load": _span(
            (row.offered_rate for row in paced), lambda it: rate_text.load(it, paced[0])
        ),
        "arrivals": _some(pairs(row.settings).get("arrivals", "poisson") for row in paced),
        "repetitions": _span(row.repetitions for row in timed),
        **{
            option: _some(it for _, it in versions.get(name, []))
            for name, option in _OPTIONS.items()
        },
    }
    settings = (
        pair for text in dict.fromkeys(row.settings for row in rows) for pair in pairs(text).items()
    )
    for name, its in grouped(settings, lambda pair: pair[0]).items():
        given.setdefault(name, _some(value for _, value in its))
    return (f"{name} {text}" for name, text in given.items() if text)


def of(files: Files) -> Provenance:
    """From the cases that ran."""
    rows = [row for its in files.values() for row in its if row.status in ("ok", "failed")]
    real = [row for row in rows if not row.modelled]
    by_host = grouped(real, lambda row: row.host)
    timings = units.listed(
        [it for it in dict.fromkeys(row.timing for row in rows) if it] or ["run"], 4
    )
    where = host_name(real[0].host) if len(by_host) == 1 else f"{len(by_host)} machines"
    in_brief = _some(
        [timings.capitalize() + f" on {where}" * bool(real), _when(rows, "%Y-%m-%d")], "; "
    )
    facts = {
        "When": _when(rows, "%Y-%m-%d %H:%M UTC") or "The rows do not say.",
        "Machine": _some(map(_machine, by_host.values()), "; "),
        "Devices": _some((row.device for row in real if not row.on_cpu), "; "),
        "Models": _some((row.device for row in rows if row.modelled), "; "),
        "Software": _some(_software(rows), "; ", 3 * _MOST_NAMED),
        "Options": _some(_options(rows), "; ", 3 * _MOST_NAMED),
        "Labels": _some(row.label for row in rows),
        "Files": _some(short_names(files).values()),
    }
    return Provenance(
        f"{in_brief}." * bool(rows), [(name, text) for name, text in facts.items() if text]
    )
