"""The report's answers in plain words."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ..findings import challenges
from ..findings.baselines import Baseline
from ..findings.boards import BulkRate
from ..findings.offload import BurstOffload, Offload, Race
from ..findings.ranking import Podium, contest_of
from ..grouping import grouped
from ..results import ciphers
from ..results.ratio import Ratio
from ..results.rows import Row
from ..results.series import Series, host_name
from ..text import rate_text, units

_NEAR_PEAK = 0.95


def _latency(row: Row) -> str:
    return units.duration(row.latency, 2)


def podiums(members: list[Series]) -> dict[object, Podium]:
    """By load."""
    found: dict[object, Podium] = defaultdict(Podium)
    for series in members:
        for row in series.rows:
            found[row.load].add(row.rates, series.label)
    return found


def _standing(podium: Podium, case: Row, is_workload: bool) -> str:
    rate, place = podium.span(case), case.place(is_workload)
    leaders, places = podium.leaders(), podium.places()
    if len(places) == 1:
        return f"{places[0]} reaches {rate} at {place}"
    if len(leaders) > 1:
        names = units.listed(sorted(leaders))
        return f"{names} are too close to call, with {rate} at {place}"
    lead = podium.lead_over(places[1])
    interval = f" (95% interval: {lead.span})" if lead.span else ""
    return (
        f"{places[0]} is fastest, with {rate} at {place}. "
        f"That is {lead.times} the rate of {places[1]}{interval}"
    )


def enough_burst(series: Series) -> Row:
    """The shortest burst that gives nearly all of the rate, since longer ones only add latency."""
    peak = series.peak
    return next(
        row
        for row in series.rows
        if row.rate >= _NEAR_PEAK * peak.rate or Ratio.of(row.rates, peak.rates).high >= 1
    )


def _enough(series: Series) -> str:
    row, peak = enough_burst(series), series.peak
    tail = row.latency_p99_seconds
    takes = f"takes {_latency(row)}" + (f" (p99 {units.duration(tail, 2)})" if tail else "")
    if len(series.rows) == 1:
        return f"A burst of {series.label} {takes}."
    if row is series.rows[-1]:
        return f"{series.label} still gains at burst {row.burst}, the longest tried, which {takes}."
    if row.rate < _NEAR_PEAK * peak.rate:
        return (
            f"At burst {row.burst}, {series.label} gives {units.percent(row.rate / peak.rate)} of "
            f"its peak and {takes}; the run is too noisy to tell if longer bursts gain."
        )
    return f"Burst {row.burst} is enough for {series.label} to come near its peak, and {takes}."


def _under_keys(row: Row, says_keys: bool) -> str:
    return f" under {units.counted(row.keys, 'key')}" if says_keys else ""


def briefly_labelled(members: list[Series]) -> list[Series]:
    """The sentence names the machine, so a label need only tell the contest's series apart."""
    uses = Counter(series.short_label for series in members)
    return [
        replace(it, label=it.short_label) if uses[it.short_label] == 1 else it for it in members
    ]


def fastest(members: list[Series], is_workload: bool, says_keys: bool) -> str:
    """For the series of one contest, under one number of keys."""
    members = briefly_labelled(members)
    best = max(members, key=lambda series: series.peak.rate)
    peak, by_load = best.peak, podiums(members)
    machine = contest_of(peak).machine
    where = f"On the {machine}" if peak.modelled else f"On {host_name(machine)}"
    remarks = [peak.timing, *(["with key set-up in the timer"] if peak.rekeys else [])]
    rivals = (row for series in members for row in series.rows if row.load == peak.load)
    if doubts := sorted({doubt for row in rivals for doubt in row.doubts}):
        remarks.append(f"unsure: {', '.join(doubts)}")
    standing = _standing(by_load[peak.load], peak, is_workload)
    text = f"{where} ({'; '.join(remarks)}){_under_keys(peak, says_keys)}, {standing}."

    first = by_load[best.first.load]
    if best.label not in first.leaders():
        text += f" At the other end, {_standing(first, best.first, is_workload)}."
    return f"{text} {_enough(best)}" if is_workload else text


def _size_of_passes(rows: list[Row]) -> str:
    ends = min(rows, key=lambda row: row.bytes), max(rows, key=lambda row: row.bytes)
    counts = " to ".join(dict.fromkeys(str(row.messages) for row in ends))
    sizes = " to ".join(dict.fromkeys(units.size(row.bytes) for row in ends))
    return f"{counts} message{'' if counts == '1' else 's'} ({sizes})"


def about_the_pass(members: list[Series]) -> str:
    """A pass that outgrows the cache is slower, and may have another winner."""
    rows = [row for series in members for row in series.rows]
    by_keys = grouped(sorted(rows, key=lambda row: row.keys), lambda row: row.keys)
    passes = grouped(rows, lambda row: row.burst).values()
    if len(by_keys) == 1 or all(len({row.messages for row in its}) == 1 for its in passes):
        return f"Each case used {_size_of_passes(rows)}."
    fewest, *_, most = (
        f"{_size_of_passes(its)} under {units.counted(keys, 'key')}"
        for keys, its in by_keys.items()
    )
    return (
        f"Each case used {fewest}, and {most}. So these figures differ in more than their keys. "
        "To give them the same messages, run all the key counts in one sweep."
    )


def _host_cpu(saved: float | None) -> str:
    if saved is None:
        return "The host's CPU time is not known."
    if saved < -0.005:
        times = units.significant(1 - saved, 2)
        return f"It saves no CPU time, since the host works {times}x as long."
    return f"It saves {units.percent(saved)} of the host's CPU time."


def _price(race: Race, baseline: Baseline, is_workload: bool) -> str:
    """Where it first pays for good, or else where it comes closest."""
    best = max(range(len(race.rows)), key=lambda index: race.ratios[index].value)
    at = best if race.ahead_from is None else race.ahead_from
    row, ratio = race.rows[at], race.ratios[at]
    rival_rate = row.rate / ratio.value
    if not is_workload:
        theirs = f"takes {units.duration(row.bytes / rival_rate, 2)}"
    elif baseline.least_latency:
        shortest = units.duration(baseline.least_latency, 2)
        theirs = f"answers a burst of {race.rows[0].burst} in {shortest}"
    else:
        theirs = f"takes {units.duration(row.bytes / row.messages / rival_rate, 2)} for a message"
    wait = f"With {row.depth} in flight, a burst" if row.depth > 1 else "A call"
    text = (
        f"At {row.place(is_workload)} it reaches {rate_text.of(row)}, "
        f"which is {ratio.rounded} the baseline's rate. {wait} then takes {_latency(row)}, while "
        f"the baseline {theirs}."
    )
    if race.against_one_core:
        text += f" {_host_cpu(race.cpu_saved(at))}"
    if best == at:
        return text
    row, ratio = race.rows[best], race.ratios[best]
    return (
        f"{text} Its lead peaks at {ratio.rounded}, with {rate_text.of(row)} at "
        f"{row.place(is_workload)}."
    )


def _caveat(bulk: BulkRate) -> str:
    rate = rate_text.of_data(bulk.rate)
    if bulk.other_work:
        return (
            f"That rate is {rate}, for one core on long messages. In this cipher the CPU may be "
            "faster or slower. To settle it, measure the board and give that file as --baseline."
        )
    return (
        f"That rate is {rate}, for one core on long messages. The CPU is slower on short ones, so "
        "offloading may pay sooner than this shows."
    )


def offloading(offload: Offload | BurstOffload, says_keys: bool) -> str:
    series, race, baseline = offload.series, offload.race, offload.baseline
    is_workload = isinstance(offload, BurstOffload)
    keys = _under_keys(series.first, says_keys)
    question = f"Does offloading to {series.label} ({series.timing}) pay{keys}"
    if not race or not baseline:
        return f"{question}? {offload.verdict}."
    parts = (
        f"{question}, against {baseline.name}, as {baseline.timing}? {offload.verdict}.",
        _price(race, baseline, is_workload),
        challenges.in_words(offload.challenges),
    )
    return " ".join(filter(None, parts))


def about_the_rival(offload: Offload | BurstOffload) -> str:
    """The small print under a published rate of another cipher, or under the lack of any."""
    cipher = offload.series.first.cipher
    rivals = [it.effort for it in offload.challenges if it.effort.cipher != cipher]
    if rivals:
        bulk = rivals[0].bulk
        if not bulk:
            return ""
        return (
            f"The rate for {bulk.cipher} comes from {bulk.label}. It is for long messages, and the "
            "CPU is slower on short ones."
        )
    on_one_core = offload.race and offload.race.against_one_core
    if on_one_core and (rival := ciphers.usual_rival(cipher)):
        return (
            f"No rival cipher was compared. To add one, measure {rival} on the baseline's CPU, at "
            "the same sizes or bursts."
        )
    return ""


def about_af_alg(members: Iterable[Series]) -> str:
    if not any(series.first.backend == "linux" for series in members):
        return ""
    return (
        "Each message to one of Linux's drivers pays for two system calls and two copies here. "
        "dm-crypt and IPsec do not, so they get more from the same driver, above all on short "
        "messages."
    )


def about_the_baseline(offload: Offload | BurstOffload) -> str:
    """The small print under a verdict that rests on a bulk rate."""
    if not offload.race or not offload.baseline or not (bulk := offload.baseline.bulk):
        return ""
    backend = offload.series.first.backend
    text = f"The baseline for {backend} is the published rate of {bulk.label}. {_caveat(bulk)}"
    if offload.race.ahead_from is None:
        text += " Where it comes close, it may still pay against the real CPU."
    if isinstance(offload, Offload) and offload.verdict_in_the_paper:
        text += f" Does it pay by the paper's baseline? {offload.verdict_in_the_paper}."
    return text
