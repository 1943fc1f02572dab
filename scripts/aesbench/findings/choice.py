"""Which cipher is fastest, among those that do the same job."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ..results import ciphers
from ..results.ratio import Ratio
from ..results.rows import WITHOUT_AES, Load, Row
from ..results.series import Series
from .ranking import Podium, contest_of

# Ciphers are timed one after another, so the machine may drift between them by more than their
# intervals show. harness/results/cipher_choice.cpp has both numbers too.
DRIFT = 1.05
WIDEST_TIE = 1.25  # rates that are further apart than this tie only through noise


class CipherPodium(Podium):
    def leaders(self) -> list[str]:
        """Those that no other clearly beats, since the fastest may be too unsteady to beat any."""
        rates = self.entrants
        return [
            it
            for it in self.places()
            if all(Ratio.of(other, rates[it]).low <= self.margin for other in rates.values())
        ]

    @property
    def is_noise(self) -> bool:
        return self.lead_over(self.leaders()[-1]).value > WIDEST_TIE


class Heat(NamedTuple):
    """Ciphers are ranked only within one of these, and only on the same load."""

    machine: str
    engine: str
    task: str
    workload: str  # empty for plain sizes
    keys: int
    threads: int
    rekeys: bool


@dataclass
class Standing:
    """The fastest row of each cipher on one load, with the label of its series."""

    entries: dict[str, tuple[Row, str]] = field(default_factory=dict)

    def add(self, row: Row, label: str) -> None:
        """Our own code lacks some ciphers, so it counts only where no library ran."""
        so_far, _ = self.entries.setdefault(row.cipher, (row, label))
        if (row.can_be_deployed, row.rate) > (so_far.can_be_deployed, so_far.rate):
            self.entries[row.cipher] = row, label

    @property
    def rows(self) -> list[Row]:
        return [row for row, _ in self.entries.values()]

    @property
    def best(self) -> Row:
        return max(self.rows, key=lambda row: row.rate)

    @property
    def podium(self) -> CipherPodium:
        margin = 1 if self.best.modelled else DRIFT
        return CipherPodium({row.cipher: row.rates for row in self.rows}, margin)


@dataclass
class Choice:
    heat: Heat
    members: list[Series]
    standings: list[Standing]  # by size or burst; each has two ciphers or more

    @property
    def deciding(self) -> Standing:
        """Where the rate peaks, among the loads that the most ciphers ran."""
        return max(self.standings, key=lambda it: (len(it.entries), it.best.rate))


def _engine(row: Row) -> str:
    """Empty for a model, which is a machine of its own."""
    if row.on_cpu:
        return row.aes_instructions
    return "" if row.modelled else f"on {row.backend}"


def _heat(row: Row, is_workload: bool) -> Heat:
    machine, workload = contest_of(row).machine, row.mix if is_workload else ""
    return Heat(machine, _engine(row), row.task, workload, row.keys, row.threads, row.rekeys)


def _standings(members: list[Series]) -> list[Standing]:
    by_load: dict[Load, Standing] = defaultdict(Standing)
    for series in members:
        for row in series.rows:
            by_load[row.load].add(row, series.short_label)
    in_order = sorted(by_load, key=lambda load: (load.burst, load.bytes))
    return [by_load[load] for load in in_order if len(by_load[load].entries) > 1]


def _add_ciphers_without_aes(heats: dict[Heat, list[Series]]) -> None:
    """A cipher that is not AES hardly needs such instructions, so each library may enter it."""
    entered = {
        (heat, series.first.backend, series.first.cipher)
        for heat, members in heats.items()
        for series in members
    }
    for heat, members in heats.items():
        without = heat._replace(engine=WITHOUT_AES)
        if without in heats and heat != without:
            heats[without] += [
                series
                for series in members
                if series.on_cpu
                and not ciphers.named(series.first.cipher).is_aes
                and (without, series.first.backend, series.first.cipher) not in entered
            ]


def choices(ranked: list[Series], is_workload: bool) -> list[Choice]:
    heats: dict[Heat, list[Series]] = defaultdict(list)
    for series in ranked:
        # A CPU that spread its bursts over several cores would win by that alone.
        is_fair = not series.on_cpu or all(row.on_one_core for row in series.rows)
        if is_fair and ciphers.named(series.first.cipher).use:
            heats[_heat(series.first, is_workload)].append(series)
    _add_ciphers_without_aes(heats)
    found = [Choice(heat, members, _standings(members)) for heat, members in heats.items()]
    return [choice for choice in found if choice.standings]
