"""Which old row stands against which new one, for `compare` and `gate`."""

import re
from collections.abc import Callable, Hashable

from ..grouping import grouped
from ..results.rows import Case, Row, pairs
from ..results.user_files import files_of

Pair = tuple[Row | None, Row | None]


def _kernel_whatever_its_files(row: Row) -> Hashable:
    """A library's other build is the same kernel, but a user's program is not the built-in one."""
    files = files_of(row)
    settings = tuple(pair for pair in pairs(row.settings).items() if pair[0] not in files)
    return row.backend, row.kernel, bool(row.program), settings, row.threads, row.depth, row.work


def _whatever_its_files(row: Row) -> Hashable:
    return _kernel_whatever_its_files(row), row.load


def _whatever_its_pass(row: Row) -> Hashable:
    """Such rows are not comparable, which says more than that one vanished and one is new."""
    without_digest = re.sub(r"@[0-9a-f]{8}$", "", row.mix)
    return _kernel_whatever_its_files(row), without_digest, row.keys, row.burst, row.load.offered


def _sole_rows(rows: dict[Case, Row], key: Callable[[Row], Hashable]) -> dict[Hashable, Row]:
    return {value: its[0] for value, its in grouped(rows.values(), key).items() if len(its) == 1}


def pair_up(old: dict[Case, Row], new: dict[Case, Row]) -> dict[Case, Pair]:
    """By the old row's case. Unequal cases pair only where each side has just one candidate."""
    partners = {case: case for case in old if case in new}
    for key in (_whatever_its_files, _whatever_its_pass):
        if len(partners) in (len(old), len(new)):
            break
        candidates = _sole_rows(new, key)
        for value, row in _sole_rows(old, key).items():
            if value in candidates:
                partners[row.case] = candidates[value].case
    paired: dict[Case, Pair] = {
        case: (row, new[partners[case]] if case in partners else None) for case, row in old.items()
    }
    taken = set(partners.values())
    return paired | {case: (None, row) for case, row in new.items() if case not in taken}


def change_of_files(old: Row | None, new: Row | None) -> str:
    """As in "old.so, then new.so". Empty if both ran the same."""
    if not old or not new or files_of(old) == files_of(new):
        return ""
    return ", then ".join(" ".join(files_of(row).values()) or "the default" for row in (old, new))
