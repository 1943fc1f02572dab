"""The choice of a cipher, as a sentence and as a table."""

from collections.abc import Iterable, Iterator

from ..findings.choice import DRIFT, Choice, Standing
from ..findings.ranking import timing_and_doubts
from ..results import ciphers
from ..results.series import host_name
from ..text import units
from . import tables
from .tables import Cells, Figure, Table

_MAX_NAMED = 3  # slower ciphers, in one sentence


def machine_of(choice: Choice) -> str:
    machine = choice.heat.machine
    return f"the {machine}" if choice.deciding.best.modelled else host_name(machine)


def either(names: list[str]) -> str:
    return " or ".join(map(ciphers.with_key_size, names))


def _leads(standing: Standing) -> str:
    """Over the ciphers that are clearly slower."""
    podium = standing.podium
    slower = [cipher for cipher in podium.places() if cipher not in podium.leaders()]
    if not slower:
        return ""
    leads = [
        f"{podium.lead_over(cipher).times} {'that' if at else 'the rate'} of "
        + ciphers.with_key_size(cipher)
        for at, cipher in enumerate(slower[:_MAX_NAMED])
    ]
    bound = "up to " if len(podium.leaders()) > 1 else ""
    return f", which is {bound}{units.listed(leads, _MAX_NAMED)}"


def _at_the_other_end(choice: Choice) -> str:
    first = choice.standings[0]
    leaders = first.podium.leaders()
    if set(leaders) & {*choice.deciding.podium.leaders()}:
        return ""
    # A cipher that did not run there has not lost there.
    if choice.deciding.best.cipher not in first.entries:
        return ""
    place = first.best.place(bool(choice.heat.workload))
    return f"; but at {place}, pick {either(leaders)}"


def _past_a_limit(choice: Choice) -> str:
    """Where a cipher could not run the largest size or burst, the others' pick there."""
    last = choice.standings[-1]
    absent = [cipher for cipher in choice.deciding.entries if cipher not in last.entries]
    if not absent:
        return ""
    place = last.best.place(bool(choice.heat.workload))
    leaders = either(last.podium.leaders())
    return f" At {place}, where {units.listed(absent)} did not run, pick {leaders}."


def sentence(choice: Choice, says_machine: bool, says_keys: bool, says_threads: bool) -> str:
    heat, standing = choice.heat, choice.deciding
    best, podium = standing.best, standing.podium
    conditions = [
        f"on {machine_of(choice)}" if says_machine or not heat.engine else "",
        heat.engine,
        f"under {units.counted(heat.keys, 'key')}" if says_keys else "",
        f"on {units.counted(heat.threads, 'thread')}" if says_threads else "",
        "with key set-up in the timer" if heat.rekeys else "",
    ]
    opening = ", ".join(filter(None, conditions))
    opening = opening[0].upper() + opening[1:]
    leaders = podium.leaders()
    place = best.place(bool(heat.workload))
    rates = f"{podium.span(best)} ({place}; {timing_and_doubts(standing.rows)})"
    if podium.is_noise:
        return (
            f"{opening}, the run was too noisy to choose. The fastest is {either(leaders)}, at "
            f"{rates}. Run it again with more --repetitions."
        )
    kernels = units.listed(list(dict.fromkeys(standing.entries[it][1] for it in leaders)))
    how = f"{kernels} runs it" if len(leaders) == 1 else f"they are too close to call on {kernels},"
    return (
        f"{opening}, pick {either(leaders)}: {how} at {rates}"
        f"{_leads(standing)}{_at_the_other_end(choice)}.{_past_a_limit(choice)}"
    )


def _cells(choice: Choice) -> Iterator[Cells]:
    heat = choice.heat
    for standing in choice.standings:
        podium, best = standing.podium, standing.best
        leaders = podium.leaders()
        for cipher in podium.places():
            row, label = standing.entries[cipher]
            if cipher not in leaders:
                behind = f"{best.cipher} leads by {podium.lead_over(cipher).rounded}"
            else:
                behind = "the fastest" if len(leaders) == 1 else "a tie for the fastest"
            yield (
                ", ".join(filter(None, (host_name(heat.machine), heat.engine))),
                Figure(row.load_text, row.burst if heat.workload else row.bytes),
                row.job,
                tables.count(ciphers.named(cipher).key_bits),
                f"{label}, {row.timing}",
                tables.rate(row),
                behind,
            )


def table(choices: Iterable[Choice]) -> Table:
    return Table(
        "Which cipher?",
        "Ciphers that do the same job, each on its fastest kernel. Ranges are 95% intervals. "
        "Ciphers are timed one after another, so a measured lead is a tie unless its whole "
        f"interval is over {units.percent(DRIFT - 1)}.",
        ("Machine", "Case", "Cipher", "Key bits", "Kernel", "Rate", "Standing"),
        (cells for choice in choices for cells in _cells(choice)),
    )
