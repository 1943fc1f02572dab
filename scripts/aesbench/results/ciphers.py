"""What a cipher's name says, and which ciphers do the same job."""

import re
from functools import lru_cache
from typing import NamedTuple

PACKETS, DISKS = "packets", "disks"

# A mode that is not here has no rival.
_USES = {
    "gcm": PACKETS,
    "ccm": PACKETS,
    "gcm-siv": PACKETS,
    "cbc-hmac-sha256": PACKETS,
    "chacha20-poly1305": PACKETS,
    "xts": DISKS,
    "adiantum": DISKS,
}

# What a CPU without AES instructions would use for that job.
_USUAL_RIVALS = {PACKETS: "chacha20-poly1305", DISKS: "adiantum"}

# The `message.` settings that change what such a cipher has to compute.
_SHAPED_BY = {PACKETS: ("gcm_aad", "gcm_iv", "tag"), DISKS: ("xts_unit",)}


class Cipher(NamedTuple):
    mode: str  # the whole name, if it is not AES
    key_bits: int
    is_aes: bool

    @property
    def use(self) -> str:
        return _USES.get(self.mode, "")

    @property
    def shaped_by(self) -> tuple[str, ...]:
        return _SHAPED_BY.get(self.use, ())

    def can_replace(self, other: "Cipher") -> bool:
        """Another mode for the same job. A shorter key would be no fair rival."""
        same_job = bool(self.use) and self.use == other.use
        return same_job and self.mode != other.mode and self.key_bits >= other.key_bits


@lru_cache(maxsize=1024)
def named(name: str) -> Cipher:
    """Those that are not AES have only a 256-bit key."""
    aes = re.fullmatch(r"aes-(\d{3})-(.+)", name)
    return Cipher(aes[2], int(aes[1]), is_aes=True) if aes else Cipher(name, 256, is_aes=False)


def usual_rival(name: str) -> str:
    """Empty if it has none."""
    rival = _USUAL_RIVALS.get(named(name).use, name)
    return rival if rival != name else ""


def with_key_size(name: str) -> str:
    return f"{name} ({named(name).key_bits}-bit key)"
