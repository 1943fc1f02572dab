"""What a figure is made of: points, curves and axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..text import units


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    timing: str
    band: tuple[float, float] | None = None
    remark: str = ""  # written beside it, and it gets a ring


@dataclass(frozen=True)
class Axis:
    title: str
    text: Callable[[float], str] = "{:g}".format
    categories: Sequence[str] = ()
    # Of an x axis: a rate may grow in step with it, so both axes take the same kind of scale.
    shows_scaling: bool = False
    is_a_load: bool = False


SIZE = Axis("Message size", units.size)
BURST = Axis("Messages in a burst", "{:.0f}".format)
KEYS = Axis("Keys", "{:.0f}".format)
DEPTH = Axis("Bursts in flight", "{:.0f}".format, shows_scaling=True)
DATE = Axis("Date, in UTC")  # in seconds since 1970
BARS = Axis("")  # for a panel with nothing to put on an x axis
RATE = Axis("Throughput", units.rate)


@dataclass
class Curve:
    panel: str
    label: str
    points: list[Point] = field(default_factory=list)
    x_axis: Axis | None = None  # where its panel has another than the figure's
    series: str = ""  # what it takes its colour from, where its label changes between panels
    is_level: bool = False  # its one point stands for every x
    is_median: bool = False  # of the latencies whose p99 is another curve, of the same label

    @property
    def identity(self) -> str:
        return self.series or self.label


@dataclass(frozen=True)
class AxisStyle:
    """What the user chose for an axis. The figure settles whatever is None."""

    title: str | None = None
    scale: str | None = None
    range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Style:
    title: str | None = None
    x: AxisStyle = AxisStyle()
    y: AxisStyle = AxisStyle()
