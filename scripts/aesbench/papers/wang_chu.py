"""Wang and Chu, GPU Accelerated AES Algorithm (2019)"""

from .. import published
from ..figures.curves import RATE, SIZE
from .experiment import Bench, Reproduction, Sweep, fastest_like, rate_curves, rate_lines


def reproduce(bench: Bench) -> Reproduction:
    lines, curves = [], []
    for paper in published.of_paper("wang-chu"):
        kernels = paper.kernel, fastest_like(paper)
        ours, best = (
            bench.rows(Sweep(kernel, paper.work, tuple(paper.rates))) for kernel in kernels
        )
        lines += rate_lines(paper, ours, best)
        curves += rate_curves(paper, ours, best)
    return Reproduction(lines, {"throughput": (curves, SIZE, RATE)})
