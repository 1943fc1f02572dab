"""Pilkington and Irwin, on AES in fragment shaders"""

from .. import figure, published
from .experiment import Bench, Line, Reproduction, Sweep, rate_curves, rate_lines, remarks

# Figure 5 tiles from one state up to a viewport of 1024 x 1024. It prints no values.
_TILINGS = tuple(16 * 4**power for power in range(9))


def reproduce(bench: Bench) -> Reproduction:
    cpu, gpu = published.of_paper("pilkington")
    plain, native = (
        bench.rows(Sweep(kernel, cpu.work, tuple(cpu.rates)))
        for kernel in ("native:textbook", "native")
    )
    fragment, compute = (
        bench.rows(Sweep(kernel, gpu.work, _TILINGS)) for kernel in ("gl:fragment", "gl:compute")
    )
    lines = rate_lines(cpu, plain, native) + rate_lines(gpu, fragment, compute)
    lines += [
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
    curves = rate_curves(gpu, fragment, compute)
    return Reproduction(lines, {"tiled-states": (curves, figure.SIZE, figure.RATE)})
