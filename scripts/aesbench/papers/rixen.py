"""Rixen, SIMD processing of AES on the Raspberry Pi's GPU (2019)"""

from .. import published
from ..figures.curves import RATE, SIZE, Axis, Curve, Point
from ..published import PublishedSeries
from ..results.rows import pairs
from ..text import units
from .experiment import Bench, Reproduction, Sweep, rate_curves, rate_lines

THESIS_COPY_RATE = "qpu.copy_mbps=100"


def _qpus(paper: PublishedSeries) -> int:
    return int(pairs(paper.settings)["qpu.qpus"])


def _clock(paper: PublishedSeries) -> str | None:
    """In MHz, where the thesis changed it."""
    return pairs(paper.settings).get("qpu.mhz")


def _sweeps(paper: PublishedSeries, modelled: bool) -> tuple[Sweep, Sweep]:
    """The thesis's kernel, and our best under the same conditions."""
    sizes = tuple(paper.rates)
    if paper.on_cpu:
        return Sweep(paper.kernel, paper.work, sizes), Sweep("native", paper.work, sizes)
    settings = paper.settings.split(";")
    if _clock(paper):
        settings.append("qpu.device=emulator")
        modelled = True
    if modelled:
        settings.append(THESIS_COPY_RATE)
    ours, best = (
        Sweep(kernel, paper.work, sizes, tuple(settings))
        for kernel in (paper.kernel, "qpu:fixsliced")
    )
    return ours, best


def _fitted_sizes(paper: PublishedSeries) -> list[int]:
    if (paper.kernel, paper.settings, paper.direction) != ("qpu:packed", "qpu.qpus=12", "encrypt"):
        return []
    if paper.scope == "kernel":
        return [min(paper.rates)]
    return [size for size in paper.rates if size <= 4096 or size >= 16 << 20]


def reproduce(bench: Bench) -> Reproduction:
    papers = published.of_paper("rixen")
    modelled = bench.rows(Sweep("qpu", "aes-128-ecb encrypt", (16,)))[16].modelled
    # A board serves one process at a time, and a measurement wants a quiet host.
    if modelled:
        on_qpus = [paper for paper in papers if not paper.on_cpu]
        bench.run_side_by_side(sweep for paper in on_qpus for sweep in _sweeps(paper, modelled))
    lines = []
    curves: dict[tuple[str, str], Curve] = {}
    scaling = [Curve("naive, 1 MB", label) for label in ("naive, published", "qpu:naive")]
    for paper in papers:
        ours, best = map(bench.rows, _sweeps(paper, modelled))
        new_lines = rate_lines(paper, ours, best, _fitted_sizes(paper))
        lines += new_lines
        if paper.kernel == "qpu:naive":
            (line,) = new_lines
            line.remarks = "; ".join(
                filter(None, (line.remarks, "unknown clock: only the scaling carries over"))
            )
            for curve, rate, timing in zip(
                scaling, (line.published, line.ours), ("published", line.timing), strict=True
            ):
                curve.points += [Point(_qpus(paper), rate, timing)] if rate else []
        elif clock := _clock(paper):
            for line in new_lines:
                line.experiment += f", {clock} MHz"
        else:
            drawn = () if paper.on_cpu else (ours, best)
            curves.update(
                {(curve.panel, curve.label): curve for curve in rate_curves(paper, *drawn)}
            )
    return Reproduction(
        lines,
        {
            "throughput": (list(curves.values()), SIZE, RATE),
            "scaling": (
                scaling,
                Axis("QPUs", shows_scaling=True),
                Axis("Throughput, kernel", units.rate),
            ),
        },
    )
