"""What the report opens with: a few sentences and one chart for each workload."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from . import charts, failures, sentences
from .baselines import rival_name
from .grouping import grouped
from .offload import BurstOffload, Offload
from .ranking import contest_of
from .series import Series

_MAX_ANSWERS = 24
_MAX_OF_A_KIND = 6  # paragraphs, in one answer

Item = TypeVar("Item")
AnyOffload = Offload | BurstOffload


@dataclass
class Answer:
    title: str
    paragraphs: list[str]
    small_print: Sequence[str] = ()
    chart: charts.Chart | None = None


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    return list(grouped(items, key).values())


def _at_most_a_few(groups: list[Item], tell: Callable[[Item], str]) -> Iterator[str]:
    yield from map(tell, groups[:_MAX_OF_A_KIND])
    if len(groups) > _MAX_OF_A_KIND:
        yield f"The tables have {len(groups) - _MAX_OF_A_KIND} more such answers."


def _is_its_own_baseline(offload: AnyOffload) -> bool:
    own_name = rival_name([offload.series.label], offload.series.first)
    return offload.baseline is not None and offload.baseline.label == own_name


def _answer(members: list[Series], offloads: dict[int, AnyOffload], is_workload: bool) -> Answer:
    """The sentences cover the fewest and the most keys, and each backend's fastest series."""
    row = members[0].first
    keys = [series.first.keys for series in members]
    ends = min(keys), max(keys)
    says_keys = max(keys) > 1
    told = [series for series in members if series.first.keys in ends]
    contests = _grouped(told, lambda it: (contest_of(it.first), it.first.keys))
    devices = _grouped(
        (series for series in told if id(series) in offloads),
        lambda it: (contest_of(it.first), it.first.backend, it.first.keys),
    )
    fastest = [offloads[id(max(group, key=lambda it: it.peak.rate))] for group in devices]
    # An accelerator that has no rival but its baseline has nothing to add to its verdict.
    judged = {id(offload.series) for offload in fastest if offload.race}
    contests = [contest for contest in contests if len(contest) > 1 or id(contest[0]) not in judged]
    paragraphs = [
        *_at_most_a_few(
            contests, lambda contest: sentences.fastest(contest, is_workload, says_keys)
        ),
        *_at_most_a_few(fastest, lambda offload: sentences.offloading(offload, says_keys)),
    ]
    title = f"{row.mix}: {row.job}" if is_workload else f"Single messages: {row.job}"
    notes = dict.fromkeys(map(sentences.about_the_baseline, fastest[:_MAX_OF_A_KIND]))
    small_print = [sentences.about_the_pass(told) if is_workload else "", *notes]
    chart = charts.lead(members, fastest, is_workload)
    return Answer(title, paragraphs, list(filter(None, small_print)), chart)


def of_failures(failed: failures.Failures) -> list[Answer]:
    paragraphs = list(_at_most_a_few(failed.of_each_kernel(), failures.sentence))
    return [Answer("Failed", paragraphs)] if paragraphs else []


def of(
    sized: list[Series],
    workloads: list[Series],
    by_size: Sequence[Offload],
    by_burst: Sequence[BurstOffload],
) -> list[Answer]:
    every: list[AnyOffload] = [*by_size, *by_burst]
    offloads = {
        id(offload.series): offload for offload in every if not _is_its_own_baseline(offload)
    }
    topics = [
        *((it, True) for it in _grouped(workloads, lambda it: (it.first.job, it.first.mix))),
        *((it, False) for it in _grouped(sized, lambda it: it.first.job)),
    ]
    if not topics:
        return [
            Answer("No answer", ["No case has figures that can be ranked. The caveats say why."])
        ]
    answers = [_answer(it, offloads, is_workload) for it, is_workload in topics[:_MAX_ANSWERS]]
    if len(topics) > _MAX_ANSWERS:
        rest = f"The tables have {len(topics) - _MAX_ANSWERS} more ciphers or workloads."
        answers.append(Answer("The rest", [rest]))
    return answers
