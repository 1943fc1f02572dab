"""Pilkington and Irwin, on AES in fragment shaders"""

# They give their rate both as 12 Mb/s and as 25,450 blocks a second, and the two disagree.
# results/published.csv has the first, which we take to be for a full viewport. They give no size
# for their CPU's rate, so it stands at one block.

from .. import published
from ..figures.curves import RATE, SIZE
from ..results.rows import Row
from .experiment import Bench, Line, Reproduction, Sweep, rate_curves, rate_lines, remarks

# Figure 5 tiles from one state up to a viewport of 1024 x 1024. It prints no values.
_TILINGS = tuple(16 * 4**power for power in range(9))


def _tiling_lines(fragment: dict[int, Row], compute: dict[int, Row]) -> list[Line]:
    return [
        Line(
            f"Figure 5: {size // 16} tiled states",
            None,
            row.bytes_per_second,
            compute[size].bytes_per_second,
            row.timing,
            remarks(row),
        )
        for size, row in fragment.items()
    ]


def reproduce(bench: Bench) -> Reproduction:
    lines, curves = [], []
    for paper in published.of_paper("pilkington"):
        sizes = tuple(paper.rates) if paper.on_cpu else tuple(sorted({*_TILINGS, *paper.rates}))
        kernels = paper.kernel, "native" if paper.on_cpu else "gl:compute"
        ours, best = (bench.rows(Sweep(kernel, paper.work, sizes)) for kernel in kernels)
        lines += rate_lines(paper, ours, best)
        if not paper.on_cpu:
            lines += _tiling_lines(ours, best)
            curves += rate_curves(paper, ours, best)
    return Reproduction(lines, {"tiled-states": (curves, SIZE, RATE)})
