"""Races `dpdk` against dpdk-test-crypto-perf, from Debian's dpdk-dev, on the same driver."""

import argparse
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import BUILD, rate, sweep

BURST = 32
SECONDS_OF_A_RUN = 0.1
TARGET = 0.9

# The peer's pool hands it the same few buffers again and again, as a pass of one burst does. It
# also enqueues before the last burst is all back, as a depth of 2 does. No pass has both, so a
# first run picks one of these.
SHAPES = ("--depth 1 --messages 32", "--depth 2 --messages 256", "--depth 2 --messages 1024")

# The peer spins on a second core while it waits for the one that works.
WAITING_CPU, WORKING_CPU = sorted(os.sched_getaffinity(0))[-2:]

CBC = "--cipher-algo aes-cbc --cipher-op encrypt --cipher-key-sz 16 --cipher-iv-sz 16"
PEERS_WORDS = {
    "aes-128-gcm": "--optype aead --aead-algo aes-gcm --aead-op encrypt --aead-key-sz 16 "
    "--aead-iv-sz 12 --aead-aad-sz 8 --digest-sz 16",
    "aes-128-cbc": f"--optype cipher-only {CBC}",
}


@dataclass
class Case:
    device: str
    cipher: str
    size: int
    in_place: bool

    def __str__(self) -> str:
        place = "in place" if self.in_place else "out of place"
        return f"{self.device} {self.cipher} {self.size} B {place}"


def our_rate(case: Case, shape: str, program: Path) -> float:
    (row,) = sweep(
        f"--backend dpdk --set dpdk.device={case.device} --cipher {case.cipher} "
        f"--workload {case.size}x1 --burst {BURST} {shape} --cpus {WORKING_CPU} "
        f"--repetitions 1 --min-time {SECONDS_OF_A_RUN}s"
        + (" --set message.gcm_aad=8" if "gcm" in case.cipher else "")
        + (" --in-place" if case.in_place else ""),
        program,
    )
    return rate(row)


def peers_rate(case: Case, messages: int) -> float:
    command = (
        "dpdk-test-crypto-perf --no-huge -m 1024 --no-pci --no-shconf --no-telemetry "
        f"--log-level error --lcores 0@{WAITING_CPU},1@{WORKING_CPU} --vdev {case.device} -- "
        f"--ptest throughput --devtype {case.device} {PEERS_WORDS[case.cipher]} "
        f"--burst-sz {BURST} --buffer-sz {case.size} --total-ops {messages} --pool-sz 2048 "
        f"--segment-sz {case.size + 64} --silent --csv-friendly"
        + ("" if case.in_place else " --out-of-place")
    )
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"RUNTIME_DIRECTORY": folder}
        output = subprocess.check_output(command.split(), text=True, env=environment)
    gigabits_per_second = output.split()[-1].split(",")[-2]
    return float(gigabits_per_second) * 1e9 / 8


def race(case: Case, program: Path, rounds: int) -> float:
    """Prints the case, and gives the ratio of the two sides' best runs."""
    first_rate, shape = max((our_rate(case, shape, program), shape) for shape in SHAPES)
    messages = round(first_rate * SECONDS_OF_A_RUN / case.size)
    pairs = [(our_rate(case, shape, program), peers_rate(case, messages)) for _ in range(rounds)]
    our_best = max(ours for ours, _ in pairs)
    peers_best = max(peers for _, peers in pairs)
    median = statistics.median(ours / peers for ours, peers in pairs)
    print(
        f"{case}, {shape}: {our_best / 1e6:.0f} against {peers_best / 1e6:.0f} MB/s, "
        f"{our_best / peers_best:.2f} at best, {median:.2f} as the median of pairs",
        flush=True,
    )
    return our_best / peers_best


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=BUILD / "aesbench")
    parser.add_argument("--devices", nargs="+", default=["crypto_aesni_mb", "crypto_openssl"])
    parser.add_argument("--ciphers", nargs="+", choices=PEERS_WORDS, default=list(PEERS_WORDS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[64, 512, 1504, 16384])
    parser.add_argument("--rounds", type=int, default=25)
    options = parser.parse_args()
    ratios = [
        race(Case(device, cipher, size, in_place), options.program, options.rounds)
        for device in options.devices
        for cipher in options.ciphers
        for size in options.sizes
        for in_place in (True, False)
    ]
    behind = sum(ratio < TARGET for ratio in ratios)
    print(f"lowest {min(ratios):.2f}; {behind} of {len(ratios)} under {TARGET}")
