"""Kernels that failed a case. However fast their other rows, the report recommends none of them."""

from ..grouping import grouped
from ..results.rows import Row
from ..results.series import Files, Series, distinct_rows
from ..results.user_files import code_of
from ..text import units


class Failures:
    def __init__(self, files: Files) -> None:
        failed = (row for row in distinct_rows(files) if row.status == "failed")
        self._by_code = grouped(failed, code_of)

    def bars(self, series: Series) -> bool:
        """Whatever the cipher, settings or machine of the failure."""
        return bool(self.of_code(series.first))

    def of_code(self, row: Row) -> list[Row]:
        return self._by_code.get(code_of(row), [])

    def of_each_kernel(self) -> list[list[Row]]:
        return list(self._by_code.values())


def sentence(rows: list[Row]) -> str:
    """For the failed rows of one kernel."""
    first = rows[0]
    which = "" if len(rows) == 1 else "the first is "
    cause = f": {first.caveat}" if first.caveat else ""
    return (
        f"{first.name} failed {units.counted(len(rows), 'case')}, so none of its figures is "
        f"ranked ({which}{first.work}, {first.load_text}{cause})."
    )
