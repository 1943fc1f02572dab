"""The answer of `aesbench capacity`, as a headline, a chart and a table."""

import math
from collections.abc import Iterator

from ..findings.capacity import Proposal, Search
from ..findings.ranking import timing_of
from ..results import ciphers
from ..text import rate_text, units
from . import charts, offered, tables
from .answers import MOST_OF_A_KIND, Answer
from .headlines import Headline, KeyFigure, work_of
from .tables import Cells, Figure, Table

_NOUNS = {ciphers.PACKETS: "packets", ciphers.DISKS: "sectors"}
_ABOUT_THE_SHARE = (
    "This covers the cipher alone. Receiving, routing and storing the data need cores and "
    "time of their own, and the load counts only the bytes that are encrypted."
)
_ABOUT_HEADROOM = (
    "Headroom is how much more than your load those cores can carry at full speed. The latency "
    "rises well before they reach that."
)
_ABOUT_PROJECTIONS = (
    "A projected answer needs more cores than this machine has. Their number comes from how well "
    "it scaled. The p99 was measured on fewer cores, which each carried their share of the load."
)


def _load(search: Search, share: float = 1) -> str:
    return rate_text.load(share * search.rate, search.case)


def _cores(proposal: Proposal) -> str:
    return units.counted(proposal.cores, "core") + " (projected)" * proposal.is_projected


def _how(proposal: Proposal) -> str:
    row = proposal.row
    bursts = f"in bursts of up to {row.burst}" if row.burst > 1 else "one message at a time"
    depth = f", with {row.depth} in flight" if row.depth > 1 else ""
    return f"{proposal.name} on {_cores(proposal)}, {bursts}{depth}"


def _p99(proposal: Proposal) -> str:
    """To three digits, so that it shows on which side of the limit it lies."""
    row = proposal.row
    return "saturated" if row.fell_behind else units.duration(row.latency_p99_seconds)


def _headroom(proposal: Proposal) -> str:
    """Rounded down, as the command prints it."""
    if proposal.headroom is None:
        return units.UNKNOWN
    return f"{max(0, math.floor(round(100 * proposal.headroom, 6)))}%"


def _most(search: Search, proposal: Proposal) -> str:
    return units.UNKNOWN if proposal.headroom is None else _load(search, 1 + proposal.headroom)


def _figures(search: Search, proposal: Proposal) -> list[KeyFigure]:
    row, limit = proposal.row, search.p99_limit
    source = f"projected from {row.threads}" if proposal.is_projected else row.timing
    latency = f"latency at p99 ({timing_of(row)})"
    if row.fell_behind:
        latency = "by this load, so it has no latency"
    elif limit:
        latency += f"; the limit is {units.duration(limit)}"
    projected = " (projected)" * proposal.is_projected
    return [
        KeyFigure(units.counted(proposal.cores, "core"), f"for the cipher alone ({source})"),
        KeyFigure(_p99(proposal), latency),
        KeyFigure(
            _headroom(proposal),
            f"headroom: it carries at most {_most(search, proposal)}{projected}",
        ),
    ]


def _need(search: Search) -> str:
    case, limit = search.case, search.p99_limit
    noun = _NOUNS.get(ciphers.named(case.cipher).use, "messages")
    rate = units.offered(search.rate, case.is_for_disks)
    within = f", with a p99 of at most {units.duration(limit)}" if limit else ""
    return (
        f"The need is {rate} ({units.in_words(search.messages_per_second)} {noun} a second) of "
        f"{work_of(case)}, under {case.keys:,} key{'s' * (case.keys > 1)}{within}."
    )


def _about_noise(search: Search, closest: Proposal) -> str:
    cure = "Run it again on idle CPUs."
    if closest.missed_by_noise:
        typical = closest.row.counter("latency_p99_typical_seconds")
        was_enough = typical and typical <= (search.p99_limit or math.inf)
        between = f": between stalls, its p99 was {units.duration(typical)}" if was_enough else ""
        return f"{closest.name} missed it because this machine itself stalled{between}. {cure}"
    if stalled := [it.name for it in search.proposals if it.missed_by_noise and it.is_deployable]:
        return (
            f"Noise was the cause for {units.listed(stalled)}, but not for {closest.name}. {cure}"
        )
    return "Noise on this machine was not the cause."


def _headline(search: Search) -> Headline:
    limit = search.p99_limit
    need = _load(search) + (f" within {units.duration(limit)}" if limit else "")
    if pick := search.recommended:
        return Headline(f"For {need}, use {_how(pick)}", _figures(search, pick), _need(search))
    if not (closest := search.closest):
        return Headline(f"Nothing can be recommended for {need}", remark=_need(search))
    if closest.meets:
        line = f"Nothing is recommended for {need}, though {_how(closest)}, carries it"
        return Headline(line, _figures(search, closest), _need(search))
    cause = "The machine stalled, so no" if closest.missed_by_noise else "No"
    line = f"{cause} library met the need of {need}. The closest is {_how(closest)}"
    remark = f"{_need(search)} {_about_noise(search, closest)}"
    return Headline(line, _figures(search, closest), remark)


def _verdict(proposal: Proposal) -> str:
    if proposal.has_failed:
        return "failed a case"
    if proposal.is_recommended:
        return "recommended"
    if proposal.meets:
        return "meets the need" + ("" if proposal.is_deployable else ", but cannot be deployed")
    if proposal.missed_by_noise:
        return "missed, since the machine stalled"
    return "cannot keep up" if proposal.row.fell_behind else "misses the need"


def _the_others(search: Search) -> Iterator[str]:
    told = search.recommended or search.closest
    others = [it for it in search.proposals if it is not told and not it.has_failed]
    if meeting := [f"{it.name} on {_cores(it)}" for it in others if it.meets and it.is_deployable]:
        yield f"The need is also met by {units.listed(meeting, MOST_OF_A_KIND)}."
    if missing := [it.name for it in others if not it.meets and it.is_deployable]:
        yield f"The need is missed by {units.listed(missing, MOST_OF_A_KIND)}."
    for own in (it for it in search.proposals if it.meets and not it.is_deployable):
        yield f"{own.name} meets it on {_cores(own)}, but aesbench's own code cannot be deployed."


def _bar(proposal: Proposal, says_projected: bool) -> charts.Bar:
    """One that missed has no bar, since nobody knows how many cores it needs."""
    used = proposal.cores / (1 + max(0, proposal.headroom or 0))
    text = f"{_cores(proposal)}, p99 {_p99(proposal)}: {_verdict(proposal)}"
    if proposal.row.fell_behind:
        text = f"{_verdict(proposal)} on {_cores(proposal)}"
    return {
        "label": proposal.name,
        "text": text,
        "timing": proposal.row.timing + " or projected" * says_projected,
        "parts": [used, proposal.cores - used] if proposal.meets else [0],
        "tone": "pick" if proposal.is_recommended else "plain" if proposal.meets else "miss",
    }


def answer(search: Search, says_name: bool) -> Answer:
    is_projected = any(it.is_projected for it in search.proposals)
    chart: charts.Chart = {
        "title": f"The cores that each library needs for {_load(search)}",
        "bars": [_bar(it, is_projected) for it in search.proposals],
        "key": "The dark part of a bar is what the need takes, and the light part is headroom.",
    }
    small_print = [_ABOUT_THE_SHARE, _ABOUT_HEADROOM, *[_ABOUT_PROJECTIONS] * is_projected]
    return Answer(
        "Capacity" + f": {search.name}" * says_name,
        list(_the_others(search)),
        [*small_print, offered.ABOUT_LATENCY],
        chart,
        headline=_headline(search),
        is_told_by_headline=True,
    )


def _cells(search: Search, proposal: Proposal) -> Cells:
    row = proposal.row
    return (
        proposal.name,
        _verdict(proposal),
        Figure(f"{proposal.cores}" + " (projected)" * proposal.is_projected, proposal.cores),
        Figure(_p99(proposal), row.latency_p99_seconds),
        Figure(_headroom(proposal), proposal.headroom),
        Figure(_most(search, proposal), proposal.headroom),
        tables.count(row.burst),
        tables.count(row.depth),
        timing_of(row) + f" on {units.counted(row.threads, 'core')}" * proposal.is_projected,
    )


def table(search: Search, says_name: bool) -> Table:
    return Table(
        "Libraries" + f": {search.name}" * says_name,
        f"Each library is shown on the fewest cores that carry {_load(search)}. One that missed is "
        "shown in its closest try.",
        ("Library", "Verdict", "Cores", "p99", "Headroom", "At most", "Burst", "Depth", "Timing"),
        (_cells(search, proposal) for proposal in search.proposals),
    )


def load_charts(search: Search, says_name: bool) -> Iterator[charts.Chart]:
    """A projected library ran on fewer cores, so its loads are scaled up to all of them."""
    lines: list[charts.Line] = []
    for it in search.proposals:
        if sum(not row.fell_behind for row in it.at_other_loads) > 1 and not it.has_failed:
            scale = search.rate / it.row.offered_rate if it.is_projected else 1
            label = f"{it.name} on {_cores(it)}, burst {it.row.burst}"
            lines += charts.latency_lines(label, it.at_other_loads, scale, it.is_projected)
    if lines:
        title = f"{search.case.mix}: {search.case.job}" + f", in {search.name}" * says_name
        chart = charts.of_latencies(title, lines, search.case)
        need = charts.load_position(search.rate, search.case)
        chart["guides"] = [("x", need, "the need")]
        if search.p99_limit:
            chart["guides"].append(("y", search.p99_limit, "the limit"))
        yield chart
