"""A booktabs table. Users' text stays text, in plain pdfLaTeX with no other package."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from .output import plain_text

_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "&%#_{}"},
    # After a line's end these would be read as its options.
    **{letter: f"{{{letter}}}" for letter in "[*"},
    # Only the typewriter font has all of ASCII in its place.
    **{letter: f"\\texttt{{\\char{ord(letter)}}}" for letter in '$\\^~<>|"`'},
    "µ": "$\\mu$",
}
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0303\u0308\u030a\u0327]|[ßæÆøØ]")


def _letter(letter: str) -> str:
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    is_known = ord(letter) < 0x100 and _ACCENTED.fullmatch(unicodedata.normalize("NFD", letter))
    return letter if letter.isascii() or is_known else f"(U+{ord(letter):04X})"


def text(words: str) -> str:
    escaped = "".join(map(_letter, plain_text(words)))
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)  # no ligatures


def _line(cells: Iterable[str]) -> str:
    return f"    {' & '.join(map(text, cells))} \\\\\n"


def table(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], side: int, spanning: str
) -> Iterator[str]:
    """The first `side` columns are words. `spanning` stands over the others."""
    figures = len(header) - side
    yield "% Needs \\usepackage{booktabs}\n\\begin{table}\n  \\centering\n"
    yield f"  \\caption{{{text(caption)}}}\n"
    yield "  \\smallskip\\small\\setlength{\\tabcolsep}{3pt}\n"
    yield f"  \\begin{{tabular}}{{{'l' * side}{'r' * figures}}}\n    \\toprule\n"
    if spanning:
        yield f"    {'& ' * side}\\multicolumn{{{figures}}}{{c}}{{{text(spanning)}}} \\\\\n"
        yield f"    \\cmidrule(l){{{side + 1}-{len(header)}}}\n"
    yield _line(header) + "    \\midrule\n"
    yield from map(_line, rows)
    yield "    \\bottomrule\n  \\end{tabular}\n\\end{table}\n"
