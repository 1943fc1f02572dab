"""The key schedule and the two ciphers. `key_size` is 0, 1 or 2 for 128, 192 or 256 bits.

A `full` cipher does every key size in both directions; the other form encrypts with AES-128 and
ignores `key_size` and `decrypt`. To decrypt, the caller supplies the round keys in reverse.
"""

import functools

import aes
import veriloggen as vg
from operators import (
    Module,
    Signal,
    Value,
    chain_branches,
    choice,
    datapath,
    register,
    rotated,
    split,
)
from veriloggen.thread import Thread


def clocked(name: str) -> tuple[Module, Signal, Signal]:
    module = vg.Module(name)
    return module, module.Input("clock"), module.Input("reset")


def wire(module: Module, name: str, width: int, value: Signal) -> Signal:
    signal = module.Wire(name, width)
    signal.assign(value)
    return signal


def words_of(signal: Signal) -> list[Signal]:
    return [signal[low : low + 32] for low in range(0, signal.width, 32)]


def select(index: Signal, choices: list[Signal]) -> Signal:
    """A tree of multiplexers."""
    if len(choices) == 1:
        return choices[0]
    bit = (len(choices) - 1).bit_length() - 1
    return vg.Mux(
        index[bit], select(index, choices[1 << bit :]), select(index, choices[: 1 << bit])
    )


def key_schedule() -> Module:
    """A word a cycle. While `busy`, `round_word` is FIPS 197's w[index], or to decrypt its dw."""
    m, clock, reset = clocked("aes_key_schedule")
    start, key, key_size = m.Input("start"), m.Input("key", 256), m.Input("key_size", 2)
    decrypt = m.Input("decrypt")
    busy = m.OutputReg("busy", initval=0)
    index = m.OutputReg("index", 6, initval=0)
    word = m.Reg("word", 32, initval=0)
    earlier = m.Reg("earlier", 7 * 32, initval=0)
    phase = m.Reg("phase", 3, initval=0)  # of the next word, modulo the key's words
    rcon = m.Reg("rcon", 8, initval=0)

    def prepare(word: Value, rcon: Value) -> list[Value]:
        substituted = aes.sub_word(word)
        return [substituted, rotated(substituted, 8), split(aes.xtime(rcon), 8)[0]]

    substituted, turned, next_rcon = datapath(m, prepare, [word, wire(m, "rcon_word", 32, rcon)])
    last_given = wire(m, "last_given", 3, 3 + 2 * key_size)
    last = wire(m, "last", 6, 43 + 8 * key_size)
    # The mask shows synthesis that a 128-bit key has no upper half.
    position = wire(m, "position", 3, phase & vg.Mux(key_size == 0, 3, 7))
    given = wire(m, "given", 32, select(position, words_of(key)))
    oldest = wire(m, "oldest", 32, select(key_size, words_of(earlier)[2::2]))
    history = wire(m, "history", 7 * 32, vg.Cat(earlier[: 6 * 32], word))
    step = wire(m, "step", 3, vg.Mux(phase == last_given, 0, phase + 1))

    def expand() -> None:
        while True:
            while not start:
                pass
            busy.value, word.value, index.value, phase.value, rcon.value = 1, given, 0, 1, 1
            while phase != 0:
                word.value, earlier.value, index.value, phase.value = (
                    given, history, index + 1, step,
                )  # fmt: skip
            while index != last:
                if phase == 0:
                    word.value, rcon.value, earlier.value, index.value, phase.value = (
                        oldest ^ turned ^ rcon, next_rcon, history, index + 1, step,
                    )  # fmt: skip
                elif key_size == 2 and phase == 4:
                    word.value, earlier.value, index.value, phase.value = (
                        oldest ^ substituted, history, index + 1, step,
                    )  # fmt: skip
                else:
                    word.value, earlier.value, index.value, phase.value = (
                        oldest ^ word, history, index + 1, step,
                    )  # fmt: skip
            busy.value, phase.value = 0, 0

    chain_branches(Thread(m, "state", clock, reset, expand).start())

    (mixed,) = datapath(m, lambda column: [aes.inverse_mix_column(column)], [word])
    is_inner = wire(m, "is_inner", 1, vg.Ands(index[2:6] != 0, index[2:6] != last[2:6]))
    m.Output("round_word", 32).assign(vg.Mux(vg.Ands(decrypt, is_inner), mixed, word))
    return m


def looped_cipher(name: str, full: bool) -> Module:
    """A round a cycle. `round_key` answers `round_index` at once; `start` counts while `ready`."""
    m, clock, reset = clocked(name)
    key_size, decrypt = m.Input("key_size", 2), m.Input("decrypt")
    start, block, round_key = m.Input("start"), m.Input("block", 128), m.Input("round_key", 128)
    index = m.OutputReg("round_index", 4, initval=0)
    state = m.Reg("cipher_state", 128, initval=0)
    rounds = wire(m, "rounds", 4, 10 + 2 * key_size if full else 10)
    result, next_state = datapath(m, aes.encrypt_round, [state, round_key])
    if full:
        inverse_result, inverse_next = datapath(m, aes.decrypt_round, [state, round_key])
        result = vg.Mux(decrypt, inverse_result, result)
        next_state = wire(m, "next_state", 128, vg.Mux(decrypt, inverse_next, next_state))

    def cipher() -> None:
        while True:
            while not start:
                pass
            state.value, index.value = block ^ round_key, 1
            while index != rounds:
                state.value, index.value = next_state, index + 1
            index.value = 0

    chain_branches(Thread(m, "state", clock, reset, cipher).start())
    m.Output("ready").assign(index == 0)
    m.Output("done").assign(index == rounds)
    m.Output("result", 128).assign(result)
    return m


def unrolled_rounds(one_round: aes.Round, valid: Value, state: Value, *keys: Value) -> list[Value]:
    for key in keys:
        result, state = one_round(register(state), key)
    return [valid, result, state]


def unrolled_cipher(name: str, full: bool) -> Module:
    """A block a cycle, and it never stalls. A result leaves after the key size's last round."""
    m, _, _ = clocked(name)
    key_size, decrypt = m.Input("key_size", 2), m.Input("decrypt")
    start, block = m.Input("start"), m.Input("block", 128)
    round_keys = m.Input("round_keys", 15 * 128)
    keys = [wire(m, f"key_{i}", 128, round_keys[128 * i : 128 * (i + 1)]) for i in range(15)]
    whitened = wire(m, "whitened", 128, block ^ keys[0])
    sections = [keys[1:11], keys[11:13], keys[13:15]] if full else [keys[1:11]]
    directions = [aes.encrypt_round, aes.decrypt_round] if full else [aes.encrypt_round]

    exits = []
    for inverse, one_round in enumerate(directions):
        valid, state = start, whitened
        for size, section in enumerate(sections):
            label = f"{one_round.__name__}_{size}"
            # The sections that a key does not use hold still, which saves power.
            used = vg.Ands(decrypt == inverse, key_size >= size) if full else vg.Int(1, 1)
            enable = wire(m, f"{label}_used", 1, used)
            rounds = functools.partial(unrolled_rounds, one_round)
            valid, result, state = datapath(m, rounds, [valid, state], section, enable)
            exits.append((vg.Ands(decrypt == inverse, key_size == size), vg.Cat(valid, result)))

    chosen = exits[0][1]
    for condition, value in exits[1:]:
        chosen = vg.Mux(condition, value, chosen)
    leaving = wire(m, "leaving", 129, chosen)
    m.Output("done").assign(leaving[128])
    m.Output("result", 128).assign(leaving[:128])
    return m


def agile_rounds(block: Value, inverse: Value, key_size: Value, *keys: Value) -> list[Value]:
    """Both directions run on every block, which is smaller than choosing in each round."""
    forward = backward = block ^ keys[0]
    result = None
    for number, key in enumerate(keys[1:], 1):
        encrypted, forward = aes.encrypt_round(register(forward), key)
        decrypted, backward = aes.decrypt_round(register(backward), key)
        if number == 10:
            result = choice(inverse, decrypted, encrypted)
        elif number in (12, 14):
            ends_here = split(key_size, 1)[(number - 12) // 2]
            result = choice(ends_here, choice(inverse, decrypted, encrypted), result)
    return [result]


def agile_cipher() -> Module:
    """A block a cycle, each with its own key, size and direction. A result leaves 14 cycles later.

    Round key i is that of the block which entered i cycles ago.
    """
    m, _, _ = clocked("aes_agile")
    inputs = [m.Input("block", 128), m.Input("inverse", 1), m.Input("key_size", 2)]
    round_keys = m.Input("round_keys", 15 * 128)
    keys = [wire(m, f"key_{i}", 128, round_keys[128 * i : 128 * (i + 1)]) for i in range(15)]
    (result,) = datapath(m, agile_rounds, inputs, keys, wire(m, "running", 1, 1))
    m.Output("result", 128).assign(result)
    return m
