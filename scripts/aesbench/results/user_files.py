"""Settings whose value is a user's file: a program, a library, a core or its waveform."""

import dataclasses
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from ..grouping import grouped
from .rows import Row, pairs

_OTHER_FILES = ("fpga.core", "fpga.trace", "openssl.provider", "openssl.config")

# One kernel of these backends reaches code of many authors.
_DRIVERS = ("linux.driver", "dpdk.device")


def names_a_file(setting: str) -> bool:
    return setting.endswith((".program", ".library")) or setting in _OTHER_FILES


def files_of(row: Row) -> dict[str, str]:
    return {name: it for name, it in pairs(row.settings).items() if it and names_a_file(name)}


def digests_of(row: Row) -> list[str]:
    return [it for name, it in pairs(row.versions).items() if name.endswith("_sha256")]


def code_of(row: Row) -> tuple[str, ...]:
    """What tells the code that ran from any other."""
    files = [path for name, path in files_of(row).items() if name != "fpga.trace"]
    drivers = [it for name, it in pairs(row.settings).items() if name in _DRIVERS]
    return row.backend, row.kernel, *drivers, *(digests_of(row) or files)


def _tails(path: str) -> list[str]:
    """From the file's name to the whole path."""
    parts = PurePosixPath(path).parts
    return [str(PurePosixPath(*parts[at:])) for at in reversed(range(len(parts)))]


def _shortest_tails(paths: Iterable[str]) -> dict[str, str]:
    tails = {path: _tails(path) for path in paths}
    uses = Counter(tail for its in tails.values() for tail in its)
    return {path: next((it for it in its if uses[it] == 1), path) for path, its in tails.items()}


def _with_settings(row: Row, changed: dict[str, str]) -> Row:
    settings = {**pairs(row.settings), **changed}
    if settings == pairs(row.settings):
        return row
    text = ";".join(f"{name}={value}" for name, value in settings.items())
    return dataclasses.replace(row, settings=text)


def _with_tails(row: Row, tails: dict[str, dict[str, str]]) -> Row:
    for name, path in files_of(row).items():
        folder = path.rpartition(tails[name][path])[0]
        if len(folder) > len("./"):
            row = dataclasses.replace(row, note=row.note.replace(folder, ""))
        row = _with_settings(row, {name: tails[name][path]})
    return row


def _with_longest_names(rows: list[Row]) -> list[Row]:
    """One file may be `lib.so` in one sweep's rows, and `new/lib.so` in another's."""
    longest: dict[tuple[str, ...], str] = {}
    named = {(*code_of(row), name, path) for row in rows for name, path in files_of(row).items()}
    for *code, path in sorted(named, key=lambda it: (len(it[-1]), it)):
        longest.update({(*code, tail): path for tail in _tails(path)})

    def renamed(row: Row) -> Row:
        files = {
            name: longest.get((*code_of(row), name, it), it) for name, it in files_of(row).items()
        }
        return _with_settings(row, files)

    return [renamed(row) for row in rows] if named else rows


def without_folders(rows: list[Row]) -> list[Row]:
    """Release 2 stored whole paths. Each keeps what tells it from the others, as in new rows."""
    rows = _with_longest_names(rows)
    given = {pair for row in rows for pair in files_of(row).items()}
    tails = {
        name: _shortest_tails(path for _, path in its)
        for name, its in grouped(given, lambda pair: pair[0]).items()
    }
    return [_with_tails(row, tails) for row in rows] if tails else rows
