"""Rows laid out by factors, one to a cell. Nothing is ever averaged."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..errors import CommandError
from ..results.depths import Depths
from ..results.ratio import Ratio
from ..results.rows import Row
from ..results.series import Files, distinct_rows
from ..text import units
from . import factors, quantities
from .factors import ABSENT, Factor, Factors
from .quantities import Quantity

MAX_CELLS = 1_000_000

Key = tuple[str, ...]


def _key(row: Row, by: list[Factor]) -> Key:
    return tuple(factor.of(row) for factor in by)


def _in_order(rows: list[Row], by: list[Factor]) -> list[Key]:
    orders = [factor.order(rows) for factor in by]
    keys = {_key(row, by) for row in rows}
    return sorted(keys, key=lambda key: [it[value] for it, value in zip(orders, key, strict=True)])


def _needed_as_well(rows: list[Row], taken: list[Factor], spare: list[Factor]) -> list[Factor]:
    """As many of the spare factors as it takes to give each row a cell of its own."""
    needed: list[Factor] = []
    cells = len({_key(row, taken) for row in rows})
    for factor in spare:
        if cells == len(rows):
            break
        with_it = len({_key(row, [*taken, *needed, factor]) for row in rows})
        if with_it > cells:
            needed.append(factor)
            cells = with_it
    if cells < len(rows):
        raise CommandError("two rows fall in one cell; give each run a file of its own")
    return needed


def _backend_names_kernel(rows: list[Row]) -> bool:
    return len({row.subject for row in rows}) == len({row.backend for row in rows})


@dataclass
class Pivot:
    side: list[Factor]  # those that were asked for come last
    top: list[Factor]
    value: Quantity
    lines: list[Key]
    columns: list[Key]
    cells: dict[tuple[Key, Key], Row]
    known: Factors
    depths: Depths
    base: dict[Factor, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, files: Files, down: list[str], across: list[str], value_name: str, unit: str = "bytes"
    ) -> "Pivot":
        """Whatever else varies goes down the side too."""
        rows = distinct_rows(files)
        known, value = Factors(rows), quantities.named(value_name, rows, unit)
        side, top = known.listed(down), known.listed(across)
        asked = [*side, *top]
        if len(set(asked)) < len(asked):
            raise CommandError("a setting may appear only once among the rows and columns")
        others = [factor for factor in known.varying() if factor not in asked]
        if known.named("backend") in asked and _backend_names_kernel(rows):
            others = [factor for factor in others if factor.name != "kernel"]
        file_of = {id(row): name for name, its in files.items() for row in its}
        spare = [*factors.AS_NEEDED, Factor("file", "file", lambda row: file_of[id(row)])]
        side = [*_needed_as_well(rows, asked + others, spare), *others, *side]
        lines, columns = _in_order(rows, side), _in_order(rows, top)
        if len(lines) * len(columns) > MAX_CELLS:
            raise CommandError(
                f"{len(lines)} lines of {len(columns)} cells is past the limit of {MAX_CELLS:,} "
                "cells; narrow it with --where"
            )
        cells = {(_key(row, side), _key(row, top)): row for row in rows}
        return cls(side, top, value, lines, columns, cells, known, Depths(rows))

    def set_base(self, choices: list[str]) -> None:
        """A factor that the choices leave out keeps each cell's own value."""
        self.value.require_speed()
        if self.value.follows_the_load and all(row.is_paced for row, _ in self.figures()):
            raise CommandError(
                "under an offered load, every rate is just that load, so it has no speed-up; "
                "give --value latency_p99_seconds"
            )
        placed = [*self.side, *self.top]
        hint = f"name the cell by {', '.join(factor.heading for factor in placed)}"
        for factor, values in self.known.chosen(choices).items():
            if factor not in placed and len(self.known.values_of(factor)) > 1:
                raise CommandError(f"{factor.heading} is not among the rows or columns; {hint}")
            if len(values) > 1:
                raise CommandError(f"a speed-up is over one value of {factor.heading}, not several")
            self.base[factor] = values.pop()
        if not any(self.speed_up(*place) for place in self.cells):
            raise CommandError(
                f"no cell at {self.base_text} has a figure to compare the others with"
            )
        if not any(self.speed_up(*place) for place in self.cells if not self.is_base(*place)):
            raise CommandError(f"no other cell has a counterpart at {self.base_text}; {hint}")

    @property
    def base_text(self) -> str:
        return ", ".join(factor.text(value) for factor, value in self.base.items())

    def _cell_at(self, line: Key, column: Key, changed: dict[Factor, str]) -> Row | None:
        def moved(key: Key, by: list[Factor]) -> Key:
            return tuple(changed.get(factor, own) for factor, own in zip(by, key, strict=True))

        return self.cells.get((moved(line, self.side), moved(column, self.top)))

    def _base_of(self, line: Key, column: Key) -> Row | None:
        """Another backend lacks this one's settings, such as a driver, and may lack its depth."""
        row = self.cells.get((line, column))
        own = (it for it in (*self.side, *self.top) if row and it.is_setting_of(row))
        for changed in (self.base, dict.fromkeys(own, ABSENT) | self.base):
            if base := self._cell_at(line, column, changed):
                return base
            base = self._cell_at(line, column, {self.known.named("depth"): "1", **changed})
            if base and self.depths.stands_for_all(base):
                return base
        return None

    def is_base(self, line: Key, column: Key) -> bool:
        return self.cells.get((line, column)) is self._base_of(line, column)

    def speed_up(self, line: Key, column: Key) -> Ratio | None:
        row, base = self.cells.get((line, column)), self._base_of(line, column)
        if not self.base or not row or not base or "emulated" in (row.timing, base.timing):
            return None
        if row.is_paced != base.is_paced:  # one latency is of a message, and the other of a burst
            return None
        if row is base:
            return Ratio(1, 1, 1) if self.value.speed(row) else None
        ours, theirs = self.value.speed(row), self.value.speed(base)
        return Ratio.of(ours, theirs) if ours and theirs else None

    def figures(self) -> Iterator[tuple[Row, float]]:
        for row in self.cells.values():
            if (value := self.value.of(row)) is not None:
                yield row, value

    @property
    def timings(self) -> list[str]:
        return sorted({row.timing for row, _ in self.figures()}, reverse=True)

    def _marks(self, row: Row, beside_measured: bool) -> Iterator[tuple[str, str]]:
        if row.timing == "extrapolated":
            yield "~", "extrapolated"
        if row.timing == "simulated" and beside_measured:
            yield "*", "simulated"
        if row.timing == "emulated":
            yield "!", "emulated"
        if row.is_paced and self.value.follows_the_load:
            yield "@", "this is only the offered load that it carried, and not its speed"
        if row.fell_back:
            yield "#", "the engine raised no interrupt"
        elif row.disturbances:
            yield "?", "throttled or contended"

    def marks(self) -> tuple[dict[int, str], str]:
        """What sets a cell's figure apart, by the row's id; and the key to those signs."""
        beside_measured = "measured" in self.timings
        by_row, meanings = {}, {}
        for row, _ in self.figures():
            if marks := dict(self._marks(row, beside_measured)):
                by_row[id(row)] = "".join(marks)
                meanings.update(marks)
        return by_row, "; ".join(f"{sign} {meaning}" for sign, meaning in meanings.items())

    def _pass_text(self) -> str:
        """A workload's totals are of a pass, whose length may follow the burst and the keys."""
        counts = sorted({row.messages for row, _ in self.figures()})
        if not self.value.is_of_a_pass or counts[-1] == 1:
            return ""
        fewest = f"{counts[0]} to " if len(counts) > 1 else ""
        return f" for a pass of {fewest}{counts[-1]} messages"

    def caption(self, unit: str) -> str:
        """What the cells hold, how it was found, and all that the cases share."""
        title = self.value.title + self._pass_text() + (f", in {unit}" if unit else "")
        if self.value.name == "cycles_per_byte" and any(
            row.cycles_source == "estimated" for row, _ in self.figures()
        ):
            title += ", estimated from the clock rate"
        shared = [
            factor.text(value)
            for factor, value in self.known.constant()
            if factor not in (*self.side, *self.top)
            and not (factor.name in ("keys", "burst", "threads", "depth") and value == "1")
        ]
        return (
            f"{title} ({units.listed(self.timings, 4)})" + ": " * bool(shared) + ", ".join(shared)
        )
