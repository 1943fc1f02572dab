"""Reruns a paper's experiments, and prints its figures beside ours."""

import argparse
import sys
from pathlib import Path

from ..errors import FAILED, OK
from ..figures import canvas, figure
from ..options import FIGURE_FORMATS, add_format
from ..papers import adams, pilkington, rixen, wang_chu, zynq
from ..papers.experiment import Bench
from ..text import output

PAPERS = {
    "rixen": rixen,
    "wang-chu": wang_chu,
    "pilkington": pilkington,
    "adams": adams,
    "zynq": zynq,
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paper", type=str.lower, choices=[*PAPERS, "all"])
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("reproduced"),
        help="the folder for figures (reproduced)",
    )
    parser.add_argument("--figures", type=str.lower, choices=FIGURE_FORMATS, default="png")
    add_format(parser)


def run(options: argparse.Namespace) -> int:
    options.output.mkdir(parents=True, exist_ok=True)
    output.checked_suffix(options.output / f"figure.{options.figures}", FIGURE_FORMATS)
    bench = Bench()
    header = ("experiment", "published", "ours", "error", "our best kernel", "timing", "remarks")
    csv_lines = []
    for name in PAPERS if options.paper == "all" else [options.paper]:
        print(f"aesbench: running {name}", file=sys.stderr)
        result = PAPERS[name].reproduce(bench)
        lines = [line.cells() for line in result.lines]
        if options.format == "csv":
            csv_lines += [[name, *line] for line in lines]
        else:
            heading = f"{'## ' * (options.format == 'markdown')}{PAPERS[name].__doc__}\n\n"
            output.show([heading, *output.table(options.format, header, lines), "\n"])
        for title, (curves, x_axis, y_axis) in result.figures.items():
            if curves := [curve for curve in curves if curve.points]:
                path = options.output / f"{name}-{title}.{options.figures}"
                canvas.save(figure.draw(curves, x_axis, y_axis), path)
                print(f"aesbench: drew {path}", file=sys.stderr)
    if csv_lines:
        output.show(output.table("csv", ("paper", *header), csv_lines))
    return FAILED if bench.any_failed else OK
