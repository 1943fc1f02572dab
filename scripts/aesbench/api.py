"""What the package offers to Python programs."""

import argparse
import math
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from . import program
from .errors import OK, CommandError
from .expansion import expanded
from .results import columns, reading
from .results.rows import FORMAT, Row
from .results.series import Files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Record = dict[str, Any]
FileName = str | os.PathLike[str]


class SweepError(CommandError):
    """The command's message and exit status, and the rows that it gave all the same."""

    def __init__(self, message: str, status: int, rows: list[Record]) -> None:
        super().__init__(message, status)
        self.rows = rows


class _RaisingParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CommandError(message)


def _cell_of(value: Any) -> str:
    """A data frame holds an empty cell as NaN, and whole numbers beside one as floats."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _text_of(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_text_of, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return _cell_of(value)


def _words_of(options: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{option}={key}={_text_of(each)}" for key, each in value.items()]
        elif value is True:
            words.append(option)
        elif value is not False and value is not None:
            if not (text := _text_of(value)):
                # The command would take the next option as this one's value.
                raise CommandError(f"`{name}` is empty; give it a value, or leave it out")
            words.append(f"{option}={text}")
    return words


def sweep(**options: object) -> list[Record]:
    """Runs a sweep. Each keyword is an option of the command, as in `sizes="16..1M"`,
    `keys=[1, 1024]`, `in_place=True` or `set={"qpu.qpus": [1, 12]}`.

    Raises SweepError where the command would not end with status 0.
    """
    for name in ("format", "dry_run", "help", "version"):
        if name in options:
            raise CommandError(f"sweep() returns rows, so it takes no `{name}`")
    command = [program.this_program(), *_words_of(options), "--format=csv"]
    result = program.run(command)
    rows = reading.parse_records(result.stdout, "the sweep") if result.stdout else []
    messages = [line.removeprefix("aesbench: ") for line in result.stderr.splitlines()]
    if result.returncode != OK:
        text = "\n".join(messages) or f"aesbench ended with status {result.returncode}"
        raise SweepError(text, result.returncode, rows)
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return rows


def read(*files: FileName) -> list[Record]:
    """The rows of result files, CSV or JSON, of this or any earlier release."""
    return [row for file in files for row in reading.read_records(Path(file))]


def _items_of(source: Any) -> list[Any]:
    """Rows, or the names of files."""
    if isinstance(source, str | os.PathLike):
        return [source]
    return list(source.to_dict("records") if hasattr(source, "to_dict") else source)


def expand(source: Any) -> list[Record]:
    """The rows of a list, a pandas.DataFrame or files, with a column for each setting and counter.

    `vortex.cores` becomes `cores`, unless that name is taken.
    """
    items = _items_of(source)
    return expanded(items if not items or isinstance(items[0], Mapping) else read(*items))


def _row_of(record: Mapping[str, Any], derived: list[str]) -> Row:
    cells = {name: _cell_of(record[name]) for name in columns.WANTED if name in record}
    try:
        row = columns.row_of({"format": str(FORMAT), **cells}, ".")
    except ValueError as error:
        raise CommandError(f"a row is not one of aesbench's: {error}") from error
    return replace(row, derived=tuple((name, _cell_of(record.get(name))) for name in derived))


def _files_of(source: Any, options: argparse.Namespace) -> Files:
    if not (items := _items_of(source)):
        raise CommandError("there are no rows")
    by_date = options.x == "date"
    if not isinstance(items[0], Mapping):
        return reading.read_all([Path(item) for item in items], by_date)
    own = {name for item in items for name in item if isinstance(name, str)} - {*columns.WANTED}
    derived = sorted(name for name in own if name.lower() in (options.x, options.y))
    return reading.checked({"the rows": [_row_of(item, derived) for item in items]}, by_date)


def plot(source: Any, /, **options: object) -> "Figure":
    """The figure of `aesbench plot`, from rows, a pandas.DataFrame, or one or more files.

    Each keyword is an option of that command, as in `x="burst"` or `heatmap=["cores", "warps"]`.
    `x` and `y` may also name a column that you added to the rows.
    """
    # Only here, since matplotlib is slow to load.
    import matplotlib

    from .commands import plot as command

    parser = _RaisingParser(allow_abbrev=False, add_help=False)
    command.add_figure_options(parser)
    # A figure with a size holds its own legend, so savefig() needs no options.
    parsed = parser.parse_args(_words_of({"figure_size": "page", **options}))
    with matplotlib.rc_context():
        return command.figure_of(_files_of(source, parsed), parsed)


def include_dir() -> Path:
    """The folder for a compiler's -I, which holds aesbench/plugin.h."""
    of_a_wheel = Path(__file__).parent / "include"
    return of_a_wheel if of_a_wheel.is_dir() else Path(__file__).parents[2] / "harness/include"
