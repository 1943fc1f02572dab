"""Races two aesbench programs in alternation, and exits 4 if the candidate may be slower."""

import argparse
import dataclasses
import math
import re
import statistics

from scipy.stats import binom

from ..comparison.pairing import Pair, pair_up
from ..comparison.verdicts import (
    REGRESSIONS,
    UNDECIDED,
    Finding,
    judge_model,
    judge_speed,
    judge_status,
    print_tally,
    speed_ratio,
    warn_of_gaps,
)
from ..errors import OK, REGRESSION, CommandError
from ..options import add_format, add_strict, add_threshold
from ..program import sweep, this_program
from ..results.ratio import Ratio
from ..results.reading import by_case
from ..results.rows import Case, Row, pairs
from ..text import output, units

MIN_PAIRS = 10
_RISK = 0.01  # shared among the cases
_SHORT_RUNS = {"--repetitions": "3", "--min-time": "5ms"}
_REFUSED = {
    "--resume": "it would replay stored rows as new samples",
    "--dry-run": "it would measure nothing",
    "--output": "each run would replace the rows of the last",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    for side in ("baseline", "candidate"):
        parser.add_argument(f"--{side}", metavar="PROGRAM", help="this program by default")
        parser.add_argument(
            f"--{side}-set",
            action="append",
            default=[],
            metavar="BACKEND.NAME=VALUE",
            help="a setting for this side alone, such as its build of a library",
        )
    parser.add_argument(
        "--max-pairs",
        type=int,
        default=60,
        help="the most pairs of runs, if a case stays undecided (default 60)",
    )
    add_strict(parser)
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


def pairs_needed(cases: int) -> int:
    """The fewest for which even the widest interval, from least to greatest, is sure enough."""
    return math.floor(math.log2(2 * cases / _RISK)) + 1


def judge(history: list[Pair], threshold: float, risk: float) -> Finding:
    """Contended pairs count: taking turns is the answer to a noisy machine."""
    obstacles, compared = [], []
    for old, new in history:
        if finding := judge_status(old, new):
            if finding.verdict in REGRESSIONS:
                return finding
            obstacles.append(finding)
        elif old and new:
            compared.append((old, new))
    if compared and compared[0][0].modelled:
        return judge_model(*compared[0])
    if not compared:
        return obstacles[0]
    speed = median_ratio([speed_ratio(old, new) for old, new in compared], risk)
    verdict = judge_speed(speed, threshold)
    if obstacles and len(compared) < MIN_PAIRS and verdict != "slower":
        return next((it for it in obstacles if it.verdict == "not comparable"), obstacles[0])
    return Finding(verdict, f"{len(compared)} pairs", speed)


def _sweep_arguments(given: list[str]) -> list[str]:
    names = {word.lower().partition("=")[0].replace("_", "-") for word in given}
    for name, why in _REFUSED.items():
        if name in names:
            raise CommandError(f"`gate` cannot sweep with {name}: {why}; leave it out")
    defaults = [[name, value] for name, value in _SHORT_RUNS.items() if name not in names]
    return given + [word for default in defaults for word in default]


def _without_settings(row: Row, names: set[str]) -> Row:
    kept = (f"{name}={value}" for name, value in pairs(row.settings).items() if name not in names)
    return dataclasses.replace(row, settings=";".join(kept))


def _run_side(options: argparse.Namespace, side: str, arguments: list[str]) -> dict[Case, Row]:
    """Its rows, without the settings that either side has for itself, so that the two pair up."""
    program = getattr(options, side) or this_program()
    own = [f"--set={setting}" for setting in getattr(options, f"{side}_set")]
    rows = sweep(program, arguments + own, must_run=side == "baseline")
    either = ",".join(options.baseline_set + options.candidate_set).lower()
    names = set(re.findall(r"(?:^|[,;])\s*([\w-]+\.\w+)\s*=", either))
    return by_case([_without_settings(row, names) for row in rows], program)


def _run_pair(options: argparse.Namespace, number: int, history: dict[Case, list[Pair]]) -> None:
    arguments = _sweep_arguments(options.arguments)
    # Whichever runs second may find the machine warmer, so they take turns at that too.
    order = 1 if number % 2 == 0 else -1
    sides = ["baseline", "candidate"][::order]
    old, new = [_run_side(options, side, arguments) for side in sides][::order]
    for case, pair in pair_up(old, new).items():
        history.setdefault(case, []).append(pair)


def _warn_if_too_few(most_pairs: int, history: dict[Case, list[Pair]]) -> None:
    timed = any(new and new.timing == "measured" for ((_, new),) in history.values())
    if timed and most_pairs < (needed := pairs_needed(len(history))):
        output.warn(
            f"{most_pairs} pairs can find only a twofold slowdown: "
            f"{units.counted(len(history), 'case')} need at least {needed} pairs; "
            f"give --max-pairs {needed} or more"
        )


def _race(options: argparse.Namespace) -> list[tuple[Row, Finding]]:
    history: dict[Case, list[Pair]] = {}
    findings: list[Finding] = []
    most_pairs = max(MIN_PAIRS, options.max_pairs)
    for number in range(most_pairs):
        _run_pair(options, number, history)
        if number == 0:
            _warn_if_too_few(most_pairs, history)
        if number + 1 >= MIN_PAIRS:
            findings = [
                judge(runs, options.threshold, _RISK / len(history)) for runs in history.values()
            ]
            if all(finding.verdict != "inconclusive" for finding in findings):
                break
    rows = [next(row for row in runs[0] if row) for runs in history.values()]
    return list(zip(rows, findings, strict=True))


def _outcome(finding: Finding) -> str:
    if finding.verdict in REGRESSIONS:
        return "regression"
    if finding.verdict == "not run":
        return finding.verdict
    return "inconclusive" if finding.verdict in UNDECIDED else "pass"


def run(options: argparse.Namespace) -> int:
    if not (options.baseline or options.candidate or options.baseline_set or options.candidate_set):
        raise CommandError(
            "both sides are this program; give --baseline or --candidate, or a side its own "
            "setting with --baseline-set or --candidate-set"
        )
    results = _race(options)
    lines = [
        [row.title, str(finding.speed or ""), _outcome(finding), finding.verdict, finding.detail]
        for row, finding in results
    ]
    header = ("case", "speed, candidate/baseline", "gate", "finding", "detail")
    output.show(output.table(options.format, header, lines))
    findings = [finding for _, finding in results]
    outcomes = [_outcome(finding) for finding in findings]
    print_tally(outcomes, options.format)
    has_gaps = warn_of_gaps(
        findings, "raise --max-pairs, or the sweep's --min-time", options.strict
    )
    return REGRESSION if "regression" in outcomes or (has_gaps and options.strict) else OK
