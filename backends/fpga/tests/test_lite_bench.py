"""cocotb tests of aes_lite; test_rtl.py runs them."""

import cocotb
from bench import ECB, Bench, reference

CONTROL, STATUS, KEY, IN, OUT, STRIDE = 0x00, 0x04, 0x10, 0x20, 0x30, 0x40
START, LOAD = b"\1", b"\2"
READY, DONE = 1, 4
LIMIT = {"timeout_time": 500, "timeout_unit": "us"}


async def encrypt(bench, base, key, write):
    block = bench.random.randbytes(16)
    await write(base + IN, block)
    await bench.write(base + CONTROL, START)
    await bench.poll(base + STATUS, DONE)
    assert await bench.read(base + STATUS) == 12 << 8 | DONE | READY
    result = await bench.master.read(base + OUT, 16)
    assert result.data == reference(ECB, False, key, b"", block)


async def use_core(bench, base):
    for write in (bench.write_in_pieces, bench.write):
        key = bench.random.randbytes(16)
        await write(base + KEY, key)
        assert not await bench.accepts(base + CONTROL, START)
        await bench.write(base + CONTROL, LOAD)
        await bench.poll(base + STATUS, READY)
        await encrypt(bench, base, key, write)


@cocotb.test(**LIMIT)
async def cores_work_side_by_side_with_byte_strobes_and_changing_keys(dut):
    bench = Bench(dut, 1)
    await bench.reset()
    cores = int(dut.CORES.value)
    for task in [cocotb.start_soon(use_core(bench, core * STRIDE)) for core in range(cores)]:
        await task
    assert not await bench.accepts(cores * STRIDE + KEY, b"\1")
    assert not await bench.accepts(OUT, b"\1")
    assert await bench.read(KEY) == 0


@cocotb.test(**LIMIT)
async def a_reset_in_mid_block_leaves_nothing_behind(dut):
    bench = Bench(dut, 2)
    await bench.reset()
    await use_core(bench, 0)
    await bench.write(CONTROL, START)
    await bench.reset()
    await bench.cycles(20)
    assert [await bench.read(address) for address in (STATUS, OUT)] == [0, 0]
    await bench.write(CONTROL, LOAD)
    assert not await bench.accepts(KEY, b"\1")
    await bench.poll(STATUS, READY)
    await encrypt(bench, 0, bytes(16), bench.write)
