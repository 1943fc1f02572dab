"""Estimates the inner loops of `native` and its peers on cores that are not at hand.

QEMU runs a sweep and logs the code that it executes. One turn of the busiest loop then goes to
llvm-mca, which knows a core's pipelines but not its caches, nor which pairs it fuses.
"""

import argparse
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path

MODES = ("ecb", "cbc", "ctr", "xts", "gcm")
# The reference runs once, so with these repetitions the busiest loop is the backend's.
SWEEP = "--sizes 16K --repetitions 9 --min-time 1us --set message.xts_unit=16K"
TRANSLATED = re.compile(r"0x([0-9a-f]+):  ((?:[0-9a-f]{2}\s)+|[0-9a-f]{8} )")
EXECUTED = re.compile(r"Trace \d+: \S+ \[[0-9a-f]+/([0-9a-f]+)/")


@dataclass
class Machine:
    emulator: list[str]
    triple: str
    features: str
    cores: tuple[str, ...]
    backends: tuple[str, ...]


MACHINES = {
    "skylake": Machine(
        ["qemu-x86_64", "-cpu", "Skylake-Client"],
        "x86_64",
        "",
        ("skylake",),
        ("native:aesni", "openssl", "gcrypt", "ipsecmb"),
    ),
    "arm64": Machine(
        ["qemu-aarch64", "-cpu", "neoverse-n1"],
        "aarch64",
        "+aes",
        ("cortex-a55", "neoverse-n1", "neoverse-v1"),
        ("native:armv8", "openssl"),
    ),
}


@dataclass
class Trace:
    code: dict[int, bytes]  # of each stretch without a branch, by its address
    executed: list[int]


def trace(machine: Machine, command: list[str]) -> Trace:
    found = Trace({}, [])
    logged = [*machine.emulator, "-d", "in_asm,exec,nochain", *command]
    with subprocess.Popen(logged, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        assert run.stderr
        code = b""
        for line in map(bytes.decode, run.stderr):
            if executed := EXECUTED.match(line):
                address = int(executed[1], 16)
                found.executed.append(address)
                if code:
                    found.code[address], code = code, b""
            elif translated := TRANSLATED.match(line):
                code += b"".join(bytes.fromhex(word)[::-1] for word in translated[2].split())
    if run.returncode != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return found


def llvm(tool: str, machine: Machine, options: str, text: str) -> str:
    command = [tool, f"-mattr={machine.features}", *options.split()]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    # A byte that it cannot decode is only a warning to llvm-mc.
    if done.returncode != 0 or "invalid" in done.stderr:
        raise SystemExit(f"{tool}: {done.stderr[:200]}")
    return done.stdout


def disassemble(machine: Machine, tools: Path, code: bytes) -> list[str]:
    options = f"--disassemble -triple={machine.triple}"
    listing = llvm(str(tools / "llvm-mc"), machine, options, " ".join(map(hex, code)))
    return [line.strip() for line in listing.splitlines() if line.strip() != ".text"]


def blocks_finished(machine: Machine, code: bytes) -> int:
    """The last rounds in this code."""
    if machine.triple == "x86_64":
        return len(
            re.findall(rb"(?s)(?:\x0f\x38|\xc4[\x02\x22\x42\x62\x82\xa2\xc2\xe2].)[\xdd\xdf]", code)
        )
    words = [int.from_bytes(code[at : at + 4], "little") >> 10 for at in range(0, len(code), 4)]
    aese, aesd, aesmc, aesimc = (words.count((0x4E284800 >> 10) + 4 * it) for it in range(4))
    return aese + aesd - aesmc - aesimc


def busiest_turn(machine: Machine, found: Trace) -> bytes:
    counts = Counter(found.executed)
    anchor = max(counts, key=lambda at: counts[at] * blocks_finished(machine, found.code[at]))
    visits = [step for step, address in enumerate(found.executed) if address == anchor]
    turns = Counter(tuple(found.executed[start:end]) for start, end in pairwise(visits))
    return b"".join(found.code[address] for address in turns.most_common(1)[0][0])


def cycles_of_a_turn(machine: Machine, tools: Path, core: str, listing: list[str]) -> float:
    turns = 200
    options = f"-mtriple={machine.triple} -mcpu={core} -iterations={turns}"
    report = llvm(str(tools / "llvm-mca"), machine, options, "\n".join(listing))
    return int(report.partition("Total Cycles:")[2].split()[0]) / turns


def fusable_pairs(listing: list[str]) -> str:
    """ARM's cores fuse an AESMC with the AESE just before it, if both write one register."""
    written = [line.partition(",")[0].split() for line in listing]
    mixes = [(one, other) for one, other in pairwise(written) if other[0] == "aesmc"]
    fusable = sum(one == ["aese", other[1]] for one, other in mixes)
    return f"; {fusable} of {len(mixes)} pairs fusable" if mixes else ""


def estimate(machine: Machine, tools: Path, command: list[str]) -> str:
    turn = busiest_turn(machine, trace(machine, command))
    listing, blocks = disassemble(machine, tools, turn), blocks_finished(machine, turn)
    cycles = ", ".join(
        f"{core} {cycles_of_a_turn(machine, tools, core, listing) / blocks:.1f}"
        for core in machine.cores
    )
    return f"{len(listing) / blocks:.1f} instructions; cycles: {cycles}{fusable_pairs(listing)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=Path, default="/usr/lib/llvm-19/bin", help="its tools")
    parser.add_argument("--bits", choices=("128", "256"), default="128")
    parser.add_argument("machine", choices=MACHINES)
    parser.add_argument("program", help="aesbench, built for that machine")
    parser.add_argument("settings", nargs="*", help="such as openssl.library=PATH")
    options = parser.parse_args()
    chosen = MACHINES[options.machine]
    print("Estimates, for each block")
    for mode, direction, backend in product(MODES, ("encrypt", "decrypt"), chosen.backends):
        if (backend, mode) == ("ipsecmb", "xts"):
            continue
        case = f"--backend {backend} --cipher aes-{options.bits}-{mode} --direction {direction}"
        sweep = [options.program, *case.split(), *SWEEP.split()]
        sweep += [f"--set={own}" for own in options.settings if own.startswith(f"{backend}.")]
        print(f"{mode} {direction} {backend}: {estimate(chosen, options.llvm, sweep)}", flush=True)
