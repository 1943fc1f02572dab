"""What the report opens with: a few sentences and one chart for each workload and job."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ..findings import failures
from ..findings.baselines import rival_name
from ..findings.choice import Choice
from ..findings.engines import Engine, sizes_told
from ..findings.offload import AnyOffload, BurstOffload, Offload
from ..findings.ranking import contest_of
from ..grouping import grouped
from ..results.rows import Row
from ..results.series import Series
from ..text import units
from . import charts, choice_text, engine_text, headlines, sentences
from .headlines import Headline

MOST_ANSWERS = 24
MOST_OF_A_KIND = 6  # paragraphs, in one answer

Item = TypeVar("Item")

# The hosts and panels whose CPU series a choice of cipher covers, so that they need no verdict.
Settled = set[tuple[str, str]]


@dataclass
class Answer:
    title: str
    paragraphs: list[str]
    small_print: Sequence[str] = ()
    chart: charts.Chart | None = None
    picks: Sequence[str] = ()  # what to do; an answer opens with them, but on stdout ends with them
    headline: Headline | None = None  # for the top of the page, if this answer comes first
    is_told_by_headline: bool = False  # its paragraphs do not say the same again
    is_warning: bool = False
    is_numbered: bool = False  # each paragraph begins with its number


NONE = Answer("No answer", ["No case has figures that can be ranked. The caveats say why."])


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    return list(grouped(items, key).values())


def _at_most_a_few(groups: list[Item], tell: Callable[[Item], str]) -> Iterator[str]:
    yield from map(tell, groups[:MOST_OF_A_KIND])
    if len(groups) > MOST_OF_A_KIND:
        yield f"The tables have {len(groups) - MOST_OF_A_KIND} more such answers."


def _is_its_own_baseline(offload: AnyOffload) -> bool:
    own_name = rival_name([offload.series.label], offload.series.first)
    return offload.baseline is not None and offload.baseline.label == own_name


def _is_settled(members: list[Series], settled: Settled) -> bool:
    return all(it.on_cpu and (it.first.host, it.panel) in settled for it in members)


def _is_told(members: list[Series], told: set[tuple[str, str]]) -> bool:
    """By an engine's answer. Any other accelerator still needs its own verdict."""
    rows = [series.first for series in members]
    return all((it.task, it.workload) in told and (it.on_cpu or it.on_engine) for it in rows)


def _on_fewest_threads(members: list[Series]) -> list[Series]:
    """Of each kernel. More threads are a matter of scaling, and no rivals."""

    def kernel(series: Series) -> Hashable:
        return contest_of(series.first).machine, series.first.name_on_any_threads

    kernels = grouped(members, kernel)
    fewest = {name: min(it.first.threads for it in its) for name, its in kernels.items()}
    return [series for series in members if series.first.threads == fewest[kernel(series)]]


def _headline(
    contests: list[list[Series]], offloads: list[AnyOffload], is_workload: bool
) -> Headline | None:
    """A real machine comes before a model, and on each, whether to offload comes first."""
    for modelled in (False, True):
        for offload in offloads:
            if offload.race and offload.series.first.modelled == modelled:
                return headlines.of_offload(offload)
        for contest in contests:
            if contest[0].first.modelled == modelled:
                return headlines.of_contest(contest, is_workload)
    return None


def _answer(
    members: list[Series], is_workload: bool, offloads: dict[int, AnyOffload], settled: Settled
) -> Answer:
    """The sentences cover the fewest and the most keys, and each backend's fastest series."""
    members = _on_fewest_threads(members)
    row = members[0].first
    keys = [series.first.keys for series in members]
    ends = min(keys), max(keys)
    says_keys = max(keys) > 1
    told = [series for series in members if series.first.keys in ends]
    contests = _grouped(told, lambda it: (contest_of(it.first), it.first.keys))
    devices = _grouped(
        (series for series in told if id(series) in offloads and not series.first.on_engine),
        lambda it: (contest_of(it.first), it.first.backend, it.first.keys),
    )
    fastest = [offloads[id(max(group, key=lambda it: it.peak.rate))] for group in devices]
    # An accelerator that has no rival but its baseline has nothing to add to its verdict.
    judged = {id(offload.series) for offload in fastest if offload.race}
    judged |= {id(series) for series in told if series.first.on_engine}
    contests = [contest for contest in contests if len(contest) > 1 or id(contest[0]) not in judged]
    contests = [contest for contest in contests if not _is_settled(contest, settled)]
    paragraphs = [
        *_at_most_a_few(
            contests, lambda contest: sentences.fastest(contest, is_workload, says_keys)
        ),
        *_at_most_a_few(fastest, lambda offload: sentences.offloading(offload, says_keys)),
    ]
    title = f"{row.mix}: {row.job}" if is_workload else f"Single messages: {row.job}"
    notes = dict.fromkeys(
        about(offload)
        for offload in fastest[:MOST_OF_A_KIND]
        for about in (sentences.about_the_baseline, sentences.about_the_rival)
    )
    small_print = [sentences.about_the_pass(told) if is_workload else "", *notes]
    chart = charts.lead(members, fastest, is_workload)
    headline = _headline(contests, fastest, is_workload)
    return Answer(title, paragraphs, list(filter(None, small_print)), chart, headline=headline)


def _with_ciphers_named(members: Iterable[Series]) -> list[Series]:
    return [
        replace(
            series,
            label=f"{series.first.cipher} on {series.label}",
            short_label=f"{series.first.cipher} on {series.short_label}",
        )
        for series in members
    ]


def _at_the_ends(choices: list[Choice], number: Callable[[Choice], int]) -> list[Choice]:
    ends = min(map(number, choices)), max(map(number, choices))
    return [choice for choice in choices if number(choice) in ends]


def _how_to_run(choice: Choice, says_keys: bool) -> str:
    """Which CPU kernel and burst suit the fastest cipher, if the sweep tried more than one."""
    cipher = choice.deciding.best.cipher
    members = [series for series in choice.members if series.first.cipher == cipher]
    is_workload = bool(choice.heat.workload)
    had_a_choice = len(members) > 1 or (is_workload and len(members[0].rows) > 1)
    if not had_a_choice or not members[0].on_cpu:
        return ""
    return sentences.fastest(_with_ciphers_named(members), is_workload, says_keys)


def _about_the_absent(choices: list[Choice], unsupported: Sequence[Row]) -> str:
    """The ciphers for this job that were asked for, and that no kernel could run."""
    heat = choices[0].heat
    entered = {series.first.cipher for choice in choices for series in choice.members}
    asked = (
        row.cipher for row in unsupported if (row.task, row.workload) == (heat.task, heat.workload)
    )
    absent = [cipher for cipher in dict.fromkeys(asked) if cipher not in entered]
    return f"No kernel could run {units.listed(absent)}." if absent else ""


def _which_cipher(choices: list[Choice], unsupported: Sequence[Row]) -> Answer:
    """For one job on one workload. The sentences cover the fewest and the most keys and threads."""
    heat = choices[0].heat
    told = _at_the_ends(_at_the_ends(choices, lambda it: it.heat.keys), lambda it: it.heat.threads)
    says_machine = len({it.heat.machine for it in told}) > 1
    says_keys = any(it.heat.keys > 1 for it in told)
    says_threads = any(it.heat.threads > 1 for it in told)
    picks = _at_most_a_few(
        told, lambda it: choice_text.sentence(it, says_machine, says_keys, says_threads)
    )
    paragraphs = [_how_to_run(it, says_keys) for it in told[:MOST_OF_A_KIND]]
    members = list({id(series): series for it in told for series in it.members}.values())
    fewest = min((it.heat.threads, it.heat.keys) for it in told)
    charted = [it for it in told if (it.heat.threads, it.heat.keys) == fewest]
    small_print = [
        "" if says_machine else f"These figures are from {choice_text.machine_of(told[0])}.",
        sentences.about_the_pass(members) if heat.workload else "",
        _about_the_absent(choices, unsupported),
        sentences.about_af_alg(members),
    ]
    return Answer(
        f"{heat.workload or 'Single messages'}: the fastest cipher for {heat.task}",
        list(filter(None, paragraphs)),
        list(filter(None, small_print)),
        charts.lead(_with_ciphers_named(_on_fewest_threads(members)), [], bool(heat.workload)),
        list(picks),
        headlines.of_choice(max(charted, key=lambda it: it.deciding.best.rate)),
    )


def of_failures(failed: failures.Failures) -> list[Answer]:
    """An engine's are in its own answer."""
    kernels = [rows for rows in failed.of_each_kernel() if not rows[0].on_engine]
    paragraphs = list(_at_most_a_few(kernels, failures.sentence))
    return [Answer("Failed", paragraphs, is_warning=True)] if paragraphs else []


def _is_it_worth_it(engine: Engine, says_host: bool) -> Answer:
    told = engine.trials[:MOST_OF_A_KIND]
    paragraphs = [
        engine_text.right_and_used(engine),
        *_at_most_a_few(engine.trials, engine_text.of_trial),
    ]
    small_print = [
        *(sentences.about_the_baseline(trial.best) for trial in told),
        *(sentences.about_the_rival(trial.fastest) for trial in told),
        engine_text.about_cpu_time(engine),
        sentences.about_af_alg(trial.best.series for trial in told),
    ]
    chart = None
    if told:
        members = [offload.series for offload in told[0].offloads]
        chart = charts.lead(members, [told[0].best], told[0].along_bursts)
    return Answer(
        engine_text.title(engine, says_host),
        list(filter(None, paragraphs)),
        list(filter(None, dict.fromkeys(small_print))),
        chart,
        [engine_text.verdict(engine)],
        headlines.of_engine(engine, engine_text.title(engine, says_host)),
    )


def of_engines(engines: list[Engine]) -> list[Answer]:
    """Those that failed come first, so that none of them is left out."""
    says_host = len({engine.rows[0].host for engine in engines}) > 1
    in_order = sorted(engines, key=lambda engine: not engine.failed)
    answers = [_is_it_worth_it(engine, says_host) for engine in in_order[:MOST_ANSWERS]]
    if left_out := len(engines) - len(answers):
        answers.append(Answer("Other engines", [f"The tables have {left_out} more."]))
    return answers


def of(
    sized: list[Series],
    workloads: list[Series],
    by_size: Sequence[Offload],
    by_burst: Sequence[BurstOffload],
    choices: list[Choice],
    unsupported: Sequence[Row],
    engines: list[Engine],
) -> list[Answer]:
    every: list[AnyOffload] = [*by_size, *by_burst]
    offloads = {
        id(offload.series): offload for offload in every if not _is_its_own_baseline(offload)
    }
    topics = [
        *((it, True) for it in _grouped(workloads, lambda it: (it.first.job, it.first.mix))),
        *((it, False) for it in _grouped(sized, lambda it: it.first.job)),
    ]
    # Rival ciphers share one answer. Offloading is still judged for each.
    entrants = (series for choice in choices for series in choice.members)
    settled = {(series.first.host, series.panel) for series in entrants if series.on_cpu}
    topics = [topic for topic in topics if not _is_settled(topic[0], settled)]
    # With --depth each size is a workload. An engine's answer spans them, so one of them will do.
    told = sizes_told(engines)
    topics = [topic for topic in topics if not _is_told(topic[0], told)]
    choices = [it for it in choices if (it.heat.task, it.heat.workload) not in told]
    jobs = _grouped(choices, lambda it: (it.heat.workload, it.heat.task))
    answers = [_which_cipher(job, unsupported) for job in jobs[:MOST_ANSWERS]]
    answers += [_answer(*it, offloads, settled) for it in topics[: MOST_ANSWERS - len(answers)]]
    if left_out := len(jobs) + len(topics) - len(answers):
        rest = f"The tables have {left_out} more ciphers or workloads."
        answers.append(Answer("The rest", [rest]))
    return [answer for answer in answers if answer.paragraphs or answer.picks]
