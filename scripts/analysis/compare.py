"""Compares two result files case by case. Exits 4 if one is slower, failed or gone."""

import argparse
import math
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import output, units
from .errors import OK, REGRESSION
from .options import add_format, add_threshold
from .ratio import Ratio
from .reading import by_case, read_all
from .rows import Row, pairs

REGRESSIONS = ("slower", "failed", "vanished")


@dataclass(frozen=True)
class Finding:
    verdict: str
    detail: str = ""
    speed: Ratio | None = None


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    add_threshold(parser)
    add_format(parser)
    parser.add_argument(
        "--exact", action="store_true", help="also fail if a model's figure improves"
    )
    parser.add_argument(
        "--changed-only", action="store_true", help="leave out cases that are the same"
    )


def _conditions(row: Row) -> dict[str, object]:
    versions = pairs(row.versions)
    facts = {**pairs(row.host), **versions}
    return {
        "mask": {name: value for name, value in facts.items() if name.startswith("OPENSSL_")},
        "machine": (row.host, row.device),
        "method": versions.get("method"),
    }


def obstacle(old: Row, new: Row) -> str | None:
    """Why the figures of two `ok` rows cannot be set against each other."""
    if "emulated" in (old.timing, new.timing):
        return "emulated"
    if old.modelled and new.modelled:
        return None
    if old.timing != new.timing:
        return f"{old.timing}, then {new.timing}"
    if old.counter("throttled") or new.counter("throttled"):
        return "a throttled run"
    before, after = _conditions(old), _conditions(new)
    return next((f"another {name}" for name in before if before[name] != after[name]), None)


def judge_status(old: Row | None, new: Row | None) -> Finding | None:
    """The finding, unless both rows have figures that can be compared."""
    if new and new.status == "failed":
        return Finding("failed", new.note)
    if old is None or old.status != "ok":
        return (
            Finding("new")
            if new and new.status == "ok"
            else Finding("not run", new.note if new else "")
        )
    if new is None or new.status != "ok":
        return Finding("vanished", f"{new.status}: {new.note}" if new else "")
    why = obstacle(old, new)
    return Finding("not comparable", why) if why else None


def judge_model(old: Row, new: Row) -> Finding:
    """Cycles are exact, and the costs around the kernel count too. The worse change decides."""
    # Extrapolation is good to 2%; a rate may have been rounded by a spreadsheet.
    slack = 0.02 if old.timing != new.timing else 0
    changes = []
    if old.cycles and new.cycles and abs(new.cycles - old.cycles) > slack * old.cycles:
        changes.append((old.cycles / new.cycles, f"{old.cycles} to {new.cycles} cycles"))
    if not math.isclose(old.rate, new.rate, rel_tol=slack or 1e-5):
        changes.append((new.rate / old.rate, "end to end"))
    if not changes:
        return Finding("same", speed=Ratio(1, 1, 1))
    speed, detail = next((change for change in changes if change[0] < 1), changes[0])
    return Finding("faster" if speed > 1 else "slower", detail, Ratio(speed, speed, speed))


def judge_speed(speed: Ratio, threshold: float) -> str:
    limit = 1 / (1 + threshold)
    if speed.high < limit:
        return "slower"
    if speed.low < limit:
        return "inconclusive"
    return "faster" if speed.low > 1 + threshold else "same"


def judge(old: Row | None, new: Row | None, threshold: float) -> Finding:
    if finding := judge_status(old, new):
        return finding
    assert old and new
    if old.modelled:
        return judge_model(old, new)
    speed = Ratio.of((new.rate, *new.interval), (old.rate, *old.interval))
    if old.ci_low is None or new.ci_low is None:
        return Finding("inconclusive", "one sample gives no interval", speed)
    return Finding(judge_speed(speed, threshold), speed=speed)


def print_tally(verdicts: list[str], style: str) -> None:
    tally = ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).items())
    print(f"\n{tally}", file=sys.stderr if style == "csv" else sys.stdout)


def run(options: argparse.Namespace) -> int:
    old, new = (
        by_case(read_all([path])[str(path)], str(path)) for path in (options.old, options.new)
    )
    lines, verdicts = [], []
    regressed = False
    new_hosts = {row.host for row in new.values()}
    for case, row in {**old, **new}.items():
        sides = old.get(case), new.get(case)
        finding = judge(*sides, options.threshold)
        # Another machine may pick other kernels, or lack a device.
        if (
            finding.verdict == "vanished"
            and sides[0]
            and not sides[0].modelled
            and sides[0].host not in new_hosts
        ):
            finding = Finding("not comparable", "another machine")
        verdicts.append(finding.verdict)
        regressed |= finding.verdict in REGRESSIONS or (
            options.exact
            and finding.verdict != "same"
            and any(side and side.modelled for side in sides)
        )
        if finding.verdict not in ("same", "not run") or not options.changed_only:
            rates = [units.rate(side.bytes_per_second if side else None) for side in sides]
            lines.append(
                [
                    row.title,
                    row.timing,
                    *rates,
                    str(finding.speed or ""),
                    finding.verdict,
                    finding.detail,
                ]
            )
    header = ("case", "timing", "old", "new", "speed, new/old", "verdict", "detail")
    print(output.table(options.format, header, lines), end="")
    print_tally(verdicts, options.format)
    return REGRESSION if regressed else OK
