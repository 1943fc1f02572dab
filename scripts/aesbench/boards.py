"""The bulk rate published for the CPU that stands beside an accelerator."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache

from . import published
from .rows import Row, pairs


@dataclass(frozen=True)
class _Cpu:
    """An entry of results/published-cpus.json."""

    name: str  # short, for the last line of a sweep
    cpu: str
    source: str
    model: str  # the backend whose model it serves; the first that has the cipher wins
    stands_in_for: str  # if it is not that model's own CPU
    arm_part: str  # by which a real host without AES instructions is known
    megabytes_per_second: dict[str, float]


@dataclass(frozen=True)
class BulkRate:
    rate: float
    cpu: str
    source: str
    stands_in_for: str
    other_work: str  # the cipher that the rate is of, if not the one asked for

    @property
    def label(self) -> str:
        remarks = [self.source]
        if self.stands_in_for:
            remarks.append(f"a stand-in for {self.stands_in_for}")
        if self.other_work:
            remarks.append(f"its rate in {self.other_work} stands in for this cipher")
        return f"{self.cpu} ({'; '.join(remarks)})"


@cache
def _published() -> tuple[list[_Cpu], dict[str, str]]:
    """The CPUs; and for a mode, the one that keeps a CPU busy in the most similar way."""
    document = json.loads(published.text_of("published-cpus.json"))
    return [_Cpu(**entry) for entry in document["cpus"]], document["nearest_mode"]


def _nearest_first(work: str) -> list[str]:
    """AES-128 stands in for AES-192, which errs on the side of the CPU."""
    key, _, mode = work.rpartition("-")
    modes = mode, _published()[1].get(mode, mode)
    return [f"{size}-{it}" for size in (key, key.replace("192", "128")) for it in modes]


def _cpus_of(model: str, host: str) -> list[_Cpu]:
    if model:
        return [cpu for cpu in _published()[0] if cpu.model == model]
    facts = pairs(host)
    if "aes" in facts.get("features", "").split():
        return []
    name = facts.get("cpu", "")
    return [cpu for cpu in _published()[0] if name.endswith(f" part {cpu.arm_part})")]


@lru_cache(maxsize=1024)
def _bulk_rate(model: str, host: str, work: str) -> BulkRate | None:
    if not (cpus := _cpus_of(model, host)):
        return None
    figures = [
        (cpu, near)
        for near in _nearest_first(work)
        for cpu in cpus
        if near in cpu.megabytes_per_second
    ]
    cpu, known = figures[0] if figures else (cpus[-1], min(cpus[-1].megabytes_per_second))
    return BulkRate(
        rate=1e6 * cpu.megabytes_per_second[known],
        cpu=cpu.cpu,
        source=cpu.source,
        stands_in_for=cpu.stands_in_for if model else "",
        other_work="" if known == work else known,
    )


def cpu_beside(row: Row) -> BulkRate | None:
    if row.modelled:
        return _bulk_rate(row.backend, "", row.work)
    return _bulk_rate("", row.host, row.work)
