"""Reads the answer of `aesbench capacity` from its rows. The search and verdict are not ours."""

from dataclasses import dataclass, replace

from ..grouping import grouped
from ..results.rows import Row
from ..results.series import Files, short_names
from .failures import Failures


@dataclass(frozen=True)
class Proposal:
    """One library's answer row."""

    row: Row
    has_failed: bool  # in any case of any file, which the search may not have seen
    at_other_loads: list[Row]  # the same configuration, from the least load up, with `row` itself

    def _says(self, flag: str) -> bool:
        return bool(self.row.counter(f"answer_{flag}"))

    @property
    def name(self) -> str:
        of_the_need = ("arrivals=", "keyed_by=")
        own = [it for it in self.row.settings.split(";") if not it.startswith(of_the_need)]
        return replace(self.row, threads=1, depth=1, settings=";".join(own)).name

    @property
    def cores(self) -> int:
        return int(self.row.counter("answer_cores") or self.row.threads)

    @property
    def headroom(self) -> float | None:
        return self.row.counter("answer_headroom")

    @property
    def is_projected(self) -> bool:
        return self._says("projected")

    @property
    def is_deployable(self) -> bool:
        return self._says("deployable")

    @property
    def meets(self) -> bool:
        return self._says("meets") and not self.has_failed

    @property
    def is_recommended(self) -> bool:
        return self._says("recommended") and not self.has_failed

    @property
    def missed_by_noise(self) -> bool:
        return self._says("noise")


@dataclass(frozen=True)
class Search:
    """One run of the command."""

    name: str  # its label, or else its file's
    rows: list[Row]
    proposals: list[Proposal]  # the best first

    @property
    def case(self) -> Row:
        """Has the workload, keys and cipher."""
        return self.proposals[0].row

    @property
    def messages_per_second(self) -> float:
        need = self.case.counter("need_messages_per_second")
        return need or self.case.offered_messages_per_second or 0

    @property
    def rate(self) -> float:
        """The need, in bytes a second."""
        return self.messages_per_second * self.case.mean_length

    @property
    def p99_limit(self) -> float | None:
        return self.case.counter("need_p99_seconds")

    @property
    def recommended(self) -> Proposal | None:
        return next((it for it in self.proposals if it.is_recommended), None)

    @property
    def closest(self) -> Proposal | None:
        sound = [it for it in self.proposals if not it.has_failed]
        return next((it for it in sound if it.is_deployable), next(iter(sound), None))


def _is_answer(row: Row) -> bool:
    return row.status == "ok" and row.is_paced and row.counter("answer_rank") is not None


def _search(name: str, rows: list[Row], failures: Failures) -> Search:
    paced = sorted(
        dict.fromkeys(row for row in rows if row.status == "ok" and row.is_paced),
        key=lambda row: row.offered_rate,
    )
    configurations = grouped(paced, lambda row: (row.name, row.burst))
    answers = sorted(filter(_is_answer, paced), key=lambda row: row.counter("answer_rank") or 0)
    proposals = [
        Proposal(row, bool(failures.of_code(row)), configurations[row.name, row.burst])
        for row in answers
    ]
    return Search(name, rows, proposals)


def searches_in(files: Files, failures: Failures) -> list[Search]:
    names, found = short_names(files), []
    for file, rows in files.items():
        if any(map(_is_answer, rows)):
            runs = grouped(rows, lambda it: (it.label, it.host, it.work, it.mix, it.keys))
            found += [
                _search(its[0].label or names[file], its, failures)
                for its in runs.values()
                if any(map(_is_answer, its))
            ]
    return found
