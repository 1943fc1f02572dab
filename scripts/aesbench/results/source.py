"""A result file's text, a piece at a time and within limits."""

import re
from typing import TextIO

from ..errors import CommandError

MAX_FILE_BYTES = 1 << 30
MAX_ROW_BYTES = 1 << 24

# Where it stands, and its cells by column.
Record = tuple[str, dict[str, str]]

# What `surrogateescape` makes of bytes that are not UTF-8.
_NOT_TEXT = re.compile("[\udc80-\udcff]")


def too_large(name: str) -> CommandError:
    return CommandError(f"{name}: past the limit of {MAX_FILE_BYTES >> 30} GiB; split it")


class Source:
    def __init__(self, file: TextIO, name: str) -> None:
        self.name = name
        self.lines_read = 0
        self._file = file
        self._length = 0

    def piece(self) -> str:
        """A line, or as much of a longer one as a row may take. Empty at the end."""
        text = self._file.readline(MAX_ROW_BYTES)
        self._length += len(text)
        if self._length > MAX_FILE_BYTES:  # a pipe has no size to check beforehand
            raise too_large(self.name)
        if not text.isascii() and _NOT_TEXT.search(text):
            raise CommandError(
                f"{self.name}:{self.lines_read + 1}: not UTF-8 text; save it as CSV UTF-8"
            )
        self.lines_read += text.endswith("\n")
        return text

    def row_too_long(self) -> CommandError:
        return CommandError(
            f"{self.name}:{self.lines_read + 1}: a row is past the limit of "
            f"{MAX_ROW_BYTES >> 20} MiB; is it a result file?"
        )
