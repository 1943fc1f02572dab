"""Options that several commands share."""

import argparse
import difflib
from collections.abc import Iterable

from .errors import CommandError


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
        action="store_true",
        help="also exit 4 if a case is inconclusive or not comparable, or none was compared",
    )


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", type=str.lower, choices=("table", "markdown", "csv"), default="table"
    )


def unknown(what: str, name: str, known: Iterable[str]) -> CommandError:
    choices = sorted(set(known))
    nearest = difflib.get_close_matches(name, choices, n=1, cutoff=0)
    hint = f"did you mean '{nearest[0]}'? The choices are " if nearest else "there are none"
    return CommandError(f"unknown {what} '{name}'; {hint}{', '.join(choices[:30])}")
