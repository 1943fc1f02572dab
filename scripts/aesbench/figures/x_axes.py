"""What `plot` can put on the x axis, and where each row then stands."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable

from ..errors import CommandError
from ..findings import history
from ..grouping import grouped
from ..options import unknown
from ..results import numbers
from ..results.rows import Row, pairs
from ..results.series import (
    Files,
    Layout,
    Spot,
    by_burst,
    by_keys,
    by_message_size,
    by_offered_load,
    of_workloads,
    ok_rows,
)
from ..tabulation import quantities
from ..text import units
from . import curves
from .curves import Axis

View = tuple[Axis, Layout]
_NAMED_AXES = ("size", "burst", "keys", "depth", "rate", *history.AXES)


def _alone(row: Row) -> Spot:
    return Spot(f"{by_burst(row).panel}, burst {row.burst}", row.name, 0, row.device)


def _by_depth(row: Row) -> Spot:
    """As along the keys, a line joins only equal passes."""
    label = dataclasses.replace(row, depth=1).name
    return Spot(_alone(row).panel, label, row.depth, row.device, row.messages)


def _knobs(row: Row) -> dict[str, str]:
    return {**pairs(row.settings), "threads": str(row.threads)}


def _knob_named(choice: str, files: Files) -> str:
    known = {name for row in ok_rows(files) for name in _knobs(row)}
    matches = [name for name in known if choice == name.partition(".")[2]]
    if choice not in known and len(matches) != 1:
        raise unknown("x axis", choice, [*_NAMED_AXES, *known])
    return choice if choice in known else matches[0]


def _axis_for(name: str, cells: Iterable[str]) -> tuple[Axis, dict[str, float]]:
    """With the place of each value: a number's own, or else the next one."""
    values = list(dict.fromkeys(cells))
    if all(map(numbers.is_finite, values)):
        return Axis(name, shows_scaling=True), {value: float(value) for value in values}
    return Axis(name, categories=values), {value: at for at, value in enumerate(values)}


def _setting_view(name: str, files: Files) -> View:
    axis, places = _axis_for(name, (it[name] for it in map(_knobs, ok_rows(files)) if name in it))

    def layout(row: Row) -> Spot | None:
        if name not in _knobs(row):
            return None
        others = [f"{key}={value}" for key, value in pairs(row.settings).items() if key != name]
        rest = dataclasses.replace(
            row, settings=";".join(others), threads=1 if name == "threads" else row.threads
        )
        subject = rest.name
        if name.endswith(".program"):
            subject = subject.replace(f":{row.kernel}", " user's program", 1)
        place = places[_knobs(row)[name]]
        # A model's device is named after its settings, so it changes along the line.
        if row.workload:
            return Spot(_alone(rest).panel, subject, place, "")
        return Spot(rest.job, f"{subject} at {row.load_text}", place, "")

    return axis, layout


def _automatic_views(files: Files) -> list[View]:
    """Sizes where there are several. Each other workload gets what varies in it, or else bars."""
    sizes, bursts, keys = defaultdict(set), defaultdict(set), defaultdict(set)
    depths = defaultdict(set)
    for row in ok_rows(files):
        if row.message_bytes:
            sizes[row.work].add(row.message_bytes)
        bursts[row.work, row.mix].add(row.burst)
        keys[row.work, row.mix].add(row.keys)
        depths[row.work, row.mix].add(row.depth)
    workloads = {(row.work, row.workload) for row in ok_rows(files)}

    def axis_of(row: Row) -> Axis:
        its = row.work, row.mix
        if row.message_bytes and (len(sizes[row.work]) > 1 or its not in workloads):
            return curves.SIZE
        if len(bursts[its]) > 1:
            return curves.BURST
        if len(keys[its]) > 1:
            return curves.KEYS
        return curves.DEPTH if len(depths[its]) > 1 else curves.BARS

    def view(axis: Axis, layout: Layout) -> View:
        return axis, lambda row: layout(row) if axis_of(row) is axis else None

    return [
        view(curves.SIZE, by_message_size),
        view(curves.BURST, by_burst),
        view(curves.KEYS, by_keys),
        view(curves.DEPTH, _by_depth),
        view(curves.BARS, _alone),
    ]


def _trend_view(name: str, files: Files) -> View:
    timeline = history.Timeline(files, name)
    axis = curves.DATE if name == "date" else Axis("Label", categories=timeline.names)
    return axis, timeline.spot


def _views_of_one_load(choice: str | None, files: Files) -> list[View]:
    if choice is None:
        return _automatic_views(files)
    if choice in history.AXES:
        return [_trend_view(choice, files)]
    if choice == "size":
        if {row.message_bytes for row in ok_rows(files)} == {None}:
            raise CommandError(
                "these workloads have messages of several sizes; use --x burst or keys"
            )
        return [(curves.SIZE, by_message_size)]
    if choice in ("burst", "keys"):
        if {row.workload for row in ok_rows(files)} == {""}:
            raise CommandError(f"--x {choice} needs the rows of a sweep with --{choice}")
        axis, layout = (curves.BURST, by_burst) if choice == "burst" else (curves.KEYS, by_keys)
        return [(axis, of_workloads(files, layout))]
    if choice == "depth":
        if {row.depth for row in ok_rows(files)} == {1}:
            raise CommandError(
                "--x depth needs the rows of a sweep with --depth, on a backend that can have "
                "several bursts in flight"
            )
        return [(curves.DEPTH, _by_depth)]
    return [_setting_view(_knob_named(choice, files), files)]


def _offered_view(files: Files, unit: str | None) -> View:
    """Without a unit, as the load of a disk or a link is usually given."""
    rows = [row for row in ok_rows(files) if row.is_paced]
    if not rows:
        raise CommandError("--x rate needs the rows of a sweep with --rate")
    unit = unit or ("bytes" if all(row.is_for_disks for row in rows) else "bits")
    text = units.link_rate if unit == "bits" else units.RATE_TEXTS[unit]
    axis = Axis("Offered load", text, is_a_load=True)

    def layout(row: Row) -> Spot | None:
        spot = by_offered_load(row)
        if spot and unit == "messages":
            return spot._replace(position=row.offered_messages_per_second or 0)
        return spot

    return axis, layout


def _choices_of(row: Row) -> dict[str, object]:
    """Its value on each x axis."""
    size = {"size": row.message_bytes} if row.message_bytes else {}
    counts = {"burst": row.burst, "keys": row.keys, "depth": row.depth}
    return {**_knobs(row), **size, **counts, "rate": row.load.offered, "label": row.label}


def _what_it_follows(cells: dict[Row, str]) -> str:
    """Of the axes along which a user's column changes, the one with the most values."""
    choices = {row: _choices_of(row) for row in cells}

    def length(name: str) -> int:
        def all_else(row: Row) -> tuple[object, ...]:
            others = sorted(item for item in choices[row].items() if item[0] != name)
            return (
                row.backend,
                row.kernel,
                row.work,
                None if row.message_bytes else row.mix,
                *others,
            )

        lines = grouped((row for row in cells if name in choices[row]), all_else).values()
        return max(
            min(len({cells[row] for row in line}), len({choices[row][name] for row in line}))
            for line in lines
        )

    # Every row has its threads, so they serve where the column follows no axis.
    names = ["threads", *(name for its in choices.values() for name in its)]
    return max(dict.fromkeys(names), key=length)


def _derived_views(name: str, files: Files) -> list[View]:
    """A column of the user's takes the place of the axis that it follows."""
    cells = {row: cell for row in ok_rows(files) if (cell := dict(row.derived).get(name))}
    if not cells:
        raise CommandError(f"the column `{name}` is empty in every `ok` row")
    axis, places = _axis_for(name, cells.values())

    def moved(layout: Layout) -> Layout:
        def to_its_cell(row: Row) -> Spot | None:
            spot, cell = layout(row), dict(row.derived).get(name)
            return spot._replace(position=places[cell]) if spot and cell else None

        return to_its_cell

    return [(axis, moved(layout)) for _, layout in _views(_what_it_follows(cells), files)]


def _with_loads_apart(axis: Axis, layout: Layout) -> View:
    """Along any other axis, each offered load has a panel of its own."""

    def apart(row: Row) -> Spot | None:
        spot = layout(row)
        if not spot or not row.is_paced:
            return spot
        return spot._replace(panel=f"{spot.panel}, offered {row.offered_text}")

    return axis, apart


def _views(choice: str | None, files: Files, unit: str | None = None) -> list[View]:
    if choice == "rate":
        return [_offered_view(files, unit)]
    return [_with_loads_apart(*view) for view in _views_of_one_load(choice, files)]


def views(choice: str | None, files: Files, unit: str | None = None) -> list[View]:
    """For the values of --x and --unit."""
    if choice and (derived := quantities.derived_column(choice, list(ok_rows(files)))):
        return _derived_views(derived, files)
    return _views(choice, files, unit)
