"""Finds the rows of a JSON file, holding one at a time."""

import json
import re
from collections.abc import Iterator

from ..errors import CommandError
from .columns import WANTED
from .source import MAX_ROW_BYTES, Record, Source

_BLANKS = re.compile(r"\s*")
_READ_AHEAD = 1 << 20


class _Window:
    """Steps through the outer object and its list. Python's decoder reads what is in them."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._at = 0
        # Numbers stay as they were written, which shows how many digits they have.
        self._decoder = json.JSONDecoder(parse_float=str, parse_int=str)

    def _read_more(self) -> bool:
        """At least doubles what is unread, so that a long value is not decoded over and over."""
        unread = self._text[self._at :]
        pieces, wanted = [], max(_READ_AHEAD, len(unread))
        while wanted > 0 and (piece := self._source.piece()):
            pieces.append(piece)
            wanted -= len(piece)
        if pieces:
            self._text, self._at = "".join([unread, *pieces]), 0
        return bool(pieces)

    def invalid(self, why: str, at: int | None = None) -> CommandError:
        lines_after = self._text.count("\n", self._at if at is None else at)
        line = self._source.lines_read - lines_after + 1
        return CommandError(f"{self._source.name}:{line}: not valid JSON: {why}")

    def peek(self) -> str:
        """The next letter that is not blank; empty at the end."""
        while True:
            blanks = _BLANKS.match(self._text, self._at)
            self._at = blanks.end() if blanks else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def expect(self, letter: str) -> None:
        if self.peek() != letter:
            raise self.invalid(f"expecting '{letter}'")
        self._at += 1

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if len(self._text) - self._at > MAX_ROW_BYTES or not self._read_more():
                    raise self.invalid(error.msg, error.pos) from error
            else:
                if end < len(self._text) or not self._read_more():  # a number may go on
                    self._at = end
                    return value

    def members(self, opening: str, closing: str) -> Iterator[int]:
        """Stops before each member of an object or list, with its number."""
        self.expect(opening)
        number = 0
        while self.peek() != closing:
            if number > 0:
                self.expect(",")
            number += 1
            yield number
        self.expect(closing)


def _benchmarks(window: _Window, name: str) -> Iterator[Record]:
    for number in window.members("[", "]"):
        place = f"{name}: benchmark {number}"
        if not isinstance(entry := window.value(), dict):
            raise CommandError(f"{place} is not an object; is it a result file?")
        yield (
            place,
            {key: "" if entry[key] is None else str(entry[key]) for key in WANTED if key in entry},
        )


def records(source: Source, first_line: str) -> Iterator[Record]:
    window = _Window(source, first_line)
    found = False
    try:
        for _ in window.members("{", "}"):
            key = window.value()
            window.expect(":")
            if key == "benchmarks" and window.peek() == "[":
                found = True
                yield from _benchmarks(window, source.name)
            else:
                window.value()
    except RecursionError as error:
        raise CommandError(f"{source.name}: nested too deeply for a result file") from error
    if window.peek():
        raise window.invalid("more text after the end")
    if not found:
        raise CommandError(f"{source.name}: no list of `benchmarks`; is it a result file?")
