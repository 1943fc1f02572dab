"""Tables and files. Users' text stays text in each form."""

import csv
import io
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .errors import CommandError


def plain_text(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def markdown_text(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#]", r"\\\g<0>", plain_text(str(text)))


def _spreadsheet_text(text: str) -> str:
    is_formula = text.startswith(tuple("=+-@'")) and not re.fullmatch(r"[+-][\d.]+%?", text)
    return "'" + text if is_formula else text


def table(style: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [[plain_text(cell) for cell in line] for line in (header, *rows)]
    if style == "csv":
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            map(_spreadsheet_text, line) for line in lines
        )
        return text.getvalue()
    if style == "markdown":
        marked = [[markdown_text(cell) for cell in line] for line in lines]
        marked.insert(1, ["---"] * len(header))
        return "".join(f"| {' | '.join(line)} |\n" for line in marked)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines)


def checked_suffix(path: Path, allowed: Sequence[str]) -> str:
    """The extension without its dot; also refuses a place that cannot be written."""
    suffix = path.suffix.lower().lstrip(".")
    if suffix not in allowed:
        raise CommandError(f"cannot tell the format of '{path}'; end it in .{', .'.join(allowed)}")
    if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise CommandError(f"cannot write '{path}'; check the folder and its permissions")
    return suffix


def replace_file(path: Path, content: bytes) -> None:
    """An earlier file stands until the new one is whole."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".aesbench-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            draft.replace(target)
    except OSError as error:
        raise CommandError(f"cannot write '{path}': {error.strerror}") from error
