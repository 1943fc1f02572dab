"""Options that several commands share."""

import argparse
import difflib
import re
from collections.abc import Iterable
from typing import NamedTuple

from .errors import CommandError
from .results.numbers import is_finite

FIGURE_FORMATS = ("png", "svg", "pdf")
_NEAR = 0.75  # about one wrong letter in four


class FigureSize(NamedTuple):
    """In inches. Without a height, it is as tall as its contents need."""

    width: float
    height: float | None = None


def figure_size(text: str) -> FigureSize:
    words = text.lower().replace(" ", "").replace(",", ".")
    if width := {"column": 3.3, "page": 7.0}.get(words):
        return FigureSize(width)
    if given := re.fullmatch(r"(\d+\.?\d*)(?:[x×](\d+\.?\d*))?(in|cm|mm)?", words):
        per_inch = {"cm": 2.54, "mm": 25.4}.get(given[3], 1)
        sides = [float(side) / per_inch for side in given.groups()[:2] if side]
        if all(1.5 <= side <= 30 for side in sides):
            return FigureSize(*sides)
    raise argparse.ArgumentTypeError(
        f"'{text}' is not column, page, or a size of 1.5 to 30 inches such as 3.3x2.4 or 8.5cm"
    )


def number_range(text: str) -> tuple[float, float]:
    """LOW..HIGH, or with a comma, as a Python list arrives."""
    ends = re.split(r"\.\." if ".." in text else ",", text)
    if len(ends) == 2 and all(map(is_finite, ends)) and float(ends[0]) < float(ends[1]):
        return float(ends[0]), float(ends[1])
    raise argparse.ArgumentTypeError(f"'{text}' is not two rising numbers, such as 0..2.5e9")


def add_figure_size(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--figure-size",
        type=figure_size,
        metavar="SIZE",
        help="for a paper: column (3.3 in wide), page (7 in), or WIDTH[xHEIGHT] in inches or cm",
    )


def add_where(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="NAME=VALUE,...",
        help="keep only these cases, as in isa=zbkc,cores=4,8",
    )


def add_unit(
    parser: argparse.ArgumentParser,
    about: str,
    choices: Iterable[str] = ("bytes", "bits", "messages", "cycles"),
) -> None:
    parser.add_argument("--unit", type=str.lower, choices=choices, help=about)


def fraction(text: str) -> float:
    """5% or 0.05. A bare 5 could be either, so it is refused."""
    number = text.strip().replace(",", ".")
    value = float(number[:-1]) / 100 if number.endswith("%") else float(number)
    if not 0 <= value < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not from 0 to 1; write it like 5% or 0.05")
    return value


def add_threshold(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threshold", type=fraction, default=0.05, help="the slowdown to tolerate (default 5%%)"
    )


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strict",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="also exit 4 if a case is inconclusive or not comparable, or none was compared",
    )


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", type=str.lower, choices=("table", "markdown", "csv"), default="table"
    )


def _likeness(name: str, choice: str) -> float:
    """From 0 to 1. A setting may be named without its backend."""
    spellings = choice.lower(), choice.lower().partition(".")[2]
    return max(difflib.SequenceMatcher(None, name.lower(), it).ratio() for it in spellings)


def unknown(what: str, name: str, known: Iterable[str]) -> CommandError:
    choices = sorted(set(known))
    if not choices:
        return CommandError(f"unknown {what} '{name}'; there are none")
    nearest = max(choices, key=lambda choice: _likeness(name, choice))
    hint = f"did you mean '{nearest}'? The" if _likeness(name, nearest) >= _NEAR else "the"
    return CommandError(f"unknown {what} '{name}'; {hint} choices are {', '.join(choices[:30])}")
