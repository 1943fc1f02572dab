"""The bulk rate published for the CPU that stands beside an accelerator."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache

from . import ciphers, published
from .rows import Row, pairs


@dataclass(frozen=True)
class _Cpu:
    """An entry of results/published-cpus.json."""

    cpu: str
    cores: int
    source: str
    model: str  # the backend whose model it serves; the first that has the cipher wins
    stands_in_for: str  # if it is not that model's own CPU
    arm_part: str  # by which a real host without AES instructions is known
    megabytes_per_second: dict[str, float]


@dataclass(frozen=True)
class BulkRate:
    rate: float
    cipher: str
    cpu: str
    cores: int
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
    name, _, direction = work.rpartition(" ")
    cipher = ciphers.named(name)
    mode = f"{cipher.mode} {direction}"
    modes = mode, _published()[1].get(mode, mode)
    sizes = cipher.key_bits, 128 if cipher.key_bits == 192 else cipher.key_bits
    return [work, *(f"aes-{size}-{it}" for size in sizes for it in modes)]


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
        cipher=known.partition(" ")[0],
        cpu=cpu.cpu,
        cores=cpu.cores,
        source=cpu.source,
        stands_in_for=cpu.stands_in_for if model else "",
        other_work="" if known == work else known,
    )


def cpu_beside(row: Row) -> BulkRate | None:
    if row.modelled:
        return _bulk_rate(row.backend, "", row.work)
    return _bulk_rate("", row.host, row.work)


def cores_beside(model: str, row: Row) -> int:
    bulk = _bulk_rate(model, "", row.work)
    return bulk.cores if bulk else 0


def rival_cipher(model: str, host: str, row: Row) -> BulkRate | None:
    """The fastest that could replace the row's, on the CPU of a model or else of a real host."""
    own = ciphers.named(row.cipher)
    works = (work.split() for cpu in _cpus_of(model, host) for work in cpu.megabytes_per_second)
    rates = (
        _bulk_rate(model, host, f"{cipher} {direction}")
        for cipher, direction in works
        if direction == row.direction and ciphers.named(cipher).can_replace(own)
    )
    return max(filter(None, rates), key=lambda bulk: bulk.rate, default=None)
