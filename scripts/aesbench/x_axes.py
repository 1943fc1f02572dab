"""What `plot` can put on the x axis, and where each row then stands."""

import dataclasses
from collections import defaultdict

from . import figure, numbers
from .errors import CommandError
from .figure import Axis
from .options import unknown
from .rows import Row, pairs
from .series import Files, Layout, Spot, by_burst, by_keys, by_message_size, of_workloads, ok_rows

View = tuple[Axis, Layout]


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
        raise unknown("x axis", choice, ["size", "burst", "keys", "depth", *known])
    return choice if choice in known else matches[0]


def _setting_view(name: str, files: Files) -> View:
    values = list(dict.fromkeys(_knobs(row)[name] for row in ok_rows(files) if name in _knobs(row)))
    if all(map(numbers.is_finite, values)):
        places, axis = {value: float(value) for value in values}, Axis(name)
    else:
        places, axis = {value: at for at, value in enumerate(values)}, Axis(name, categories=values)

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
            return figure.SIZE
        if len(bursts[its]) > 1:
            return figure.BURST
        if len(keys[its]) > 1:
            return figure.KEYS
        return figure.DEPTH if len(depths[its]) > 1 else figure.BARS

    def view(axis: Axis, layout: Layout) -> View:
        return axis, lambda row: layout(row) if axis_of(row) is axis else None

    return [
        view(figure.SIZE, by_message_size),
        view(figure.BURST, by_burst),
        view(figure.KEYS, by_keys),
        view(figure.DEPTH, _by_depth),
        view(figure.BARS, _alone),
    ]


def views(choice: str | None, files: Files) -> list[View]:
    """For the value of --x."""
    if choice is None:
        return _automatic_views(files)
    if choice == "size":
        if {row.message_bytes for row in ok_rows(files)} == {None}:
            raise CommandError("these workloads have no one message size; use --x burst or keys")
        return [(figure.SIZE, by_message_size)]
    if choice in ("burst", "keys"):
        if {row.workload for row in ok_rows(files)} == {""}:
            raise CommandError(f"--x {choice} needs the rows of a sweep with --{choice}")
        axis, layout = (figure.BURST, by_burst) if choice == "burst" else (figure.KEYS, by_keys)
        return [(axis, of_workloads(files, layout))]
    if choice == "depth":
        if {row.depth for row in ok_rows(files)} == {1}:
            raise CommandError(
                "--x depth needs the rows of a sweep with --depth, on a backend that can have "
                "several bursts in flight"
            )
        return [(figure.DEPTH, _by_depth)]
    return [_setting_view(_knob_named(choice, files), files)]
