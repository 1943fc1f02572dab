"""Races two aesbench programs in alternation, and exits 4 if the candidate is slower."""

import argparse
import statistics

from scipy.stats import binom

from . import output
from .compare import (
    REGRESSIONS,
    Finding,
    judge_model,
    judge_speed,
    judge_status,
    print_tally,
)
from .errors import OK, REGRESSION, CommandError
from .options import add_format, add_threshold
from .program import sweep
from .ratio import Ratio
from .reading import by_case
from .rows import Row

MIN_PAIRS = 10
_RISK = 0.01  # shared among the cases
_SHORT_RUNS = {"--repetitions": "3", "--min-time": "5ms"}

Pair = tuple[Row | None, Row | None]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", required=True, metavar="PROGRAM")
    parser.add_argument("--candidate", required=True, metavar="PROGRAM")
    parser.add_argument("--pairs", type=int, default=MIN_PAIRS, help="at least this many (10)")
    parser.add_argument("--max-pairs", type=int, default=60, help="while a case is undecided (60)")
    parser.add_argument("--strict", action="store_true", help="exit 4 if inconclusive, too")
    add_threshold(parser)
    add_format(parser)
    parser.add_argument("arguments", nargs="*", metavar="-- ARGS", help="the sweep's options")


def median_ratio(ratios: list[float], risk: float) -> Ratio:
    """The sign test's interval, which assumes nothing about the noise."""
    ordered = sorted(ratios)
    dropped = int(binom.ppf(risk / 2, len(ordered), 0.5)) - 1
    if dropped < 0:
        return Ratio(statistics.median(ordered), 0, float("inf"))
    return Ratio(statistics.median(ordered), ordered[dropped], ordered[-1 - dropped])


def judge(history: list[Pair], threshold: float, risk: float) -> Finding:
    ratios = []
    obstacle = None
    for old, new in history:
        finding = judge_status(old, new)
        if finding and finding.verdict != "not comparable":
            return finding
        obstacle = finding or obstacle
        if old and new and not finding:
            if old.modelled:
                return judge_model(old, new)
            ratios.append(new.rate / old.rate)
    if obstacle and len(ratios) < MIN_PAIRS:
        return obstacle
    speed = median_ratio(ratios, risk)
    return Finding(judge_speed(speed, threshold), f"{len(ratios)} pairs", speed)


def _run_pair(options: argparse.Namespace, number: int, history: dict[str, list[Pair]]) -> None:
    arguments = list(options.arguments)
    for name, value in _SHORT_RUNS.items():
        if not any(word.lower().startswith(name) for word in arguments):
            arguments += [name, value]
    # Whichever runs second may find the machine warmer, so they take turns at that too.
    order = 1 if number % 2 == 0 else -1
    programs = [options.baseline, options.candidate][::order]
    old, new = [
        by_case(sweep(program, arguments, must_run=program == options.baseline), program)
        for program in programs
    ][::order]
    for case, row in {**old, **new}.items():
        history.setdefault(row.title, []).append((old.get(case), new.get(case)))


def _outcome(finding: Finding) -> str:
    if finding.verdict in REGRESSIONS:
        return "regression"
    if finding.verdict == "not run":
        return finding.verdict
    return "inconclusive" if finding.verdict in ("inconclusive", "not comparable") else "pass"


def run(options: argparse.Namespace) -> int:
    if not MIN_PAIRS <= options.pairs <= 1000:
        raise CommandError(f"--pairs takes {MIN_PAIRS} to 1000, not '{options.pairs}'")
    history: dict[str, list[Pair]] = {}
    for number in range(max(options.pairs, options.max_pairs)):
        _run_pair(options, number, history)
        if number + 1 >= options.pairs:
            findings = {
                title: judge(pairs, options.threshold, _RISK / len(history))
                for title, pairs in history.items()
            }
            if all(finding.verdict != "inconclusive" for finding in findings.values()):
                break

    outcomes = [_outcome(finding) for finding in findings.values()]
    lines = [
        [title, str(finding.speed or ""), _outcome(finding), finding.verdict, finding.detail]
        for title, finding in findings.items()
    ]
    header = ("case", "speed, candidate/baseline", "gate", "finding", "detail")
    print(output.table(options.format, header, lines), end="")
    print_tally(outcomes, options.format)
    failing = {"regression", "inconclusive"} if options.strict else {"regression"}
    return REGRESSION if failing.intersection(outcomes) else OK
