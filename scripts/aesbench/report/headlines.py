"""The line that a report opens with, and its two or three figures."""

from collections.abc import Sequence
from typing import NamedTuple

from ..findings.choice import Choice
from ..findings.engines import LEAST_SAVING, Engine
from ..findings.offload import AnyOffload, BurstOffload
from ..findings.ranking import timing_and_doubts
from ..results import ciphers
from ..results.rows import Row
from ..results.series import Series
from ..text import rate_text, units
from . import choice_text, engine_text, sentences


class KeyFigure(NamedTuple):
    value: str
    caption: str


class Headline(NamedTuple):
    line: str
    figures: Sequence[KeyFigure] = ()
    remark: str = ""  # what one must know beside them


def work_of(row: Row) -> str:
    job = row.job.replace(row.work, f"{row.work}ion")  # "encryption"
    return f"{row.mix} in {job}" if row.workload else job


def deployable(members: list[Series]) -> list[Series]:
    """Or all of them, if there is none."""
    return [series for series in members if series.first.can_be_deployed] or members


def about_our_own(members: list[Series], pick: Series) -> str:
    fastest = max(members, key=lambda series: series.peak.rate)
    if fastest.first.can_be_deployed or fastest is pick:
        return ""
    rate = rate_text.of(fastest.peak)
    return f"{fastest.label} reaches {rate}, but aesbench's own code cannot be deployed."


def _rate(row: Row, place: str) -> KeyFigure:
    threads = f"on {row.threads} threads" if row.threads > 1 else "on one core" * row.on_one_core
    where = " ".join(filter(None, (threads, f"at {place}")))
    return KeyFigure(rate_text.of(row), f"{where} ({timing_and_doubts([row])})")


def _latency(row: Row) -> KeyFigure:
    call = "for a burst" if row.burst > 1 else "for a message"
    if row.latency_p99_seconds:
        return KeyFigure(units.duration(row.latency_p99_seconds, 2), f"{call}, at p99")
    return KeyFigure(units.duration(row.latency, 2), call)


def of_contest(members: list[Series], is_workload: bool) -> Headline:
    """For the series of one machine, under one number of keys."""
    members = sentences.briefly_labelled(members)
    usable = deployable(members)
    best, podiums = max(usable, key=lambda it: it.peak.rate), sentences.podiums(usable)
    row = sentences.enough_burst(best) if is_workload else best.peak
    if best.label not in podiums[row.load].leaders():
        row = best.peak
    podium, place = podiums[row.load], row.place(is_workload)
    leaders, places = podium.leaders(), podium.places()

    work = work_of(row) + (f" under {row.keys:,} keys" if row.keys > 1 else "")
    how = f"in bursts of {row.burst}" if is_workload else f"at {place}"
    if len(places) == 1:
        line = f"{best.label} runs {work} at {rate_text.of(row)}, {how}"
    elif len(leaders) == 1:
        use = f"use {leaders[0]}"
        line = f"For {work}, {use} {how}" if is_workload else f"For {work} {how}, {use}"
    else:
        line = f"For {work} {how}, {units.listed(sorted(leaders))} are too close to call"
    figures = [_rate(row, place)]
    if slower := [label for label in places if label not in leaders]:
        figures.append(KeyFigure(podium.lead_over(slower[0]).times, f"the rate of {slower[0]}"))
    return Headline(line, [*figures, _latency(row)], about_our_own(members, best))


def _at_its_best(offload: AnyOffload) -> list[KeyFigure]:
    race, baseline = offload.race, offload.baseline
    if not race or not baseline:
        return []
    row, ratio = max(zip(race.rows, race.ratios, strict=True), key=lambda it: it[1].value)
    place = row.place(isinstance(offload, BurstOffload))
    depth = f" and depth {row.depth}" if row.depth > 1 else ""
    return [
        _rate(row, f"{place}{depth}, where it does best"),
        KeyFigure(ratio.times, f"the rate of {baseline.name} ({baseline.timing})"),
        _latency(row),
    ]


def of_offload(offload: AnyOffload) -> Headline:
    series = offload.series
    question = f"Does offloading {work_of(series.first)} to {series.label} pay?"
    stronger = [it.sentence for it in offload.challenges if it.beats_the_accelerator]
    return Headline(f"{question} {offload.verdict}", _at_its_best(offload), " ".join(stronger[:1]))


def of_engine(engine: Engine, title: str) -> Headline:
    line = f"{title} {engine_text.verdict(engine)}"
    trial = next((trial for trial in engine.trials if trial.races), None)
    if not trial:
        return Headline(line)
    figures = _at_its_best(trial.fastest)
    if trial.saving and trial.saving.share >= LEAST_SAVING:
        figures[-1] = KeyFigure(
            units.percent(trial.saving.share), "of a core's time freed, at most"
        )
    about = f"The figures are for {trial.fastest.series.first.job}."
    return Headline(line, figures, about * (len(engine.trials) > 1))


def of_choice(choice: Choice) -> Headline:
    standing, heat = choice.deciding, choice.heat
    best, podium = standing.best, standing.podium
    leaders = podium.leaders()
    work = ", ".join(filter(None, (heat.workload or ciphers.named(best.cipher).use, heat.engine)))
    pick = "the run was too noisy to choose among" if podium.is_noise else "pick"
    place = f"{best.place(bool(heat.workload))}, with {standing.entries[best.cipher][1]}"
    leads = [
        KeyFigure(podium.lead_over(cipher).times, f"the rate of {ciphers.with_key_size(cipher)}")
        for cipher in podium.places()
        if cipher not in leaders
    ]
    line = f"For {work}, {pick} {choice_text.either(leaders)}"
    return Headline(line, [_rate(best, place), *leads[:2]])
