"""What else the CPU could do in place of offloading: use a rival cipher, or all of its cores."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..results import ciphers
from ..results.ratio import Ratio
from ..results.rows import Load, Row, pairs
from ..results.series import Series
from ..text import rate_text
from . import boards
from .baselines import Baseline, Rates

_BULK_RATE = "as published for long messages"


@dataclass(frozen=True)
class Effort:
    """The CPU's rate in one of the accelerator's cases."""

    case: Row
    rates: Rates
    cipher: str
    basis: str
    doubts: tuple[str, ...] = ()
    bulk: boards.BulkRate | None = None

    @property
    def lead(self) -> Ratio:
        """The accelerator's."""
        return Ratio.of(self.case.rates, self.rates)

    def times(self, cores: int) -> "Effort":
        rate, low, high = (cores * it for it in self.rates)
        basis = f"projected from one core, {self.basis}"
        return replace(self, rates=(rate, low, high), basis=basis)


@dataclass(frozen=True)
class Challenge:
    """The CPU's effort in the case where the accelerator does best against it."""

    cores: str  # empty for one
    effort: Effort
    along_bursts: bool
    is_no_gain: bool = False  # it is no faster than the baseline, so beating it shows nothing

    @property
    def beats_the_accelerator(self) -> bool:
        return self.effort.lead.high < 1

    @property
    def sentence(self) -> str:
        effort, case = self.effort, self.effort.case
        who = self.cores or "one core"
        if effort.cipher != case.cipher:
            who = f"{ciphers.with_key_size(effort.cipher)} on {who}"
        unsure = f"; unsure: {', '.join(effort.doubts)}" if effort.doubts else ""
        theirs = f"{rate_text.within(effort.rates, case)} ({effort.basis}{unsure})"
        ours, place = rate_text.of(case), case.place(self.along_bursts)
        if self.is_no_gain:
            return f"{who} is no faster than the baseline, with {theirs}."
        if self.beats_the_accelerator:
            is_plural = effort.cipher == case.cipher
            outruns = f"{who[0].upper()}{who[1:]} outrun" if is_plural else f"{who} outruns"
            return (
                f"{outruns} it in every case compared, with {theirs} against its {ours} at {place}."
            )
        if effort.lead.low > 1:
            return f"At {place} it outruns even {who}, with {ours} against {theirs}."
        return f"At {place} it ties with {who}, with {ours} against {theirs}."


def in_words(challenges: Iterable[Challenge]) -> str:
    return " ".join(challenge.sentence for challenge in challenges)


def _cores_of(baseline: Baseline) -> int:
    """0 if that is not known."""
    if baseline.board:
        return boards.cores_of(baseline.board)
    count = pairs(baseline.host).get("cpus", "")
    return int(count) if re.fullmatch(r"\d{1,9}", count) else 0


def _of_baseline(cases: list[Row], baseline: Baseline, along_bursts: bool) -> list[Effort]:
    basis = _BULK_RATE if baseline.bulk else f"as {baseline.timing}"
    if baseline.bulk and baseline.bulk.other_work:
        basis = "as published for another cipher"
    return [
        Effort(case, rates, case.cipher, basis, tuple(baseline.doubts))
        for case in cases
        if (rates := baseline.at(case.burst if along_bursts else case.size))
    ]


class Challenges:
    def __init__(self, cpu_series: Iterable[Series]) -> None:
        # The fastest row of each cipher, by host, task, load and threads.
        self._fastest: dict[tuple[str, str, Load, int], dict[str, Row]] = defaultdict(dict)
        for row in (row for series in cpu_series for row in series.rows):
            by_cipher = self._fastest[row.host, row.task, row.load, row.threads]
            if row.rate > by_cipher.setdefault(row.cipher, row).rate:
                by_cipher[row.cipher] = row

    def _measured(self, case: Row, host: str, threads: int, rival: bool) -> Effort | None:
        """The fastest on the same messages, in a rival cipher or else in the case's own."""
        own = ciphers.named(case.cipher)
        rows = [
            row
            for row in self._fastest.get((host, case.task, case.load, threads), {}).values()
            if (ciphers.named(row.cipher).can_replace(own) if rival else row.cipher == case.cipher)
        ]
        if not rows:
            return None
        row = max(rows, key=lambda row: row.rate)
        return Effort(case, row.rates, row.cipher, f"measured on {row.name}", tuple(row.doubts))

    def _in_a_rival_cipher(self, cases: list[Row], baseline: Baseline) -> list[Effort]:
        efforts = (self._measured(case, baseline.host, threads=1, rival=True) for case in cases)
        measured = list(filter(None, efforts))
        bulk = boards.rival_cipher(baseline.board or boards.name_of_host(baseline.host), cases[0])
        if measured or not bulk:
            return measured
        rates, basis = (bulk.rate, bulk.rate, bulk.rate), _BULK_RATE
        return [Effort(case, rates, bulk.cipher, basis, bulk=bulk) for case in cases]

    def _on_all_cores(self, on_one: list[Effort], host: str, cores: int) -> list[Effort]:
        return [
            self._measured(it.case, host, cores, rival=it.cipher != it.case.cipher)
            or it.times(cores)
            for it in on_one
        ]

    def of(self, cases: list[Row], baseline: Baseline, along_bursts: bool) -> list[Challenge]:
        """For those of an accelerator's cases that met the baseline."""
        if not baseline.is_one_core:
            return []

        def challenge(efforts: list[Effort], cores: str = "") -> Challenge:
            return Challenge(cores, max(efforts, key=lambda it: it.lead.low), along_bursts)

        rival = self._in_a_rival_cipher(cases, baseline)
        own = _of_baseline(cases, baseline, along_bursts)
        own_rates = {it.case.load: it.rates[0] for it in own}
        gains = any(it.rates[0] > own_rates.get(it.case.load, 0) for it in rival)
        found = [replace(challenge(rival), is_no_gain=not gains)] if rival else []
        if (cores := _cores_of(baseline)) > 1:
            # A host counts each hardware thread of a core.
            kind = "of the host's CPUs" if baseline.host else "cores of that CPU"
            name = f"all {cores} {kind}"
            found.append(challenge(self._on_all_cores(own, baseline.host, cores), name))
            if gains and not any(it.beats_the_accelerator for it in found):
                found.append(challenge(self._on_all_cores(rival, baseline.host, cores), name))
        return found
