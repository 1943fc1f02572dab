"""Aly, Linfeng, Kavisha and Idriz, AES Acceleration: a report on HLS for a Zynq"""

from .. import published
from ..figures.curves import RATE, Axis, Curve, Point
from ..text import units
from .experiment import Bench, Line, Reproduction, Sweep, rate_lines, remarks

_WORK = "aes-128-ecb encrypt"
_BYTES = 64 << 10


def reproduce(bench: Bench) -> Reproduction:
    on_cpu = published.of_paper("zynq")
    theirs = published.counts("zynq")
    sweeps = {
        cores: Sweep("fpga:lite", _WORK, (_BYTES,), (f"fpga.cores={cores}",))
        for cores in range(1, 9)
    }
    bench.run_side_by_side(sweeps.values())
    lite = {cores: bench.rows(sweep)[_BYTES] for cores, sweep in sweeps.items()}
    best = bench.rows(Sweep("fpga", _WORK, (_BYTES,)))[_BYTES]

    lines = []
    for paper in on_cpu:
        sweeps_of_cpu = (
            Sweep(it, paper.work, tuple(paper.rates)) for it in (paper.kernel, "native")
        )
        plain, native = map(bench.rows, sweeps_of_cpu)
        lines += rate_lines(paper, plain, native)
    # Our core is not pipelined, so it takes a new block as often as its latency.
    for quantity, counter, why in (
        ("cycles a block", "cycles_per_block", ""),
        (
            "latency in cycles",
            "latency_cycles",
            "different design: ours expands the key beforehand",
        ),
    ):
        lines.append(
            Line(
                f"one core, {quantity}",
                theirs.get((_WORK, "lite", quantity)),
                lite[1].counter("latency_cycles"),
                best.counter(counter),
                lite[1].timing,
                remarks(lite[1], why),
                units.figure,
            )
        )
    for cores, row in lite.items():
        share = f"the bus takes {row.counter('bus_share') or 0:.0%} of the time"
        lines.append(
            Line(
                f"{units.counted(cores, 'core')} behind AXI4-Lite, end to end",
                None,
                row.bytes_per_second,
                best.bytes_per_second,
                row.timing,
                remarks(row, share),
            )
        )

    panel = f"{_WORK}, 64 KiB"
    curves = [
        *(
            Curve(panel, f"{it.series}, published", [Point(1, max(it.rates.values()), "published")])
            for it in on_cpu
        ),
        Curve(
            panel,
            "fpga:lite",
            [
                Point(cores, row.rate, row.timing)
                for cores, row in lite.items()
                if row.status == "ok"
            ],
        ),
        Curve(panel, best.name, [Point(1, best.rate, best.timing)] if best.status == "ok" else []),
    ]
    return Reproduction(lines, {"cores": (curves, Axis("Cores", shows_scaling=True), RATE)})
