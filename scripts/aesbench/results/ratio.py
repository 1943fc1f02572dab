"""A speed ratio with its uncertainty."""

import math
from dataclasses import dataclass

from ..text import units


@dataclass(frozen=True, slots=True)
class Ratio:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, top: tuple[float, float, float], bottom: tuple[float, float, float]) -> "Ratio":
        """Each is a rate, its low end and its high end. Independent errors add in quadrature."""
        value = top[0] / bottom[0]
        down = math.hypot(math.log(top[0] / top[1]), math.log(bottom[2] / bottom[0]))
        up = math.hypot(math.log(top[2] / top[0]), math.log(bottom[0] / bottom[1]))
        return cls(value, value / math.exp(down), value * math.exp(up))

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.value:.4g}x"
        return f"{self.value:.3g}x ({self.low:.3g} to {self.high:.3g})"

    def _texts(self) -> list[str]:
        """Two digits, or three where two would hide the interval, or most of a narrow lead."""
        ends = self.value, self.low, self.high
        coarse = {units.significant(end, 2) for end in ends}
        hides_interval = self.low < self.high < 1.2 * self.low and len(coarse) < 3
        digits = 3 if hides_interval or coarse & {"1", "1.1"} else 2
        return [units.padded(end, digits) for end in ends]

    @property
    def times(self) -> str:
        return f"{self._texts()[0]}x"

    @property
    def span(self) -> str:
        """Empty for a ratio of two exact figures."""
        return "" if self.low == self.high else " to ".join(self._texts()[1:])

    @property
    def rounded(self) -> str:
        return f"{self.times} ({self.span})" if self.span else self.times
