"""The area of the FPGA design that a row ran on, from results/fpga-synthesis.csv."""

import csv
from functools import cache

from .. import published
from ..errors import CommandError
from ..results.rows import Row, pairs
from .pivot import Key, Pivot

CAPTION = (
    "Areas are Yosys's estimates for UltraScale+, and routed clocks are nextpnr's for an ECP5. "
    "Rates are at fpga.mhz, whatever the routed clock"
)
_COLUMNS = {
    "LUTs": "luts",
    "flip-flops": "flip_flops",
    "RAMB18": "bram18",
    "routed MHz": "ecp5_mhz",
}
HEADINGS = ["design", *_COLUMNS]

# Rows of an earlier model may have run on other designs.
_FIRST_MODEL = 3
_MODULE_OF_FORM = {"full": "batch", "gcm128": "batch", "xts128": "burst"}

Design = tuple[str, str]  # the file's `kernel` and `form`


@cache
def _synthesised() -> dict[Design, dict[str, str]]:
    lines = csv.DictReader(published.text_of("fpga-synthesis.csv").splitlines())
    return {(line["kernel"], line["form"]): line for line in lines}


def _design_of(row: Row) -> Design | None:
    model = pairs(row.versions).get("fpga_model", "")
    if row.status != "ok" or not model.isdecimal() or int(model) < _FIRST_MODEL:
        return None
    settings = pairs(row.settings)
    form = settings.get("fpga.form", "full")
    if row.kernel == "lite":
        form = f"{settings.get('fpga.cores', '1')}-core"
    elif row.counter("descriptors"):  # which only the modules with key slots count
        form = f"{_MODULE_OF_FORM.get(form)}-{form}"
    return (row.kernel, form) if (row.kernel, form) in _synthesised() else None


def beside_each_line(pivot: Pivot, absent: str) -> dict[Key, list[str]]:
    """The cells under HEADINGS. They are `absent` for what was not synthesised, or not routed."""
    designs: dict[Key, Design | None] = {}
    for (line, _), row in pivot.cells.items():
        if row.status == "ok" and designs.setdefault(line, _design_of(row)) != _design_of(row):
            across = ", ".join(factor.heading for factor in pivot.top)
            raise CommandError(
                f"--area needs one design in each line, but it changes with {across}; "
                "move that to --rows"
            )
    if not any(designs.values()):
        raise CommandError("--area found no row of an FPGA design that was synthesised")

    def cells(design: Design | None) -> list[str]:
        if design is None:
            return [absent] * len(HEADINGS)
        figures = _synthesised()[design]
        return [figures["form"], *(figures[column] or absent for column in _COLUMNS.values())]

    return {line: cells(designs.get(line)) for line in pivot.lines}
