"""cocotb tests of aes_burst in any of its forms; test_rtl.py runs them."""

import itertools

import cocotb
from bench import CBC, CTR, ECB, Bench, reference
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

OP_KEY, OP_ECB, OP_CBC_DECRYPT, OP_CTR, OP_XTS, OP_GCM, OP_CBC_LANE, OP_CBC_ROWS = range(8)
DECRYPT, HAS_IV, HAS_EXTRA, HAS_TEXT, HAS_TAIL = 1 << 3, 1 << 6, 1 << 7, 1 << 8, 1 << 9
LIMIT = {"timeout_time": 500, "timeout_unit": "us"}


def header(op, key, slot, flags=0, number=0, step=0, nonce=b""):
    word = op | flags | (len(key) - 16) // 8 << 4 | slot << 10 | number << 19 | step << 24
    return nonce.ljust(12, b"\0") + word.to_bytes(4, "little")


def xts_unit(key, decrypt, number, data):
    cipher = Cipher(algorithms.AES(key), modes.XTS(number.to_bytes(16, "little")))
    return (cipher.decryptor() if decrypt else cipher.encryptor()).update(data)


class BurstBench(Bench):
    """Each command joins the source's queue at once, so that they all follow without a gap."""

    def __init__(self, dut, seed):
        super().__init__(dut, seed)
        self.source = self.driver(AxiStreamSource, AxiStreamBus, "s_axis")
        self.sink = self.driver(AxiStreamSink, AxiStreamBus, "m_axis")
        self.expected = []
        self.has_gcm, self.has_xts, self.has_basic = (
            int(parameter.value) for parameter in (dut.GCM, dut.XTS, dut.BASIC)
        )
        self.key_lengths = [16, 24, 32] if int(dut.LONG_KEYS.value) else [16]

    def stall(self):
        self.source.set_pause_generator(self.pauses(3))
        self.sink.set_pause_generator(self.pauses(8))

    def send(self, *frames):
        for frame in filter(None, frames):
            self.source.send_nowait(frame)

    async def check(self):
        while self.expected:
            assert bytes((await self.sink.recv()).tdata) == self.expected.pop(0)
        await self.cycles(30)
        assert self.sink.empty() and not self.dut.refused.value

    def load(self, slot, length, flags=0):
        key = self.random.randbytes(length)
        self.send(header(OP_KEY, key, slot, flags), key)
        return key

    def load_pair(self, slot, length, decrypt):
        return self.load(slot, length, DECRYPT * decrypt) + self.load(slot, length, HAS_EXTRA)

    def gcm(self, key, slot, decrypt, lengths, tag_bytes=16, spoil=None):
        iv, extra, plain = map(self.random.randbytes, lengths)
        cipher = Cipher(algorithms.AES(key), modes.GCM(iv)).encryptor()
        cipher.authenticate_additional_data(extra)
        sealed = cipher.update(plain) + cipher.finalize()
        short = len(iv) == 12
        flags = DECRYPT * decrypt | HAS_IV * (not short) | HAS_EXTRA * bool(extra)
        flags |= HAS_TEXT * bool(plain)
        self.send(header(OP_GCM, key, slot, flags, nonce=iv * short), iv * (not short), extra)
        if not decrypt:
            self.send(plain)
            self.expected += filter(None, [sealed, cipher.tag])
            return
        tag = bytearray(cipher.tag[:tag_bytes])
        if spoil is not None:
            tag[spoil // 8] ^= 1 << spoil % 8
        self.send(sealed, tag)
        self.expected += filter(None, [plain, bytes([spoil is None and tag_bytes >= 4])])

    def random_gcm(self, key, slot):
        pick = self.random.choice
        lengths = pick([12, 12, 12, 8, 16, 37]), pick([0, 8, 16, 35]), pick([0, 1, 16, 44, 70])
        tag_bytes = pick([16, 16, 12, 4])
        spoil = pick([None, self.random.randrange(8 * tag_bytes)])
        self.gcm(key, slot, pick([False, True]), lengths, tag_bytes, spoil)

    def xts(self, pair, slot, decrypt, length, units=1, step=0):
        number = self.random.getrandbits(self.random.choice([60, 128]))
        tweak = number.to_bytes(16, "little")
        texts = [self.random.randbytes(length) for _ in range(units)]
        data = b"".join(texts)
        result = b"".join(
            xts_unit(pair, decrypt, number + (i << step), text) for i, text in enumerate(texts)
        )
        cut = len(data) - (16 + length % 16 if length % 16 else 0)
        long = any(tweak[12:])
        flags = DECRYPT * decrypt | HAS_IV * long | HAS_TEXT * (cut > 0)
        flags |= HAS_TAIL * (cut < len(data))
        blocks_log2 = (length // 16).bit_length() - 1 if units > 1 else 0
        command = header(OP_XTS, pair[: len(pair) // 2], slot, flags, blocks_log2, step, tweak[:12])
        self.send(command, tweak * long, data[:cut], data[cut:])
        self.expected += filter(None, [result[:cut], result[cut:]])

    def basic(self, op, key, slot, decrypt, length):
        mode = {OP_ECB: ECB, OP_CBC_DECRYPT: CBC, OP_CTR: CTR}[op]
        iv = b"\xff" * 15 + b"\xfe" if op == OP_CTR else self.random.randbytes(16)
        data = self.random.randbytes(length)
        self.send(header(op, key, slot, DECRYPT * decrypt), iv * (op != OP_ECB), data)
        self.expected.append(reference(mode, decrypt, key, iv, data))

    def cbc_streams(self, slots_and_keys, rows):
        streams = []
        for lane, (slot, key) in enumerate(slots_and_keys):
            iv, plain = self.random.randbytes(16), self.random.randbytes(16 * rows)
            self.send(header(OP_CBC_LANE, key, slot, number=lane), iv)
            streams.append((plain, reference(CBC, False, key, iv, plain)))
        plain, sealed = (
            b"".join(text[16 * row : 16 * row + 16] for row in range(rows) for text in texts)
            for texts in zip(*streams, strict=True)
        )
        self.send(header(OP_CBC_ROWS, bytes(16), 0, number=len(streams) - 1), plain)
        self.expected.append(sealed)

    def any_message(self, slot, length):
        """Loads a key, and sends one message of 20 blocks in a mode that this form has."""
        if self.has_gcm:
            self.gcm(self.load(slot, length), slot, False, (12, 8, 320))
        else:
            self.xts(self.load_pair(slot, length, False), slot, False, 325)


async def started(dut, seed):
    bench = BurstBench(dut, seed)
    await bench.reset()
    return bench


@cocotb.test(**LIMIT)
async def every_mode_mixed_with_stalls_bad_tags_and_another_key_for_each_message(dut):
    bench = await started(dut, 1)
    bench.stall()
    pick = bench.random.choice
    slots = iter(bench.random.sample(range(256), 20))
    forward = [
        (slot, bench.load(slot, n)) for n, slot in zip(bench.key_lengths, slots, strict=False)
    ]
    commands = []
    if bench.has_gcm:
        commands += [(bench.random_gcm, key, slot) for slot, key in forward * (24 // len(forward))]
    if bench.has_xts:
        # XTS is not defined for 192 bits.
        for length, decrypt in itertools.product(bench.key_lengths[::2], [False, True]):
            slot = next(slots)
            pair = bench.load_pair(slot, length, decrypt)
            for shape in [(16,), (pick(range(17, 32)),), (48 + pick(range(16)),), (32, 3, 3)]:
                commands.append((bench.xts, pair, slot, decrypt, *shape))
    if bench.has_basic:
        slot = next(slots)
        backward = bench.load(slot, 24, DECRYPT)
        commands += [(bench.basic, op, backward, slot, True, 48) for op in (OP_ECB, OP_CBC_DECRYPT)]
        commands += [(bench.basic, OP_CTR, key, slot, True, 53) for slot, key in forward]
        commands += [(bench.basic, OP_ECB, key, slot, False, 32) for slot, key in forward]
        commands += [(bench.cbc_streams, forward, 3), (bench.cbc_streams, (forward * 11)[:32], 2)]
    bench.random.shuffle(commands)
    for command, *arguments in commands:
        command(*arguments)
    await bench.check()


@cocotb.test(**LIMIT)
async def a_key_changes_while_its_slot_is_in_use(dut):
    bench = await started(dut, 2)
    for length in [bench.key_lengths[-1], 16]:
        bench.any_message(255, length)
    if bench.has_gcm:
        bench.gcm(bench.load(0, 16), 0, True, (12, 0, 5), tag_bytes=3)
    await bench.check()


@cocotb.test(**LIMIT)
async def valid_does_not_wait_for_ready_and_full_queues_lose_nothing(dut):
    bench = await started(dut, 3)
    bench.sink.pause = True
    if bench.has_xts:
        bench.xts(bench.load_pair(1, 16, True), 1, True, 32, units=40)
    else:
        bench.gcm(bench.load(1, 16), 1, False, (12, 0, 16 * 80))
    await bench.cycles(700 if bench.has_xts else 200)
    assert dut.m_axis_tvalid.value and dut.s_axis_tvalid.value and not dut.s_axis_tready.value
    bench.sink.pause = False
    await bench.check()


@cocotb.test(**LIMIT)
async def a_reset_in_mid_burst_leaves_nothing_behind(dut):
    bench = await started(dut, 4)
    # In a key's expansion, then with the pipeline and the queues part full.
    for wait in (20, 75 if bench.has_gcm else 135):
        bench.any_message(7, 16)
        bench.any_message(8, 16)
        await bench.cycles(wait)
        assert dut.s_axis_tvalid.value
        bench.source.clear()
        await bench.reset()
        bench.sink.clear()
        bench.expected.clear()
        await bench.check()
        bench.any_message(9, 16)
        await bench.check()


@cocotb.test(**LIMIT)
async def what_the_form_lacks_is_refused_until_a_reset(dut):
    bench = await started(dut, 5)
    lacking = [header(OP_KEY, bytes(40), 0), header(OP_KEY, bytes(16), 256)]
    for op, present in [
        (OP_GCM, bench.has_gcm),
        (OP_XTS, bench.has_xts),
        (OP_CTR, bench.has_basic),
    ]:
        lacking += [] if present else [header(op, bytes(16), 0, HAS_TEXT)]
    for command in lacking:
        bench.send(command)
        await bench.cycles(8)
        assert dut.refused.value and not dut.s_axis_tready.value
        await bench.reset()
        assert not dut.refused.value


@cocotb.test(**LIMIT)
async def the_hash_key_never_shows_on_the_output(dut):
    bench = await started(dut, 6)
    if not bench.has_gcm:
        return
    shown = set()

    async def watch():
        while True:
            await bench.cycles(1)
            if (data := dut.m_axis_tdata.value).is_resolvable:
                shown.add(data.to_bytes(byteorder="little"))

    cocotb.start_soon(watch())
    key = bench.load(0, 16)
    for _ in range(8):
        bench.random_gcm(key, 0)
        await bench.check()
    assert len(shown) > 8
    assert reference(ECB, False, key, b"", bytes(16)) not in shown
