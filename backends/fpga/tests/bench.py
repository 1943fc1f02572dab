"""What the cocotb benches share. Their bus drivers are cocotbext-axi's, and their AES OpenSSL's."""

import logging
import random
from collections.abc import Iterator
from typing import Any

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

ECB, CBC, CTR = range(3)


def reference(mode: int, decrypt: bool, key: bytes, iv: bytes, data: bytes) -> bytes:
    chaining: Any = modes.ECB() if mode == ECB else modes.CBC(iv) if mode == CBC else modes.CTR(iv)
    cipher: Any = Cipher(algorithms.AES(key), chaining)
    return bytes((cipher.decryptor() if decrypt else cipher.encryptor()).update(data))


class Bench:
    """A clock, and for registers an AXI4-Lite master that stalls at random on all five channels."""

    def __init__(self, dut: Any, seed: int) -> None:
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        self.dut = dut
        self.random = random.Random(seed)
        dut.aresetn.value = 0
        Clock(dut.aclk, 10, unit="ns").start(start_high=False)
        if not hasattr(dut, "s_axi_awvalid"):
            return
        self.master = self.driver(AxiLiteMaster, AxiLiteBus, "s_axi")
        writes, reads = self.master.write_if, self.master.read_if
        channels = [writes.aw_channel, writes.w_channel, writes.b_channel]
        for channel in [*channels, reads.ar_channel, reads.r_channel]:
            channel.set_pause_generator(self.pauses(2))

    def driver(self, kind: Any, bus: Any, prefix: str) -> Any:
        dut = self.dut
        return kind(bus.from_prefix(dut, prefix), dut.aclk, dut.aresetn, reset_active_level=False)

    def pauses(self, longest: int) -> Iterator[bool]:
        while True:
            yield from [False] * self.random.randint(1, 6)
            yield from [True] * self.random.randint(0, longest)

    async def cycles(self, count: int) -> None:
        await ClockCycles(self.dut.aclk, count)

    async def reset(self) -> None:
        self.dut.aresetn.value = 0
        await self.cycles(3)
        self.dut.aresetn.value = 1
        await self.cycles(1)

    async def accepts(self, address: int, data: bytes) -> bool:
        return bool((await self.master.write(address, data)).resp == AxiResp.OKAY)

    async def write(self, address: int, data: bytes) -> None:
        assert await self.accepts(address, data)

    async def write_in_pieces(self, address: int, data: bytes) -> None:
        """In a random order, with one to three byte strobes at a time."""
        cuts = [0]
        while cuts[-1] < len(data):
            cuts.append(min(len(data), cuts[-1] + self.random.randint(1, 3)))
        for i in self.random.sample(range(len(cuts) - 1), len(cuts) - 1):
            await self.write(address + cuts[i], data[cuts[i] : cuts[i + 1]])

    async def read(self, address: int) -> int:
        return int(await self.master.read_dword(address))

    async def poll(self, address: int, mask: int) -> None:
        while not await self.read(address) & mask:
            pass
