"""The transformations of FIPS 197, as dataflow. Byte i of a block is bits 8i to 8i + 7."""

from collections.abc import Callable

from operators import Value, join, lookup, masked, rotated, shared, shifted, split

# Maps (state, round key) to (the output if this round is the last, the next state if it is not).
Round = Callable[[Value, Value], tuple[Value, Value]]


def sbox_table() -> list[int]:
    powers = [1]  # of 3, which generates the field
    while len(powers) < 255:
        last = powers[-1]
        powers.append(last ^ (last << 1) ^ (0x11B if last & 0x80 else 0))
    table = []
    for byte in range(256):
        inverse = powers[-powers.index(byte)] if byte else 0
        spread = inverse ^ (inverse << 1) ^ (inverse << 2) ^ (inverse << 3) ^ (inverse << 4)
        table.append((spread ^ (spread >> 8) ^ 0x63) & 0xFF)
    return table


SBOX = sbox_table()
sbox = lookup("sbox", SBOX)
inverse_sbox = lookup("inverse_sbox", [SBOX.index(byte) for byte in range(256)])


def sub_word(word: Value) -> Value:
    return join([sbox(byte) for byte in split(word, 8)])


def shift_rows(state: list[Value], direction: int) -> list[Value]:
    return [state[(i + direction * 4 * (i % 4)) % 16] for i in range(16)]


@shared
def sub_shift(state: Value) -> Value:
    return join([sbox(byte) for byte in shift_rows(split(state, 8), +1)])


@shared
def inverse_sub_shift(state: Value) -> Value:
    return join([inverse_sbox(byte) for byte in shift_rows(split(state, 8), -1)])


def xtime(word: Value) -> Value:
    """Doubles each of the four bytes in the field."""
    carries = masked(shifted(word, -7), 0x01010101)
    reduction = carries ^ shifted(carries, 1) ^ shifted(carries, 3) ^ shifted(carries, 4)
    return masked(shifted(word, 1), 0xFEFEFEFE) ^ reduction


@shared
def mix_column(column: Value) -> Value:
    below = rotated(column, 8)
    pairs = column ^ below
    return xtime(pairs) ^ below ^ rotated(pairs, 16)


@shared
def inverse_mix_column(column: Value) -> Value:
    """The inverse matrix is the forward one plus {0c, 08, 0c, 08}. As three terms side by side, it
    is three LUTs deep."""
    pairs = column ^ rotated(column, 8)
    opposites = column ^ rotated(column, 16)
    all_four = opposites ^ rotated(opposites, 8)
    eight_times = xtime(xtime(xtime(all_four)))
    return (xtime(pairs) ^ column) ^ ((all_four ^ eight_times) ^ xtime(xtime(opposites)))


def encrypt_round(state: Value, key: Value) -> tuple[Value, Value]:
    substituted = sub_shift(state)
    return substituted ^ key, join([mix_column(each) for each in split(substituted, 32)]) ^ key


def decrypt_round(state: Value, key: Value) -> tuple[Value, Value]:
    """Of the equivalent inverse cipher, whose inner round keys are mixed already."""
    substituted = inverse_sub_shift(state)
    mixed = join([inverse_mix_column(each) for each in split(substituted, 32)])
    return substituted ^ key, mixed ^ key
