"""Aly, Linfeng, Kavisha and Idriz, AES Acceleration: a report on HLS for a Zynq"""

from .. import figure, published, units
from ..figure import Axis, Curve, Point
from .experiment import Bench, Line, Reproduction, Sweep, rate_lines, remarks

_BYTES = 64 << 10


def reproduce(bench: Bench) -> Reproduction:
    (cpu,) = published.of_paper("zynq")
    theirs = published.counts("zynq")
    sweeps = {
        cores: Sweep("fpga:lite", cpu.work, (_BYTES,), (f"fpga.cores={cores}",))
        for cores in range(1, 9)
    }
    bench.run_side_by_side(sweeps.values())
    lite = {cores: bench.rows(sweep)[_BYTES] for cores, sweep in sweeps.items()}
    best = bench.rows(Sweep("fpga", cpu.work, (_BYTES,)))[_BYTES]

    plain, native = (
        bench.rows(Sweep(kernel, cpu.work, (16,))) for kernel in ("native:textbook", "native")
    )
    lines = rate_lines(cpu, plain, native)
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
                theirs[cpu.work, "lite", quantity],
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
                f"{cores} cores behind AXI4-Lite, end to end",
                None,
                row.bytes_per_second,
                best.bytes_per_second,
                row.timing,
                remarks(row, share),
            )
        )

    panel = f"{cpu.work}, 64 KiB"
    curves = [
        Curve(panel, f"{cpu.series}, published", [Point(1, cpu.rates[16], "published")]),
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
    return Reproduction(lines, {"cores": (curves, Axis("Cores"), figure.RATE)})
