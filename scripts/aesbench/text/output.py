"""Tables and files. Users' text stays text in each form."""

import contextlib
import csv
import io
import itertools
import os
import re
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import CommandError
from ..results.reading import holds_results

PAGE_WIDTH = 100
_MAX_PADDING = 200  # so that one long cell does not lengthen every line


def plain_text(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def glued(text: str, glue: str = "\N{NO-BREAK SPACE}") -> str:
    """So that a figure stays on one line with its unit."""
    return re.sub(r"(?<=\d) (?=(([kKMG]i?)?(B|b|bit|msg)|[nµm]?s)\b)", glue, text)


def wrapped(text: str, first: str = "", later: str = "") -> str:
    """A paragraph that fits the page, with those indents."""
    wrapper = textwrap.TextWrapper(PAGE_WIDTH, first, later, break_on_hyphens=False)
    return wrapper.fill(glued(plain_text(text), "\0")).replace("\0", " ") + "\n"


def markdown_text(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#]", r"\\\g<0>", plain_text(str(text)))


def _spreadsheet_text(text: str) -> str:
    is_formula = text.startswith(tuple("=+-@'")) and not re.fullmatch(
        r"[+-][\d.]+(e[+-]\d+|%)?", text
    )
    return "'" + text if is_formula else text


def _csv_line(cells: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(
        _spreadsheet_text(plain_text(cell)) for cell in cells
    )
    return text.getvalue()


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for line in itertools.chain([header, ["---"] * len(header)], rows):
        yield f"| {' | '.join(map(markdown_text, line))} |\n"


def width_of(cells: Iterable[str]) -> int:
    return min(_MAX_PADDING, max(map(len, cells)))


def table(style: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Its lines."""
    if style == "markdown":
        return markdown_table(header, rows)
    lines = [header, *rows]
    if style == "csv":
        return map(_csv_line, lines)
    widths = [width_of(line[at] for line in lines) for at in range(len(header))]
    return (plain_text("  ".join(map(str.ljust, line, widths))).rstrip() + "\n" for line in lines)


def show(lines: Iterable[str]) -> None:
    """Writes to standard output now, so that a full disk is an error like any other."""
    if sys.stdout is None:
        raise CommandError("cannot write to standard output: it is closed")
    try:
        sys.stdout.writelines(lines)
        sys.stdout.flush()
    except OSError as error:
        # Python would try the unwritten text again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise CommandError(f"cannot write to standard output: {error.strerror}") from error


def warn(message: str) -> None:
    print(f"aesbench: warning: {plain_text(message)}", file=sys.stderr)


def _refuse_results(path: Path) -> None:
    """Every input is a result file, so this guards them too, under whatever name or link."""
    if holds_results(path):
        raise CommandError(f"'{path}' holds the results of a sweep; name another file")


def checked_suffix(path: Path, allowed: Sequence[str]) -> str:
    """The extension without its dot; also refuses a place that cannot be written."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in allowed:
        raise CommandError(f"cannot tell the format of '{path}'; end it in .{', .'.join(allowed)}")
    if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise CommandError(f"cannot write '{path}'; check the folder and its permissions")
    _refuse_results(path)
    return suffix


def _write_file(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)


def replace_file(path: Path, pieces: Iterable[bytes]) -> None:
    """An earlier file stands until the new one is whole, and passes its permissions on.

    A device or a pipe is written directly.
    """
    _refuse_results(path)
    try:
        if path.exists() and not path.is_file():
            _write_file(path, pieces)
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".aesbench-") as folder:
            draft = Path(folder, "draft")
            _write_file(draft, pieces)
            with contextlib.suppress(OSError):  # no earlier file, or no permissions there
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise CommandError(f"cannot write '{path}': {error.strerror}") from error
