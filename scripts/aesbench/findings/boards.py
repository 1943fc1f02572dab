"""The bulk rate published for the CPU that stands beside an accelerator."""

import json
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from .. import published
from ..results import ciphers
from ..results.rows import Row, pairs

DEFAULT_PI = "pi2"  # of the setting qpu.board


@dataclass(frozen=True)
class _Cpu:
    """An entry of results/published-cpus.json."""

    name: str  # of the CPU. Among its entries, the first that has the cipher wins
    cpu: str
    cores: int
    source: str
    arm_part: str  # by which a real host without AES instructions is known
    megabytes_per_second: dict[str, float]


@dataclass(frozen=True)
class BulkRate:
    rate: float
    cipher: str
    cpu: str
    source: str
    other_work: str  # the cipher that the rate is of, if not the one asked for
    stands_in_for: str = ""  # if it is not a model's own CPU

    @property
    def label(self) -> str:
        remarks = [self.source]
        if self.stands_in_for:
            remarks.append(f"a stand-in for {self.stands_in_for}")
        if self.other_work:
            remarks.append(f"its rate in {self.other_work} stands in for this cipher")
        return f"{self.cpu} ({'; '.join(remarks)})"


@dataclass(frozen=True)
class _Published:
    cpus: list[_Cpu]
    nearest_mode: dict[str, str]  # the one that keeps a CPU busy in the most similar way
    stand_ins: dict[str, dict[str, str]]  # by backend, for a model whose own CPU has no figures


@cache
def _published() -> _Published:
    document = json.loads(published.text_of("published-cpus.json"))
    cpus = [_Cpu(**entry) for entry in document["cpus"]]
    return _Published(cpus, document["nearest_mode"], document["stand_ins"])


def names() -> list[str]:
    return list(dict.fromkeys(cpu.name for cpu in _published().cpus))


def name_beside(row: Row) -> str:
    """The published CPU that is beside a model, or else is the row's own host, if there is one."""
    if not row.modelled:
        return name_of_host(row.host)
    if row.backend == "qpu":
        return pairs(row.settings).get("qpu.board", DEFAULT_PI)
    return _published().stand_ins.get(row.backend, {}).get("name", "")


def name_of_host(host: str) -> str:
    facts = pairs(host)
    if "aes" in facts.get("features", "").split():
        return ""
    cpu = facts.get("cpu", "")
    return next((it.name for it in _published().cpus if cpu.endswith(f" part {it.arm_part})")), "")


def _nearest_first(work: str) -> list[str]:
    """AES-128 stands in for AES-192, which errs on the side of the CPU."""
    name, _, direction = work.rpartition(" ")
    cipher = ciphers.named(name)
    mode = f"{cipher.mode} {direction}"
    modes = mode, _published().nearest_mode.get(mode, mode)
    sizes = cipher.key_bits, 128 if cipher.key_bits == 192 else cipher.key_bits
    return [work, *(f"aes-{size}-{it}" for size in sizes for it in modes)]


def _entries_of(name: str) -> list[_Cpu]:
    return [cpu for cpu in _published().cpus if cpu.name == name]


def _last_resort(cpu: _Cpu, work: str) -> str:
    """CBC encryption is what people publish most."""
    cbc = f"aes-{ciphers.named(work.split()[0]).key_bits}-cbc encrypt"
    return cbc if cbc in cpu.megabytes_per_second else min(cpu.megabytes_per_second)


@lru_cache(maxsize=1024)
def _bulk_rate(name: str, work: str) -> BulkRate | None:
    if not (cpus := _entries_of(name)):
        return None
    figures = [
        (cpu, near)
        for near in _nearest_first(work)
        for cpu in cpus
        if near in cpu.megabytes_per_second
    ]
    cpu, known = figures[0] if figures else (cpus[-1], _last_resort(cpus[-1], work))
    return BulkRate(
        rate=1e6 * cpu.megabytes_per_second[known],
        cipher=known.partition(" ")[0],
        cpu=cpu.cpu,
        source=cpu.source,
        other_work="" if known == work else known,
    )


def _as_stand_in(bulk: BulkRate | None, name: str, row: Row) -> BulkRate | None:
    stand_in = _published().stand_ins.get(row.backend, {})
    if bulk and row.modelled and stand_in.get("name") == name:
        return replace(bulk, stands_in_for=stand_in["for"])
    return bulk


def rate_against(name: str, row: Row) -> BulkRate | None:
    """That CPU's, in the row's cipher."""
    return _as_stand_in(_bulk_rate(name, row.work), name, row)


def cores_of(name: str) -> int:
    return max((cpu.cores for cpu in _entries_of(name)), default=0)


def rival_cipher(name: str, row: Row) -> BulkRate | None:
    """The fastest on that CPU that could replace the row's."""
    own = ciphers.named(row.cipher)
    works = (work.split() for cpu in _entries_of(name) for work in cpu.megabytes_per_second)
    rates = (
        _bulk_rate(name, f"{cipher} {direction}")
        for cipher, direction in works
        if direction == row.direction and ciphers.named(cipher).can_replace(own)
    )
    fastest = max(filter(None, rates), key=lambda bulk: bulk.rate, default=None)
    return _as_stand_in(fastest, name, row)
