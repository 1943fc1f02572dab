"""What the AES source needs on top of Veriloggen: operators, shared modules and loop chaining."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import veriloggen as vg
from veriloggen.stream import stypes
from veriloggen.stream.stream import Stream

Value: TypeAlias = Any  # a node of a stream's dataflow graph
Signal: TypeAlias = Any  # a Verilog wire, register or expression
Module: TypeAlias = Any

# By default every XOR takes a cycle, which makes AES 66 stages deep. Only register() does here.
stypes.Xor.latency = 0


def combinational(function: Callable[..., Signal], width: int, *values: Value) -> Value:
    node = stypes.CustomOp(function, *values)
    node.latency, node.width = 0, width
    return node


def register(value: Value) -> Value:
    """Ends a pipeline stage. The scheduler delays every other path to match."""
    return stypes.CustomOp(lambda signal: signal, value)


def choice(condition: Value, if_set: Value, if_clear: Value) -> Value:
    return combinational(vg.Mux, if_set.width, condition, if_set, if_clear)


def split(value: Value, width: int) -> list[Value]:
    """Least significant part first, as AXI orders bytes."""
    return [stypes.Slice(value, low + width - 1, low) for low in range(0, value.width, width)]


def join(parts: Sequence[Value]) -> Value:
    return stypes.Cat(*reversed(parts))


def masked(word: Value, mask: int) -> Value:
    return combinational(lambda signal: signal & vg.Int(mask, 32, base=16), 32, word)


def shifted(word: Value, left: int) -> Value:
    return combinational(lambda signal: signal << left if left > 0 else signal >> -left, 32, word)


def rotated(word: Value, right: int) -> Value:
    return combinational(lambda signal: vg.Cat(signal[:right], signal[right:32]), 32, word)


def datapath(
    module: Module,
    function: Callable[..., Sequence[Value]],
    inputs: Sequence[Signal],
    parameters: Sequence[Signal] = (),
    enable: Signal = None,
) -> list[Signal]:
    """Schedules function(*inputs, *parameters) into `module`; its results leave in one cycle.

    Parameters hold still while data flows, so they are not delayed along with it. A datapath with
    registers needs `enable`, and the ports `clock` and `reset`.
    """
    if enable is None:
        stream = Stream(module=module)
        stream.seq = vg.Seq(module, "unclocked", None, None, nohook=True)
    else:
        clock, reset = module["clock"], module["reset"]
        stream = Stream(module=module, clock=clock, reset=reset, oready=enable, no_hook=True)
    values = [stypes.Variable(each, each.get_width(), signed=False) for each in inputs]
    values += [stypes._ParameterVariable(each, each.get_width(), 0, False) for each in parameters]
    for value in values:
        value._set_strm(stream)
    names = []
    for result in function(*values):
        names.append(f"result_{result.object_id}")
        result.output(names[-1])
        stream.add(result)
    stream.implement()
    return [module[name] for name in names]


def instance(definition: Module, value: Value) -> Value:
    def connect(signal: Signal) -> Signal:
        parent = value.strm.module
        name = f"{definition.name}_{node.object_id}"
        result = parent.Wire(f"{name}_y", value.width)
        parent.Instance(definition, name, ports=[("x", signal), ("y", result)])
        return result

    node = combinational(connect, value.width, value)
    return node


def shared(function: Callable[[Value], Value]) -> Callable[[Value], Value]:
    """Compiles the function once, as a module; each call is an instance. The width is kept."""

    @functools.cache
    def define(width: int) -> Module:
        module = vg.Module(f"aes_{function.__name__}")
        (result,) = datapath(module, lambda x: [function(x)], [module.Input("x", width)])
        module.Output("y", width).assign(result)
        return module

    return lambda value: instance(define(value.width), value)


def lookup(name: str, table: Sequence[int]) -> Callable[[Value], Value]:
    """A byte-wide ROM. Verilator builds one constant far faster than 256 cases for each use."""
    module = vg.Module(f"aes_{name}")
    rows = [int.from_bytes(table[low : low + 16], "little") for low in range(0, 256, 16)]
    contents = module.Localparam(
        "CONTENTS", vg.Cat(*(vg.Int(row, 128, base=16) for row in reversed(rows))), width=2048
    )
    address = module.Input("x", 8)
    # By way of an aligned word, since Verilator would test each byte for straddling two.
    word = module.Wire("word", 32)
    word.assign(vg.EmbeddedNumeric(f"{contents.name}[{{{address}[7:2], 5'd0}} +: 32]"))
    module.Output("y", 8).assign(vg.EmbeddedNumeric(f"{word}[{{{address}[1:0], 3'd0}} +: 8]"))
    return lambda value: instance(module, value)


def chain_branches(fsm: Any) -> None:
    """Makes the branches of a compiled thread free, so that only an assignment takes a cycle.

    Veriloggen spends a state on each test and each jump back: three cycles for a loop of one
    statement. This folds them into the assignment that follows.
    """

    def branch(state: int) -> tuple[int, Signal, int]:
        ((target, condition, otherwise),) = fsm.jump[state]
        return target, None if condition is True else condition, otherwise

    def settle(state: int) -> int:
        target, condition, _ = branch(state)
        return settle(target) if condition is None and not fsm.body[state] else state

    def go_to(state: int) -> Signal:
        if settle(state) not in kept:
            kept.append(settle(state))
        return fsm.state(kept.index(settle(state)))

    def one_cycle(state: int, passed: frozenset[int]) -> list[Signal]:
        state = settle(state)
        target, condition, otherwise = branch(state)
        if state in passed:
            return [go_to(state)]
        if fsm.body[state]:
            return [*fsm.body[state], go_to(target)]
        taken, not_taken = (one_cycle(each, passed | {state}) for each in (target, otherwise))
        return [vg.If(condition)(*taken).Else(*not_taken)]

    kept = [settle(0)]
    bodies = [one_cycle(state, frozenset()) for state in kept]  # go_to() extends `kept`
    fsm.jump.clear()
    fsm.body.clear()
    fsm.body.update(enumerate(bodies))
    fsm.state.width = max(1, (len(kept) - 1).bit_length())
