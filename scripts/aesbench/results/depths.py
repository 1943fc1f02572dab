"""Which rows stand for every depth."""

from collections.abc import Iterable

from .rows import Row


class Depths:
    """A backend that finishes in the call has only rows of depth 1, whatever the sweep asked."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._overlapping = {(it.backend, it.kernel, it.settings) for it in rows if it.depth > 1}

    def stands_for_all(self, row: Row) -> bool:
        return (row.backend, row.kernel, row.settings) not in self._overlapping
