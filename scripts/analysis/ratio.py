"""A speed ratio with its uncertainty."""

import math
from dataclasses import dataclass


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
