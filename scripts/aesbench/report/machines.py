"""Sets the profiles of many machines side by side."""

import statistics
from dataclasses import dataclass
from typing import NamedTuple

from ..grouping import grouped
from ..results.rows import Row, pairs
from ..results.series import Files, host_name, short_names
from ..results.user_files import code_of
from ..text import rate_text, units
from . import charts
from .answers import Answer
from .headlines import Headline, KeyFigure
from .tables import Cells, Figure, Table

MOST_NAMED = 10


class Work(NamedTuple):
    heading: str
    mix: str
    cipher: str


PACKETS = (
    Work("Packets, GCM-128", "esp-imix", "aes-128-gcm"),
    Work("Packets, ChaCha20", "esp-imix", "chacha20-poly1305"),
)
ALL_WORK = (
    *PACKETS,
    Work("Disk, XTS-256", "dm-crypt-4k", "aes-256-xts"),
    Work("Disk, Adiantum", "dm-crypt-4k", "adiantum"),
    Work("Bulk, GCM-128", "16384x1", "aes-128-gcm"),
    Work("Bulk, ChaCha20", "16384x1", "chacha20-poly1305"),
    Work("Bulk, CBC-128", "16384x1", "aes-128-cbc"),
)


class Best(NamedTuple):
    rate: float = 0
    backend: str = ""
    cipher: str = ""
    text: str = units.UNKNOWN  # the rate

    def cell(self) -> Figure:
        return Figure(f"{self.text} {self.backend}".strip(), self.rate or None)


def _best_of(pair: list[Row]) -> Best:
    rate, row = statistics.harmonic_mean(row.rate for row in pair), pair[0]
    return Best(rate, row.backend, row.cipher, rate_text.exactly(rate, row, digits=2))


@dataclass(frozen=True)
class Machine:
    name: str
    file: str  # or its label
    rows: list[Row]  # that were measured on its CPU, by a library that failed no case

    @property
    def title(self) -> str:
        return f"{self.name} ({self.file})"

    def best(self, work: Work, on_all_cores: bool = False) -> Best:
        """For work that is half in each direction, on its fastest kind of core."""
        rows = [
            row
            for row in self.rows
            if (row.mix, row.cipher) == (work.mix, work.cipher)
            and (row.threads > 1) == on_all_cores
        ]
        both_ways = (
            _best_of(pair)
            for pair in grouped(rows, lambda row: (row.name, row.device)).values()
            if len({row.direction for row in pair}) == 2
        )
        return max(both_ways, default=Best())

    def best_for_packets(self, on_all_cores: bool = False) -> Best:
        return max(self.best(work, on_all_cores) for work in PACKETS)

    @property
    def disturbances(self) -> list[str]:
        return sorted({it for row in self.rows for it in row.disturbances})


def _machine(file: str, rows: list[Row]) -> Machine:
    failed = {code_of(row) for row in rows if row.status == "failed"}
    usable = [
        row
        for row in rows
        if (row.status, row.timing, row.device_kind) == ("ok", "measured", "cpu")
        and row.can_be_deployed
        and code_of(row) not in failed
    ]
    name = pairs(rows[0].versions).get("board") or host_name(rows[0].host)
    return Machine(name, file, usable)


def _is_a_profiles(row: Row) -> bool:
    # A case that crashed gets its row from outside the profile.
    return "profile" in pairs(row.versions) or row.status == "failed"


def machines_in(files: Files) -> list[Machine]:
    """The fastest first. Empty unless the files hold several profiles, and nothing else."""
    if not all(_is_a_profiles(row) for rows in files.values() for row in rows):
        return []
    names = short_names(files)
    found = [
        _machine(own[0].label or names[file], own)
        for file, rows in files.items()
        for own in grouped(rows, lambda row: (row.host, row.label)).values()
    ]
    if len(found) < 2:
        return []
    return sorted(found, key=lambda machine: -machine.best_for_packets().rate)


def _place(number: int, machine: Machine) -> str:
    best = machine.best_for_packets()
    figure = f"{best.text} in {best.cipher}, with {best.backend}"
    doubts = f" (the run was {' and '.join(machine.disturbances)})" * bool(machine.disturbances)
    return f"{number}. {machine.title}: {figure if best.rate else 'none'}{doubts}."


def _headline(ranked: list[Machine]) -> Headline:
    first = ranked[0]
    best, on_all = first.best_for_packets(), first.best_for_packets(on_all_cores=True)
    timing = ", ".join(["measured", *first.disturbances])
    figures = [
        KeyFigure(best.text, f"on one core, in {best.cipher} with {best.backend} ({timing})")
    ]
    if on_all.rate:
        figures.append(KeyFigure(on_all.text, "on all its cores"))
    for second in ranked[1:2]:
        figures.append(
            KeyFigure(
                second.best_for_packets().text,
                f"on one core of the next, {second.title}",
            )
        )
    among = units.counted(len(ranked), "machine")
    return Headline(f"Of {among}, {first.title} has the fastest core for packets", figures)


def _bar(machine: Machine) -> charts.Bar:
    best = machine.best_for_packets()
    return {
        "label": machine.title,
        "text": f"{best.text} in {best.cipher}",
        "timing": "measured",
        "parts": [best.rate],
        "tone": "pick",
    }


def answer(machines: list[Machine]) -> Answer:
    ranked = [machine for machine in machines if machine.rows]
    places = [_place(at + 1, machine) for at, machine in enumerate(ranked[:MOST_NAMED])]
    small_print = ["The page's table has every machine, with disks and bulk too."]
    if left_out := [machine.file for machine in machines if not machine.rows]:
        small_print.append(
            f"No library was measured on {units.listed(left_out)}, so the table leaves that out."
        )
    title = f"{units.counted(len(ranked), 'machine')}, by one core's rate on packets"
    timed = [machine for machine in ranked if machine.best_for_packets().rate]
    if not timed:
        return Answer(
            title, places, small_print, headline=Headline("No machine has a rate on packets")
        )
    chart: charts.Chart = {"title": "One core's rate on packets", "bars": list(map(_bar, timed))}
    return Answer(title, places, small_print, chart, headline=_headline(timed), is_numbered=True)


def _cells(machine: Machine) -> Cells:
    return (
        machine.name,
        machine.file,
        *(machine.best(work).cell() for work in ALL_WORK),
        machine.best_for_packets(on_all_cores=True).cell(),
        ", ".join(machine.disturbances),
    )


def table(machines: list[Machine]) -> Table:
    return Table(
        "Machines",
        "Measured on one core of the fastest kind, by the fastest library that one can deploy. "
        "Each rate is of work that is half encrypting and half decrypting.",
        (
            "Machine",
            "Label or file",
            *(work.heading for work in ALL_WORK),
            "Packets, on all cores",
            "Conditions",
        ),
        (_cells(machine) for machine in machines if machine.rows),
    )
