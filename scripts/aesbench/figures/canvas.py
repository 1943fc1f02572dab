"""What all figures share: their type, and how they are saved."""

import io
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from ..options import FigureSize
from ..text.output import replace_file


def set_style(size: FigureSize | None) -> None:
    # Labels are users' text, so no mathematics; and fonts stay text for publishers.
    matplotlib.rcParams.update(
        {
            "text.parse_math": False,
            "font.size": 7 if size else 9,
            "pdf.fonttype": 42,
            "svg.fonttype": "none",
        }
    )


def letters_in(inches: float) -> int:
    """About how many fit on a line of that width."""
    return int(inches * 72 / (0.58 * matplotlib.rcParams["font.size"]))


def save(figure: Figure, path: Path) -> None:
    """One that lays itself out keeps its exact size, so a paper need not scale its type."""
    trim = figure.get_layout_engine() is None
    image = io.BytesIO()
    kind = path.suffix.lower()[1:]
    figure.savefig(image, format=kind, dpi=figure.dpi, bbox_inches="tight" if trim else None)
    replace_file(path, [image.getvalue()])
