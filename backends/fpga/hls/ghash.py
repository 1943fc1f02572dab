"""GHASH at a block a cycle, under a key that may change with any block.

Inside, bit i of a value is the coefficient of x^i.
"""

import functools
import operator

import veriloggen as vg
from cores import clocked
from operators import Module, Signal, Value, combinational, datapath, join, shared, split

# Karatsuba's method halves the factors until they are this wide.
SMALL_BITS = 16


def constant(byte: int, width: int) -> Signal:
    return vg.Int(int.from_bytes(bytes([byte]) * (width // 8), "little"), width, base=16)


def placed(value: Value, shift: int, width: int) -> Value:
    """The value times x^shift, cut or padded to that width."""

    def pad(signal: Signal) -> Signal:
        return vg.Cat(vg.Int(0, width), signal) << shift

    return combinational(pad, width, value)


def total(terms: list[Value]) -> Value:
    """A tree of threes: three products of bits fill a LUT of six inputs."""
    while len(terms) > 1:
        terms = [functools.reduce(operator.xor, terms[i : i + 3]) for i in range(0, len(terms), 3)]
    return terms[0]


def exchanged(value: Value, distance: int, lower_bits: int) -> Value:
    def exchange(signal: Signal) -> Signal:
        mask = constant(lower_bits, value.width)
        return (signal & mask) << distance | (signal >> distance) & mask

    return combinational(exchange, value.width, value)


def mirrored(value: Value) -> Value:
    """To or from GCM's order, in which each byte starts with its lowest power."""
    return exchanged(exchanged(exchanged(value, 1, 0x55), 2, 0x33), 4, 0x0F)


@shared
def small_product(factors: Value) -> Value:
    one, other = split(factors, SMALL_BITS)

    def row(bit: int) -> Value:
        taken = combinational(lambda x, y: vg.Mux(y[bit], x, 0), SMALL_BITS, one, other)
        return placed(taken, bit, factors.width)

    return total([row(bit) for bit in range(SMALL_BITS)])


def small_products(one: Value, other: Value) -> list[Value]:
    """Those of the low halves, of the high halves, and of their sums."""
    if one.width == SMALL_BITS:
        return [small_product(join([one, other]))]
    (a, b), (c, d) = split(one, one.width // 2), split(other, one.width // 2)
    return small_products(a, c) + small_products(b, d) + small_products(a ^ b, c ^ d)


def whole_product(products: list[Value]) -> Value:
    if len(products) == 1:
        return products[0]
    third = len(products) // 3
    low, high, of_sums = (whole_product(products[i * third : (i + 1) * third]) for i in range(3))
    (a, b), (c, d), (e, f) = (split(each, low.width // 2) for each in (low, high, of_sums))
    shared_term = b ^ c
    return join([a, shared_term ^ (a ^ e), shared_term ^ (d ^ f), d])


def reduced(product: Value) -> Value:
    """Modulo x^128 + x^7 + x^2 + x + 1."""

    def folded(high: Value, width: int) -> Value:
        return total([placed(high, shift, width) for shift in (0, 1, 2, 7)])

    low, high = split(product, 128)
    overflow = split(folded(split(high, 8)[-1], 16), 8)[1]
    return low ^ folded(high, 128) ^ placed(folded(overflow, 16), 0, 128)


@shared
def spread_bits(half_word: Value) -> Value:
    """Moves bit i of the low half to bit 2i."""
    steps = ((8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555))
    for distance, mask in steps:

        def step(signal: Signal, distance: int = distance, mask: int = mask) -> Signal:
            return (signal | signal << distance) & vg.Int(mask, 32, base=16)

        half_word = combinational(step, 32, half_word)
    return half_word


def squared(value: Value) -> Value:
    return reduced(join([spread_bits(placed(part, 0, 32)) for part in split(value, 16)]))


def ghash() -> Module:
    """`take` adds `block` to the hash under `key`; `restart`, never with it, clears the hash.

    A product takes two cycles, so even and odd blocks keep a sum each, and step by the key's
    square. The last block, marked by `closing`, steps by the key; three cycles on, `hash` is ready.
    """
    m, clock, reset = clocked("aes_ghash")
    take, restart, closing = m.Input("take"), m.Input("restart"), m.Input("closing")
    block, key = m.Input("block", 128), m.Input("key", 128)
    operand, factor = m.Reg("operand", 128, initval=0), m.Reg("factor", 128, initval=0)
    products = m.Reg("products", 27 * 2 * SMALL_BITS, initval=0)
    newer, older = m.Reg("newer", 128, initval=0), m.Reg("older", 128, initval=0)
    multiplying, reducing, will_clear, clearing = (
        m.Reg(name, initval=0) for name in ("multiplying", "reducing", "will_clear", "clearing")
    )

    def prepare(block: Value, key: Value) -> list[Value]:
        return [mirrored(block), mirrored(key), squared(mirrored(key))]

    term, once, twice = datapath(m, prepare, [block, key])
    (next_products,) = datapath(m, lambda x, y: [join(small_products(x, y))], [operand, factor])
    (product,) = datapath(
        m, lambda parts: [reduced(whole_product(split(parts, 2 * SMALL_BITS)))], [products]
    )
    (result,) = datapath(m, lambda x, y: [mirrored(x ^ y)], [newer, older])
    m.Output("hash", 128).assign(result)

    # A block joins the sum of two blocks ago. That is one place back for each of the last two
    # blocks that has left the multiplier.
    adds = vg.Not(vg.Ors(will_clear, clearing))
    from_product = vg.Mux(vg.Ands(adds, multiplying, reducing), product, 0)
    from_newer = vg.Mux(vg.Ands(adds, multiplying != reducing), newer, 0)
    from_older = vg.Mux(vg.Ands(adds, vg.Not(vg.Ors(multiplying, reducing))), older, 0)

    steps = vg.Seq(m, "steps", clock, reset)
    steps(multiplying(take), reducing(multiplying), will_clear(restart), clearing(will_clear))
    steps(operand(term ^ from_older ^ from_newer ^ from_product))
    steps(factor(vg.Mux(closing, once, twice)), products(next_products))
    steps.If(reducing)(newer(product), older(newer))
    steps.If(clearing)(newer(0), older(0))
    return m
