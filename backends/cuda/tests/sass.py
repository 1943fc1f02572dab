"""Reads nvdisasm's listing, and finds what a kernel's loop runs for each block."""

import re
from collections import Counter, deque
from dataclasses import dataclass

LINE = re.compile(
    r"^(?P<label>\.L_x_\d+):|\*/\s+(?P<guard>@!?U?P\d\s+)?(?P<opcode>[A-Z][\w.]*)(?P<rest>.*);",
    re.M,
)


@dataclass
class Instruction:
    opcode: str
    falls_through: bool
    target: str | None


class Kernel:
    def __init__(self, code: str) -> None:
        self.instructions: list[Instruction] = []
        self.labels: dict[str, int] = {}
        for line in LINE.finditer(code):
            if line["label"]:
                self.labels[line["label"]] = len(self.instructions)
                continue
            branches = line["opcode"].startswith("BRA")
            target = re.search(r"\.L_x_\d+", line["rest"]) if branches else None
            conditional = bool(line["guard"]) or "," in line["rest"]
            leaves = branches or line["opcode"] in ("EXIT", "BPT.TRAP")
            self.instructions.append(
                Instruction(line["opcode"], conditional or not leaves, target and target[0])
            )

    def successors(self, at: int) -> list[int]:
        instruction = self.instructions[at]
        places = [at + 1] if instruction.falls_through else []
        if instruction.target:
            places.append(self.labels[instruction.target])
        return [place for place in places if place < len(self.instructions)]

    def shortest_loop(self, start: int, least_look_ups: int) -> Counter[str]:
        """The opcodes of the shortest way from `start` back to it with so many look-ups."""
        came_from: dict[tuple[int, int], tuple[int, int]] = {}
        waiting = deque([(start, 0)])
        while waiting and (start, least_look_ups) not in came_from:
            at, look_ups = state = waiting.popleft()
            look_ups = min(look_ups + (self.instructions[at].opcode == "LDS"), least_look_ups)
            if at == start and state != (start, 0):
                continue
            for place in self.successors(at):
                if (place, look_ups) not in came_from and (place, look_ups) != (start, 0):
                    came_from[place, look_ups] = state
                    waiting.append((place, look_ups))
        opcodes: Counter[str] = Counter()
        state = (start, least_look_ups)
        while state in came_from:
            opcodes[self.instructions[state[0]].opcode] += 1
            state = came_from[state]
        return opcodes

    def block_loop(self, look_ups: int) -> Counter[str]:
        """The shortest loop that makes exactly so many look-ups and stores a block."""
        stores = [at for at, each in enumerate(self.instructions) if each.opcode == "STG.E.128"]
        loops = [self.shortest_loop(store, look_ups) for store in stores]
        return min((loop for loop in loops if loop["LDS"] == look_ups), key=Counter.total)


def kernels(listing: str) -> dict[str, Kernel]:
    """By their mangled names."""
    parts = [part.partition("\n") for part in listing.split("\n.text.")[1:]]
    return {name: Kernel(code) for name, _, code in parts}
