"""cocotb tests of what aes_batch adds to aes_burst; test_rtl.py runs them."""

import cocotb
from bench import CBC, CTR, reference
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from test_burst_bench import (
    DECRYPT,
    HAS_EXTRA,
    HAS_TEXT,
    LIMIT,
    OP_CBC_LANE,
    OP_CBC_ROWS,
    OP_CTR,
    OP_GCM,
    BurstBench,
    header,
)

GATHERS, RELEASES = 1 << 27, 1 << 28


class BatchBench(BurstBench):
    def packets(self, key, slot, decrypt, lengths):
        """Each header shares a frame with its additional data, and with the tag before it."""
        frame, gathered = b"", b""
        for i, length in enumerate(lengths, 1):
            iv, extra, plain = map(self.random.randbytes, (12, 8, length))
            packet = AESGCM(key).encrypt(iv, plain, extra)
            sealed, tag = packet[:-16], packet[-16:]
            flags = DECRYPT * decrypt | HAS_EXTRA | HAS_TEXT * bool(length) | GATHERS
            flags |= RELEASES * (i == len(lengths))
            self.send(frame + header(OP_GCM, key, slot, flags, nonce=iv) + extra)
            self.send(sealed if decrypt else plain)
            self.expected += filter(None, [plain if decrypt else sealed])
            is_forged = i % 3 == 0
            if decrypt:
                frame = tag[::-1] if is_forged else tag
            gathered += int(not is_forged).to_bytes(16, "little") if decrypt else tag
        self.send(frame)
        self.expected.append(gathered)

    def tiles(self, key, slot, lanes, rows_of_tiles):
        """The lanes' headers and IVs are one frame."""
        ivs = [self.random.randbytes(16) for _ in range(lanes)]
        openings = (header(OP_CBC_LANE, key, slot, number=i) + iv for i, iv in enumerate(ivs))
        self.send(b"".join(openings))
        for rows in rows_of_tiles:
            self.send(header(OP_CBC_ROWS, key, 0, GATHERS, lanes - 1, nonce=bytes([rows - 1])))
            for lane in range(lanes):
                plain = self.random.randbytes(16 * rows)
                self.send(plain)
                self.expected.append(reference(CBC, False, key, ivs[lane], plain))
                ivs[lane] = self.expected[-1][-16:]


async def started(dut, seed):
    bench = BatchBench(dut, seed)
    await bench.reset()
    return bench


@cocotb.test(**LIMIT)
async def gathered_tags_and_tiles_mix_with_plain_commands_under_stalls(dut):
    bench = await started(dut, 1)
    bench.stall()
    key = bench.load(3, 16)
    commands = [(bench.random_gcm, key, 3)] * 6
    for decrypt in (False, True):
        commands += [(bench.packets, key, 3, decrypt, it) for it in ([5], [44, 0, 16, 1] * 4)]
    if bench.has_basic:
        commands += [(bench.tiles, key, 3, *it) for it in [(1, [2]), (3, [1, 5]), (32, [1, 2])]]
        commands += [(bench.basic, OP_CTR, key, 3, False, 53), (bench.cbc_streams, [(3, key)], 2)]
        pair = bench.load_pair(4, 16, False)
        commands += [(bench.xts, pair, 4, False, length) for length in (16, 20, 50)]
    bench.random.shuffle(commands)
    for command, *arguments in commands:
        command(*arguments)
    await bench.check()


@cocotb.test(**LIMIT)
async def a_header_shares_its_frame_with_an_iv_and_the_text(dut):
    bench = await started(dut, 2)
    if not bench.has_basic:
        return
    key = bench.load(0, 16)
    for length in (5, 32):
        iv, plain = map(bench.random.randbytes, (16, length))
        bench.send(header(OP_CTR, key, 0) + iv + plain)
        bench.expected.append(reference(CTR, False, key, iv, plain))
    await bench.check()


@cocotb.test(**LIMIT)
async def many_short_commands_wait_for_a_sink_that_pauses(dut):
    bench = await started(dut, 3)
    bench.sink.pause = True
    key = bench.load(0, 16)
    if bench.has_basic:
        bench.tiles(key, 0, 2, [2])
    for _ in range(70):
        bench.gcm(key, 0, False, (12, 0, 0))
    await bench.cycles(300)
    assert dut.m_axis_tvalid.value
    bench.sink.pause = False
    await bench.check()


@cocotb.test(**LIMIT)
async def full_tiles_wait_for_a_sink_that_pauses_and_a_key_waits_for_them(dut):
    bench = await started(dut, 4)
    if not bench.has_basic:
        return
    bench.sink.pause = True
    bench.tiles(bench.load(0, 16), 0, 32, [16, 16, 16])
    bench.tiles(bench.load(0, 32), 0, 2, [1])
    await bench.cycles(1800)
    assert dut.s_axis_tvalid.value and not dut.s_axis_tready.value
    bench.sink.pause = False
    await bench.check()


@cocotb.test(**LIMIT)
async def a_reset_drops_held_tags_and_a_part_of_a_tile(dut):
    bench = await started(dut, 5)
    key = bench.load(0, 16)
    for _ in range(2):
        bench.send(header(OP_GCM, key, 0, GATHERS))
    if bench.has_basic:
        bench.send(header(OP_CBC_ROWS, key, 0, GATHERS, 4, nonce=b"\3"), bytes(16 * 6))
    await bench.cycles(120)
    await bench.reset()
    bench.packets(key, 0, False, [16, 3])
    if bench.has_basic:
        bench.tiles(key, 0, 2, [3])
    await bench.check()
