"""The looks of a figure's lines, and a legend that holds only what tells them apart."""

import colorsys
import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from ..text.output import plain_text
from .curves import Curve

_MAX_ENTRIES = 40

# Okabe and Ito's palette, without its yellow.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvPX<>"
DASHES = {
    "measured": "-",
    "simulated": (0, (5, 2)),
    "extrapolated": (0, (1, 1.5)),
    "emulated": (0, (6, 2, 1, 2)),
    "published": "none",
}

# Where a label's next part begins: a setting, a size, or a remark in brackets.
_BETWEEN_PARTS = re.compile(r" (?=[\w.]+=|at \d|\()")


class Look(NamedTuple):
    colour: str
    marker: str


def _colours() -> Iterator[str]:
    """After the palette, each hue turns by the golden angle, so it falls between earlier ones."""
    yield from _COLOURS
    for at in itertools.count():
        lightness = (0.3, 0.62, 0.45)[at % 3]
        yield to_hex(colorsys.hls_to_rgb((0.76 + 0.382 * at) % 1, lightness, 0.65))


def looks_of(curves: Iterable[Curve]) -> dict[str, Look]:
    """By each curve's identity."""
    identities = dict.fromkeys(curve.identity for curve in curves)
    return dict(zip(identities, map(Look, _colours(), itertools.cycle(_MARKERS)), strict=False))


def _parts(label: str) -> list[str]:
    """A remark in brackets stays whole."""
    parts: list[str] = []
    for part in _BETWEEN_PARTS.split(label):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += f" {part}"
        else:
            parts.append(part)
    return parts


def _key(label: str, colour: str = "#555555", is_hollow: bool = True, **style: object) -> Line2D:
    text = textwrap.fill(plain_text(label)[:200], 46)
    face = "none" if is_hollow else colour
    return Line2D([], [], label=text, color=colour, markerfacecolor=face, **style)


class Legend:
    def __init__(self, curves: Sequence[Curve], looks: dict[str, Look]) -> None:
        self._curves = {curve.label: curve for curve in curves}
        self._looks = looks
        self._has_medians = any(curve.is_median for curve in curves)
        used = {point.timing for curve in curves for point in curve.points}
        self._timings = [timing for timing in DASHES if timing in used]
        every = [_parts(label) for label in self._curves] or [[]]
        self._common = [part for part in every[0] if all(part in parts for parts in every)]
        if len(every) > 1 and self._common in every:  # one line would be left without a name
            self._common = self._common[1:]

    @property
    def shared(self) -> str:
        """What is true of every line, for the title."""
        timing = self._timings if len(self._timings) == 1 else []
        return ", ".join(filter(None, [" ".join(self._common), *timing]))

    def _of_series(self, curve: Curve) -> Line2D:
        own = " ".join(part for part in _parts(curve.label) if part not in self._common)
        colour, marker = self._looks[curve.identity]
        is_published = curve.points[0].timing == "published"
        return _key(own, colour, is_published, marker=marker, linestyle="none")

    def handles(self) -> list[Line2D]:
        curves = list(self._curves.values()) if len(self._curves) > 1 else []
        handles = list(map(self._of_series, curves[:_MAX_ENTRIES]))
        if len(curves) > _MAX_ENTRIES:
            handles.append(_key(f"and {len(curves) - _MAX_ENTRIES} more", linestyle="none"))
        if self._has_medians:
            handles += [_key("p99", is_hollow=False, marker="o"), _key("p50", marker="o", lw=0.7)]
        if len(self._timings) > 1:
            handles += [
                _key(timing, linestyle=DASHES[timing], marker="o" * (timing == "published"))
                for timing in self._timings
            ]
        return handles
