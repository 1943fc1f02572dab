"""A result row, and what follows from it alone. The columns are in docs/results.md."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, NamedTuple

from ..text import units
from . import ciphers

FORMAT = 1
DIRECTIONS = ("encrypt", "decrypt")
STATUSES = ("ok", "unsupported", "unavailable", "failed")
TIMINGS = ("measured", "simulated", "extrapolated", "emulated")
WITHOUT_AES = "without AES instructions"

Name = Annotated[str, "in any letter case"]
Count = Annotated[int, "one or more"]
Positive = Annotated[float | None, "never zero"]
Aside = Annotated[float | None, "no verdict rests on it, so a damaged cell counts as empty"]

# Giving one of these changes no work. A workload's own `gcm_aad` need not be 0.
_USUAL_SHAPE = ("xts_unit=4096", "gcm_iv=12", "tag=16")

# Releases 1 and 2 did not write `aes_instructions=unused` for these.
_OLDER_WITHOUT_AES = ("openssl:no-aes", "native:bitsliced", "native:ttable", "native:textbook")

# Release 1 wrote this about qpu:ttable even when a user's program ran in its place.
_BUILT_IN_CAVEAT = "its speed rests on an assumed TMU rate"


@lru_cache(maxsize=1024)
def pairs(text: str) -> Mapping[str, str]:
    """The `name=value;...` form of settings, counters, host and versions."""
    parts = (item.partition("=") for item in text.split(";") if item.strip())
    return {name.strip(): value.strip() for name, _, value in parts}


class Load(NamedTuple):
    """The messages that a case was given."""

    workload: str
    bytes: int
    keys: int
    burst: int
    messages: int
    offered: float | None  # messages a second, to the digits that a spreadsheet keeps


Case = tuple[str, str, str, int, int, str, str, Load]


@dataclass(frozen=True, slots=True)
class Row:
    """Each field is the column of that name. A file may lack those that have a default."""

    backend: Name
    kernel: Name
    device: str
    cipher: Name
    direction: Name
    bytes: Count
    threads: Count
    settings: str
    status: Name
    note: str
    timing: Name
    seconds: Positive
    bytes_per_second: Positive
    ci_low: Positive
    ci_high: Positive
    kernel_seconds: float | None
    kernel_bytes_per_second: float | None
    cpu_seconds: float | None
    cycles: int | None
    counters: str
    host: str
    versions: str
    workload: str = ""
    keys: Count = 1
    burst: Count = 1
    messages: Count = 1
    messages_per_second: float | None = None
    latency_p50_seconds: Positive = None
    latency_p99_seconds: Positive = None
    cycles_per_byte: float | None = None
    cycles_source: Name = ""
    joules: float | None = None
    device_kind: Name = ""
    depth: Count = 1
    offered_messages_per_second: Positive = None
    latency_p999_seconds: Positive = None
    label: str = ""
    bound_by: Name = ""
    date: str = field(default="", compare=False)
    verified_bytes: Aside = field(default=None, compare=False)
    setup_seconds: Aside = field(default=None, compare=False)
    clock_hz: Aside = field(default=None, compare=False)
    iterations: Aside = field(default=None, compare=False)

    # The relative error that a spreadsheet's rounding may have left in the rate.
    rounding: float = field(default=0.0, compare=False, metadata={"column": False})
    repetitions: int = field(default=0, compare=False, metadata={"column": False})
    # The columns that a user added to a data frame, each as its name and its cell.
    derived: tuple[tuple[str, str], ...] = field(
        default=(), compare=False, metadata={"column": False}
    )

    @property
    def program(self) -> str:
        """The user's file that ran in place of a kernel."""
        return pairs(self.settings).get(f"{self.backend}.program", "")

    @property
    def name(self) -> str:
        """What ran, with its settings, threads and depth."""
        return _name(self.backend, self.kernel, self.settings, self.threads, self.depth)

    @property
    def name_on_any_threads(self) -> str:
        return _name(self.backend, self.kernel, self.settings, 1, self.depth)

    @property
    def can_be_deployed(self) -> bool:
        """`native` is aesbench's own code, which is there to be measured against."""
        return self.backend != "native"

    @property
    def work(self) -> str:
        return f"{self.cipher} {self.direction}"

    @property
    def job(self) -> str:
        """The work, with the settings that change what its mode has to compute."""
        return f"{self.work}{_shape(self.cipher, self.settings, bool(self.workload))}"

    @property
    def task(self) -> str:
        """The job, in words that all the ciphers which could do it share."""
        use = ciphers.named(self.cipher).use
        shape = _shape(self.cipher, self.settings, bool(self.workload))
        return f"{use}, {self.direction}{shape}" if use else self.job

    @property
    def subject(self) -> str:
        """The kernel, or the user's program."""
        program = f"{self.backend}.program={self.program}" if self.program else ""
        return _name(self.backend, self.kernel, program)

    @property
    def rekeys(self) -> bool:
        return pairs(self.settings).get("message.key_setup") == "inside"

    @property
    def load(self) -> Load:
        offered = self.offered_messages_per_second
        rounded = float(f"{offered:.6g}") if offered else None
        return Load(self.workload, self.bytes, self.keys, self.burst, self.messages, rounded)

    @property
    def is_paced(self) -> bool:
        """By an offered load. Its rate is then the load's, and says nothing of its speed."""
        return self.offered_messages_per_second is not None

    @property
    def fell_behind(self) -> bool:
        """Its offered load, so it has no latencies."""
        return self.is_paced and bool(self.counter("saturated"))

    @property
    def offered_rate(self) -> float:
        """In bytes a second; 0 without an offered load."""
        return (self.offered_messages_per_second or 0) * self.mean_length

    @property
    def offered_text(self) -> str:
        return units.offered(self.offered_rate, self.is_for_disks)

    @property
    def is_for_disks(self) -> bool:
        return ciphers.named(self.cipher).use == ciphers.DISKS

    @property
    def mean_length(self) -> float:
        return self.bytes / self.messages

    @property
    def message_bytes(self) -> int | None:
        """The one length of all its messages. A workload's `bytes` is a whole pass instead."""
        if not self.workload:
            return self.bytes
        uniform = re.fullmatch(r"([1-9]\d{0,18})x1", self.workload)
        return int(uniform[1]) if uniform else None

    @property
    def size(self) -> int:
        """Where it stands among sizes."""
        return self.message_bytes or self.bytes

    @property
    def mix(self) -> str:
        """The workload, or the one that a plain size becomes with more keys or a longer burst."""
        return self.workload or f"{self.bytes}x1"

    @property
    def case(self) -> Case:
        what_ran = self.backend, self.kernel, self.settings, self.threads, self.depth
        return *what_ran, self.cipher, self.direction, self.load

    @property
    def load_text(self) -> str:
        pace = f" at {self.offered_text}" if self.is_paced else ""
        if not self.workload:
            return units.exact_size(self.bytes) + pace
        shape = f"keys={self.keys} burst={self.burst} messages={self.messages}"
        return f"{self.workload} {shape}{pace}"

    def place(self, along_bursts: bool) -> str:
        """Where it stands in a series of bursts, or else of sizes."""
        return f"burst {self.burst}" if along_bursts else units.exact_size(self.size)

    @property
    def title(self) -> str:
        return f"{self.name} {self.work} {self.load_text}"

    @property
    def modelled(self) -> bool:
        return self.timing in ("simulated", "extrapolated")

    @property
    def on_cpu(self) -> bool:
        """Where the row does not say: only a CPU has no time outside its kernel."""
        if self.modelled or self.device_kind:
            return not self.modelled and self.device_kind == "cpu"
        return self.kernel_seconds == self.seconds and not self.provider

    @property
    def on_one_core(self) -> bool:
        """For each thread. A CPU that has bursts in flight may work on them in other threads."""
        if self.depth == 1 or not self.on_cpu:
            return self.on_cpu
        return 0.9 < (self.cpu_seconds or 0) / (self.seconds or 1) < 1.1

    @property
    def provider(self) -> str:
        return pairs(self.settings).get("openssl.provider", "")

    @property
    def on_engine(self) -> bool:
        """A provider does not say what it runs on, so any but OpenSSL's own counts as one."""
        return self.device_kind == "engine" or (bool(self.provider) and not self.on_cpu)

    @property
    def fell_back(self) -> bool:
        """Its engine did not answer, so the CPU probably did the work."""
        return self.device_kind == "engine" and self.counter("interrupts") == 0

    @property
    def rate(self) -> float:
        """Of an `ok` row, which always has one."""
        assert self.bytes_per_second is not None
        return self.bytes_per_second

    @property
    def interval(self) -> tuple[float, float]:
        return self.ci_low or self.rate, self.ci_high or self.rate

    @property
    def rates(self) -> tuple[float, float, float]:
        return self.rate, *self.interval

    @property
    def calls(self) -> int:
        """In a pass."""
        return math.ceil(self.messages / self.burst)

    @property
    def latency(self) -> float:
        """Of one burst: the median where it was taken, or else the mean."""
        share = self.bytes * self.threads / self.rate / self.calls
        # By Little's law, a burst takes its share of the pass times the number in flight.
        return self.latency_p50_seconds or share * min(self.depth, self.calls)

    @property
    def masks(self) -> dict[str, str]:
        """Libraries' own feature masks. A row that lacks one was written before it was known."""
        return {name: mask for name, mask in pairs(self.versions).items() if name.endswith("_mask")}

    @property
    def aes_instructions(self) -> str:
        """How a CPU's row stands to them, in words. Empty if its host lists no features."""
        host, versions = pairs(self.host), pairs(self.versions)
        if (
            versions.get("aes_instructions") == "unused"
            or f"{self.backend}:{self.kernel}" in _OLDER_WITHOUT_AES
            or ("features" in host and "aes" not in host["features"].split())
        ):
            return WITHOUT_AES
        # Only the library knows what a mask from outside has left it.
        openssl_is_masked = "openssl" in versions and any(it.startswith("OPENSSL_") for it in host)
        if openssl_is_masked or any(mask != "unset" for mask in self.masks.values()):
            return "under a feature mask"
        return "with AES instructions" if "features" in host else ""

    @property
    def cpus_at_work(self) -> int | None:
        usable = pairs(self.versions).get("usable_cpus", "")
        return min(self.threads, int(usable)) if re.fullmatch(r"\d{1,9}", usable) else None

    @property
    def disturbances(self) -> list[str]:
        flags = (it for it in ("throttled", "contended", "oversubscribed") if self.counter(it))
        return [*flags, *["no interrupt"] * self.fell_back]

    @property
    def share_of_interrupts(self) -> float | None:
        """If an engine answered only some of its messages. At depth 1, each should interrupt."""
        share = (self.counter("interrupts") or 0) / self.messages
        return share if self.depth == 1 and 0 < share < 0.9 else None

    @property
    def doubts(self) -> list[str]:
        """Why a verdict that rests on this row is less sure than it looks."""
        one_sample = ["one sample"] * (not self.modelled and self.ci_low is None)
        partly = ["partly on the CPU"] * (self.share_of_interrupts is not None)
        return self.disturbances + one_sample + partly

    @property
    def caveat(self) -> str:
        """The note, as far as it is about what ran."""
        if not self.program:
            return self.note
        return "; ".join(part for part in self.note.split("; ") if part != _BUILT_IN_CAVEAT)

    def counter(self, name: str) -> float | None:
        """None unless it is there and is a number; some counters are text."""
        try:
            value = float(pairs(self.counters)[name])
        except (KeyError, ValueError):
            return None
        return value if math.isfinite(value) else None


@lru_cache(maxsize=1024)
def _shape(cipher: str, settings: str, is_workload: bool) -> str:
    """The settings that change the cipher's work, each after a blank."""
    given = pairs(settings)
    usual = _USUAL_SHAPE if is_workload else (*_USUAL_SHAPE, "gcm_aad=0")
    items = [
        f"{name}={given[f'message.{name}']}"
        for name in ciphers.named(cipher).shaped_by
        if f"message.{name}" in given
    ]
    return "".join(f" {item}" for item in items if item not in usual)


@lru_cache(maxsize=1024)
def _name(backend: str, kernel: str, settings: str, threads: int = 1, depth: int = 1) -> str:
    subject = ":".join(filter(None, (backend, kernel)))
    words = []
    for item in filter(None, settings.split(";")):
        name, _, value = item.partition("=")
        if name == f"{backend}.program" and value:
            subject = f"{backend} user's program {value}"
        else:
            words.append(item.removeprefix(f"{backend}.").removeprefix("message."))
    if threads > 1:
        words.append(f"threads={threads}")
    if depth > 1:
        words.append(f"depth={depth}")
    return " ".join([subject, *words])
