"""What the reproductions share."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from ..figures.curves import Axis, Curve, Point
from ..program import sweep, this_program
from ..published import PublishedSeries
from ..results import columns
from ..results.rows import Row, pairs
from ..text import units


@dataclass
class Line:
    experiment: str
    published: float | None
    ours: float | None
    best: float | None = None
    timing: str = ""
    remarks: str = ""
    text: Callable[[float], str] = units.rate

    def cells(self) -> list[str]:
        published, ours, best = (
            "" if value is None else self.text(value)
            for value in (self.published, self.ours, self.best)
        )
        # An emulator's time has no error to speak of.
        error = (
            f"{self.ours / self.published - 1:+.1%}"
            if self.ours and self.published and self.timing != "emulated"
            else ""
        )
        return [self.experiment, published, ours, error, best, self.timing, self.remarks]


@dataclass
class Reproduction:
    lines: list[Line] = field(default_factory=list)
    figures: dict[str, tuple[list[Curve], Axis, Axis]] = field(default_factory=dict)


@dataclass(frozen=True)
class Sweep:
    kernel: str
    work: str
    sizes: tuple[int, ...]
    settings: tuple[str, ...] = ()

    def arguments(self) -> list[str]:
        cipher, direction = self.work.split()
        sizes = ",".join(map(str, self.sizes))
        words = ["--backend", self.kernel, "--cipher", cipher, "--direction", direction]
        return [*words, "--sizes", sizes, *(f"--set={setting}" for setting in self.settings)]

    def is_answered_by(self, row: Row) -> bool:
        backend, _, kernel = self.kernel.partition(":")
        if (row.backend, row.work) != (backend, self.work) or row.workload or row.threads > 1:
            return False
        same_settings = pairs(row.settings) == pairs(";".join(self.settings))
        return row.status != "ok" or (kernel in ("", row.kernel) and same_settings)

    def failure(self, size: int, why: str) -> Row:
        backend, _, kernel = self.kernel.partition(":")
        cipher, direction = self.work.split()
        cells = dict.fromkeys(columns.REQUIRED, "")
        cells.update(format="1", backend=backend, kernel=kernel, cipher=cipher, direction=direction)
        cells.update(bytes=str(size), threads="1", status="failed", note=why)
        return columns.row_of(cells, None)


def _run(what: Sweep) -> list[Row]:
    return sweep(this_program(), what.arguments())


class Bench:
    """Runs each sweep once."""

    def __init__(self, run: Callable[[Sweep], list[Row]] = _run) -> None:
        self._run = run
        self._done: dict[Sweep, dict[int, Row]] = {}

    def rows(self, what: Sweep) -> dict[int, Row]:
        """One for each size. A case that did not come back once, as asked for, has failed."""
        if what not in self._done:
            answers = list(filter(what.is_answered_by, self._run(what)))
            rows = {}
            for size in what.sizes:
                found = [row for row in answers if row.bytes == size]
                why = f"the sweep gave {units.counted(len(found), 'row')} for this case"
                rows[size] = found[0] if len(found) == 1 else what.failure(size, why)
            self._done[what] = rows
        return self._done[what]

    def run_side_by_side(self, sweeps: Iterable[Sweep]) -> None:
        """For models only: their figures do not depend on the host's load."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            list(pool.map(self.rows, dict.fromkeys(sweeps)))

    @property
    def any_failed(self) -> bool:
        return any(row.status == "failed" for rows in self._done.values() for row in rows.values())


def fastest_like(paper: PublishedSeries) -> str:
    """Our best kernel on the same kind of machine."""
    return "native" if paper.on_cpu else paper.kernel.partition(":")[0]


def remarks(row: Row, *more: str) -> str:
    if row.status != "ok":
        return f"{'hardware absent' if row.status == 'unavailable' else row.status}: {row.note}"
    hardware = "" if row.modelled else f"different hardware: {row.device}"
    return "; ".join(filter(None, (*more, hardware)))


def rate_of(row: Row | None, scope: str) -> float | None:
    if row is None:
        return None
    return row.kernel_bytes_per_second if scope == "kernel" else row.bytes_per_second


def rate_lines(
    paper: PublishedSeries, ours: dict[int, Row], best: dict[int, Row], fitted: Sequence[int] = ()
) -> list[Line]:
    return [
        Line(
            f"Table {paper.table}: {paper.series}, {paper.direction}, {paper.scope}, "
            f"{units.exact_size(size)}",
            rate,
            rate_of(ours[size], paper.scope),
            rate_of(best.get(size), paper.scope),
            ours[size].timing,
            remarks(ours[size], "fitted" if size in fitted and ours[size].modelled else ""),
        )
        for size, rate in paper.rates.items()
    ]


def rate_curves(paper: PublishedSeries, *sweeps: dict[int, Row]) -> list[Curve]:
    panel = f"{paper.work}, {'kernel' if paper.scope == 'kernel' else 'end to end'}"
    curves = [
        Curve(
            panel,
            f"{paper.series}, published",
            [Point(size, rate, "published") for size, rate in paper.rates.items()],
        )
    ]
    for rows in filter(None, sweeps):
        points = [
            Point(size, rate, row.timing)
            for size, row in rows.items()
            if (rate := rate_of(row, paper.scope))
        ]
        curves.append(Curve(panel, next(iter(rows.values())).name, points))
    return curves
