"""cocotb tests of aes_stream in any of its forms; test_rtl.py runs them."""

import itertools

import cocotb
from bench import CBC, CTR, ECB, Bench, reference
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

CONTROL, STATUS, FEATURES, IV, KEY = 0x00, 0x04, 0x08, 0x10, 0x20
READY, BUSY = 1, 2
LIMIT = {"timeout_time": 500, "timeout_unit": "us"}


class StreamBench(Bench):
    def __init__(self, dut, seed):
        super().__init__(dut, seed)
        self.source = self.driver(AxiStreamSource, AxiStreamBus, "s_axis")
        self.sink = self.driver(AxiStreamSink, AxiStreamBus, "m_axis")
        self.unrolled, self.full, self.modes = (
            int(parameter.value) for parameter in (dut.UNROLLED, dut.FULL, dut.MODES)
        )

    def supports(self, mode, size, decrypt):
        forward_128 = size == 0 and (mode == CTR or not decrypt)
        return mode < (3 if self.modes else 1) and size < 3 and bool(self.full or forward_128)

    async def configure(self, mode=ECB, size=0, decrypt=False, write=None):
        write = write or self.write
        key = self.random.randbytes(16 + 8 * size)
        iv = b"\xff" * 15 + b"\xfd" if mode == CTR else self.random.randbytes(16)
        await write(KEY, key)
        if mode != ECB:
            await write(IV, iv)
        await self.write(CONTROL, bytes([mode | size << 2 | decrypt << 4]))
        return lambda data: reference(mode, decrypt, key, iv, data)

    async def check(self, expected, *lengths):
        """Sends one message as several packets, back to back."""
        packets = [self.random.randbytes(length) for length in lengths]
        for packet in packets:
            await self.source.send(packet)
        received = [bytes((await self.sink.recv()).tdata) for _ in packets]
        assert [len(packet) for packet in received] == list(lengths)
        assert b"".join(received) == expected(b"".join(packets))


async def started(dut, seed):
    bench = StreamBench(dut, seed)
    await bench.reset()
    return bench


@cocotb.test(**LIMIT)
async def every_cipher_with_stalls_and_a_new_key_for_each_message(dut):
    bench = await started(dut, 1)
    bench.source.set_pause_generator(bench.pauses(4))
    bench.sink.set_pause_generator(bench.pauses(20))
    cases = list(itertools.product(range(4), range(4), [False, True]))
    bench.random.shuffle(cases)
    for mode, size, decrypt in cases:
        if bench.supports(mode, size, decrypt):
            expected = await bench.configure(mode, size, decrypt)
            await bench.check(
                expected, 32, 48 - (bench.random.randint(1, 15) if mode == CTR else 0)
            )
        else:
            before = await bench.read(CONTROL)
            assert not await bench.accepts(CONTROL, bytes([mode | size << 2 | decrypt << 4]))
            assert await bench.read(CONTROL) == before


@cocotb.test(**LIMIT)
async def byte_strobes(dut):
    bench = await started(dut, 2)
    mode, size = CBC if bench.modes else ECB, 2 * bench.full
    expected = await bench.configure(mode, size, write=bench.write_in_pieces)
    await bench.poll(STATUS, READY)
    await bench.write(CONTROL + 1, b"\xff\xff\xff")
    assert await bench.read(CONTROL) == mode | size << 2
    assert await bench.read(FEATURES) == bench.unrolled | bench.full << 1 | bench.modes << 2
    assert [await bench.read(address) for address in (KEY, IV)] == [0, 0]
    assert not await bench.accepts(STATUS, b"\0")
    await bench.check(expected, 32)


@cocotb.test(**LIMIT)
async def valid_does_not_wait_for_ready_and_a_full_queue_loses_nothing(dut):
    bench = await started(dut, 3)
    expected = await bench.configure(CTR if bench.modes else ECB)
    bench.sink.pause = True
    checking = cocotb.start_soon(bench.check(expected, 16 * (36 if bench.unrolled else 5)))
    await bench.cycles(120)
    assert dut.m_axis_tvalid.value and not dut.m_axis_tready.value
    assert dut.s_axis_tvalid.value and not dut.s_axis_tready.value
    bench.sink.pause = False
    await checking


@cocotb.test(**LIMIT)
async def a_reset_in_mid_message_leaves_nothing_behind(dut):
    bench = await started(dut, 4)
    mode = CTR if bench.modes else ECB
    await bench.configure(mode)
    await bench.source.send(bench.random.randbytes(16 * 30))
    while not dut.m_axis_tvalid.value:
        await bench.cycles(1)
    await bench.cycles(2)
    assert dut.s_axis_tvalid.value
    await bench.reset()
    assert await bench.read(STATUS) == 0
    await bench.cycles(20)
    assert bench.sink.empty() and not dut.s_axis_tready.value
    await bench.write(CONTROL, bytes([mode]))
    await bench.check(lambda data: reference(mode, False, bytes(16), bytes(16), data), 32)


@cocotb.test(**LIMIT)
async def a_key_changes_only_between_blocks(dut):
    bench = await started(dut, 5)
    expected = await bench.configure(CBC if bench.modes else ECB)
    assert not await bench.accepts(KEY, b"\1")
    await bench.poll(STATUS, READY)
    checking = cocotb.start_soon(bench.check(expected, 16 * (1 if bench.modes else 8)))
    while not (dut.s_axis_tvalid.value and dut.s_axis_tready.value):
        await bench.cycles(1)
    assert not await bench.accepts(KEY, b"\1")
    await checking
    assert await bench.read(STATUS) == READY
    await bench.write(KEY, b"\1")
    assert await bench.read(STATUS) == 0 and not dut.s_axis_tready.value
