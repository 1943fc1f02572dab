"""The rules by which `compare` and `gate` judge a case."""

import math
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ..results.ratio import Ratio
from ..results.rows import Row, pairs
from ..text import output, units

REGRESSIONS = ("slower", "failed", "vanished")
UNDECIDED = ("inconclusive", "not comparable")
UNPAIRED = ("new", "not run")

# A speed ratio at or under this is a regression, however few or noisy the samples.
TWOFOLD = 0.5 + 1e-9

NO_INTERVAL = "a latency has no interval"

# Why a case can stay undecided, and what to do about it.
CURES = {
    "emulated": "an emulator's time means nothing, so leave that backend out of the sweep",
    "a throttled run": "cool the machine, and measure again",
    "the engine was used on one side only": "find out why its driver did the work on the CPU",
    "a contended run": "measure again on an idle machine, or use `gate`",
    "another mask": "measure both sides under the same feature masks",
    "another machine": "measure both sides on one machine, as `gate` does",
    "another method": "measure the old side again with this version's method",
    "other lengths": "the file, or how it is read, has changed, so measure the old side again",
    "another size of pass": "give both sides the same --messages",
    "another seed": "a model's cycles depend on the order of the messages, so use the same --seed",
    "another number of CPUs at work": "give both sides the same number of CPUs",
    NO_INTERVAL: "use `gate`, which races the two sides' latencies",
    "neither side kept up": "offer less with --rate, or leave it out to compare speeds",
    "one sample gives no interval": "measure both sides with --repetitions 9 and enough --max-time",
}


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: str
    detail: str = ""
    speed: Ratio | None = None


def _openssl_masks(row: Row) -> dict[str, str]:
    """Every release has recorded these, so one that a row lacks was not set."""
    facts = {**pairs(row.host), **pairs(row.versions)}
    return {name: value for name, value in facts.items() if name.startswith("OPENSSL_")}


def _both_known_and_differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other


def obstacle(old: Row, new: Row) -> str | None:
    """Why the figures of two `ok` rows cannot be set against each other."""
    if old.mix != new.mix:
        return "other lengths"
    if old.load != new.load:
        return "another size of pass"
    if "emulated" in (old.timing, new.timing):
        return "emulated"
    if old.modelled and new.modelled:
        seeds = (pairs(row.versions).get("seed") for row in (old, new))
        return "another seed" if _both_known_and_differ(*seeds) else None
    if old.fell_behind and new.fell_behind:
        return "neither side kept up"
    if old.timing != new.timing:
        return f"{old.timing}, then {new.timing}"
    if old.counter("throttled") or new.counter("throttled"):
        return "a throttled run"
    if old.device == new.device and old.fell_back != new.fell_back:
        return "the engine was used on one side only"
    if _openssl_masks(old) != _openssl_masks(new) or any(
        _both_known_and_differ(mask, new.masks.get(name)) for name, mask in old.masks.items()
    ):
        return "another mask"
    if (old.host, old.device) != (new.host, new.device):
        return "another machine"
    if pairs(old.versions).get("method") != pairs(new.versions).get("method"):
        return "another method"
    if _both_known_and_differ(old.cpus_at_work, new.cpus_at_work):
        return "another number of CPUs at work"
    return None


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


def speed_ratio(old: Row, new: Row) -> float:
    """New over old. Under an offered load the rate is the load's, so the median latency counts."""
    if not old.is_paced or (old.fell_behind and new.fell_behind):
        return new.rate / old.rate
    if old.fell_behind or new.fell_behind:
        return 0 if new.fell_behind else math.inf
    return old.latency / new.latency


def judge_keeping_up(old: Row, new: Row) -> Finding | None:
    """If just one side carried the offered load."""
    if old.fell_behind == new.fell_behind:
        return None
    if new.fell_behind:
        return Finding("slower", "it no longer keeps up")
    return Finding("faster", "it now keeps up")


def judge_model(old: Row, new: Row) -> Finding:
    """Cycles are exact, and the costs around the kernel count too. The worse change decides."""
    if finding := judge_keeping_up(old, new):
        return finding
    slack = 0.02 if old.timing != new.timing else 0  # how good extrapolation is
    changes = []
    if old.cycles and new.cycles and abs(new.cycles - old.cycles) > slack * old.cycles:
        changes.append((old.cycles / new.cycles, f"{old.cycles} to {new.cycles} cycles"))
    by_latency = old.is_paced and not old.fell_behind
    ratios = {"median latency" if by_latency else "end to end": speed_ratio(old, new)}
    if by_latency and old.latency_p99_seconds and new.latency_p99_seconds:
        ratios["p99 latency"] = old.latency_p99_seconds / new.latency_p99_seconds
    for name, ratio in ratios.items():
        if not math.isclose(ratio, 1, rel_tol=(slack or 1e-5) + old.rounding + new.rounding):
            changes.append((ratio, name))
    if not changes:
        return Finding("same", speed=Ratio(1, 1, 1))
    speed, detail = next((change for change in changes if change[0] < 1), changes[0])
    return Finding("faster" if speed > 1 else "slower", detail, Ratio(speed, speed, speed))


def judge_speed(speed: Ratio, threshold: float) -> str:
    limit = 1 / (1 + threshold)
    if speed.high < limit or speed.value <= TWOFOLD:
        return "slower"
    if speed.low < limit:
        return "inconclusive"
    return "faster" if speed.low > 1 + threshold else "same"


def print_tally(verdicts: Iterable[str], style: str) -> None:
    tally = ", ".join(f"{count} {verdict}" for verdict, count in Counter(verdicts).items())
    if style == "csv":
        print(f"\n{tally}", file=sys.stderr)
    else:
        output.show([f"\n{tally}\n"])


def warn_of_gaps(findings: list[Finding], cure_for_noise: str, strict: bool) -> bool:
    """Says where a regression could have gone unseen. True if there is such a place."""
    gaps = Counter(
        (it.verdict, it.detail if it.verdict == "not comparable" or it.detail in CURES else "")
        for it in findings
        if it.verdict in UNDECIDED
    )
    for (verdict, why), count in gaps.items():
        cure = CURES.get(why, "time both sides the same way") if why else cure_for_noise
        reason = f" ({why})" if why else ""
        output.warn(f"{units.counted(count, 'case')} {verdict}{reason}; {cure}")

    all_unpaired = all(it.verdict in UNPAIRED for it in findings)
    if all_unpaired:
        output.warn("no case has figures on both sides; sweep the same cases on both")
    if not gaps and not all_unpaired:
        return False
    consequence = "--no-strict would let that pass" if strict else "--no-strict lets that pass"
    if all(it.verdict in (*UNPAIRED, "not comparable") for it in findings):
        output.warn(f"nothing was checked; {consequence}")
    else:
        output.warn(f"a regression could have gone unseen; {consequence}")
    return True
