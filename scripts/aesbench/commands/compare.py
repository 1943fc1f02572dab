"""Compares two result files by case. Exits 4 if one is slower, failed, gone or undecided."""

import argparse
from pathlib import Path

from ..comparison.pairing import Pair, change_of_files, pair_up
from ..comparison.verdicts import (
    NO_INTERVAL,
    REGRESSIONS,
    TWOFOLD,
    Finding,
    judge_keeping_up,
    judge_model,
    judge_speed,
    judge_status,
    print_tally,
    speed_ratio,
    warn_of_gaps,
)
from ..errors import OK, REGRESSION
from ..options import add_format, add_strict, add_threshold
from ..results.ratio import Ratio
from ..results.reading import by_case, read_all
from ..results.rows import Row
from ..text import output, units

_CURE_FOR_NOISE = "measure with more --repetitions or a longer --min-time, or use `gate`"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    add_threshold(parser)
    add_strict(parser)
    add_format(parser)
    parser.add_argument(
        "--exact", action="store_true", help="also fail if a model's figure improves"
    )
    parser.add_argument(
        "--changed-only", action="store_true", help="leave out cases that are the same"
    )


def _judge_contended(old: Row, new: Row, speed: Ratio) -> Finding:
    """Waiting for a CPU stretches the wall time, but neither adds CPU time nor speeds a run up."""
    twice_the_wall_time = speed.value <= TWOFOLD
    if twice_the_wall_time and not new.counter("contended"):
        return Finding("slower", "though the old run was contended", speed)
    # A device's own speed is not in the host's CPU time, so there both must show it.
    if old.cpu_seconds and new.cpu_seconds and (new.on_cpu or twice_the_wall_time):
        by_cpu = old.cpu_seconds / new.cpu_seconds
        if by_cpu <= TWOFOLD:
            return Finding(
                "slower", "judged by CPU time, in a contended run", Ratio(by_cpu, by_cpu, by_cpu)
            )
    return Finding("not comparable", "a contended run")


def _judge_paced(old: Row, new: Row) -> Finding:
    if old.counter("contended") or new.counter("contended"):
        return Finding("not comparable", "a contended run")
    if finding := judge_keeping_up(old, new):
        return finding
    ratio = speed_ratio(old, new)
    verdict = "slower" if ratio <= TWOFOLD else "inconclusive"
    return Finding(verdict, NO_INTERVAL, Ratio(ratio, ratio, ratio))


def judge(old: Row | None, new: Row | None, threshold: float) -> Finding:
    if finding := judge_status(old, new):
        return finding
    assert old and new
    if old.modelled:
        return judge_model(old, new)
    if old.is_paced:
        return _judge_paced(old, new)
    speed = Ratio.of(new.rates, old.rates)
    if old.counter("contended") or new.counter("contended"):
        return _judge_contended(old, new, speed)
    if old.ci_low is None or new.ci_low is None:
        verdict = "slower" if speed.value <= TWOFOLD else "inconclusive"
        return Finding(verdict, "one sample gives no interval", speed)
    return Finding(judge_speed(speed, threshold), speed=speed)


def _figure(row: Row | None) -> str:
    """The one that was judged."""
    if row and row.is_paced and row.status == "ok":
        return "saturated" if row.fell_behind else f"p50 {units.duration(row.latency)}"
    return units.rate(row.bytes_per_second if row else None)


def _line(sides: Pair, finding: Finding) -> tuple[str, ...]:
    row = sides[1] or sides[0]
    assert row
    detail = "; ".join(filter(None, (finding.detail, change_of_files(*sides))))
    figures = map(_figure, sides)
    return row.title, row.timing, *figures, str(finding.speed or ""), finding.verdict, detail


def run(options: argparse.Namespace) -> int:
    old, new = (
        by_case(read_all([path])[str(path)], str(path)) for path in (options.old, options.new)
    )
    lines, findings = [], []
    regressed = False
    new_hosts = {row.host for row in new.values()}
    for sides in pair_up(old, new).values():
        finding = judge(*sides, options.threshold)
        # Another machine may pick other kernels, or lack a device.
        if (
            finding.verdict == "vanished"
            and sides[0]
            and not sides[0].modelled
            and sides[0].host not in new_hosts
        ):
            finding = Finding("not comparable", "another machine")
        findings.append(finding)
        regressed |= finding.verdict in REGRESSIONS or (
            options.exact
            and finding.verdict != "same"
            and any(side and side.modelled for side in sides)
        )
        if finding.verdict not in ("same", "not run") or not options.changed_only:
            lines.append(_line(sides, finding))
    header = ("case", "timing", "old", "new", "speed, new/old", "verdict", "detail")
    output.show(output.table(options.format, header, lines))
    print_tally((finding.verdict for finding in findings), options.format)
    has_gaps = warn_of_gaps(findings, _CURE_FOR_NOISE, options.strict)
    return REGRESSION if regressed or (has_gaps and options.strict) else OK
