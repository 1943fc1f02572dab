"""A result row. Each field is the column of the same name; see docs/results.md."""

from dataclasses import dataclass

from . import units

FORMAT = 1
STATUSES = ("ok", "unsupported", "unavailable", "failed")
TIMINGS = ("measured", "simulated", "extrapolated", "emulated")


def pairs(text: str) -> dict[str, str]:
    """The `name=value;...` form of settings, counters, host and versions."""
    parts = (item.partition("=") for item in text.split(";") if item.strip())
    return {name.strip(): value.strip() for name, _, value in parts}


@dataclass(frozen=True, slots=True)
class Row:
    backend: str
    kernel: str
    device: str
    cipher: str
    direction: str
    bytes: int
    threads: int
    settings: str
    status: str
    note: str
    timing: str
    seconds: float | None
    bytes_per_second: float | None
    ci_low: float | None
    ci_high: float | None
    kernel_seconds: float | None
    kernel_bytes_per_second: float | None
    cpu_seconds: float | None
    cycles: int | None
    counters: str
    host: str
    versions: str

    @property
    def name(self) -> str:
        """The kernel with its settings and threads."""
        settings = self.settings.replace(f"{self.backend}.", "").replace("message.", "")
        words = [":".join(filter(None, (self.backend, self.kernel))), *settings.split(";")]
        return " ".join(filter(None, words)) + (f" threads={self.threads}" * (self.threads > 1))

    @property
    def work(self) -> str:
        return f"{self.cipher} {self.direction}"

    @property
    def case(self) -> tuple[str, str, int]:
        return self.name, self.work, self.bytes

    @property
    def title(self) -> str:
        return f"{self.name} {self.work} {units.exact_size(self.bytes)}"

    @property
    def modelled(self) -> bool:
        return self.timing in ("simulated", "extrapolated")

    @property
    def rate(self) -> float:
        """Of an `ok` row, which always has one."""
        assert self.bytes_per_second is not None
        return self.bytes_per_second

    @property
    def interval(self) -> tuple[float, float]:
        return self.ci_low or self.rate, self.ci_high or self.rate

    def counter(self, name: str) -> float | None:
        try:
            return float(pairs(self.counters)[name])
        except (KeyError, ValueError):
            return None
