"""Races `native` against the best current library on packets and sectors, in bursts and singly."""

import argparse
import random
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass

from common import Row, rate, sweep
from current_peers import CURRENT_GCRYPT, CURRENT_OPENSSL, PROGRAM, enter_folder

OPTIONS = "--direction both --set native.limit=on"
# A batch should hold several passes, since the last one starts from poisoned buffers.
FOR_WORKLOADS = "--min-time 5ms --repetitions 19"
FOR_LARGE_PASSES = "--min-time 5ms --repetitions 11 --max-time 60"
FOR_SINGLES = "--min-time 500us --repetitions 41"
SEEDED_LENGTHS = sorted(random.Random(1).sample(range(16, 2049), 60))
LIBRARIES = ("openssl", "gcrypt", "ipsecmb")

# The messages in a pass of 128 KiB, in the default pass, and in 5 MiB and 86 MiB.
PASSES = {
    "esp-imix": (384, 3072, 16384, 262144),
    "quic": (96, 896, 4704, 75136),
    "tls": (8, 64, 352, 5504),
    "zfs": (1, 32, 43, 688),
    "dm-crypt": (256, 2048, 11008, 176128),
    "dm-crypt-4k": (32, 256, 1376, 22016),
    "pages": (32, 288, 1408, 22464),
}


@dataclass
class Point:
    """Our row, and the best of the others on the same case."""

    ours: Row
    rival: Row

    @property
    def ratio(self) -> float:
        return rate(self.ours) / rate(self.rival)

    @property
    def share_of_limit(self) -> str:
        counters = dict(pair.split("=") for pair in self.ours["counters"].split(";") if pair)
        limit = counters.get("limit_bytes_per_second")
        return f"{rate(self.ours) / float(limit):.0%}" if limit else "none"

    def __str__(self) -> str:
        work = self.ours["workload"] or f"{self.ours['bytes']} B"
        versions = dict(pair.split("=") for pair in self.rival["versions"].split(";"))
        rival = f"{self.rival['backend']} {versions[self.rival['backend']]}"
        prefetch = re.search(r"prefetch=[1-9]\d*", self.rival["settings"])
        return (
            f"{work} keys={self.ours['keys']} in {int(self.ours['bytes']) / 2**20:.2g} MiB, "
            f"{self.ours['cipher']} {self.ours['direction']}: "
            f"{float(self.ours['messages_per_second']) / 1e6:.3g} M/s, {self.ratio:.2f} times "
            f"{rival}{f' ({prefetch[0]})' if prefetch else ''}; "
            f"share of the limit {self.share_of_limit}"
        )


def race(arguments: str) -> list[Point]:
    cases: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in sweep(f"{arguments} {OPTIONS}", PROGRAM):
        case = (row[column] for column in ("cipher", "direction", "workload", "bytes", "keys"))
        cases[tuple(case)].append(row)
    return [Point(ours, max(others, key=rate)) for ours, *others in cases.values()]


def summarise(title: str, points: list[Point]) -> None:
    mean = statistics.geometric_mean(point.ratio for point in points)
    behind = sum(point.ratio < 0.95 for point in points)
    print(f"{title}: mean {mean:.2f} over {len(points)} points, {behind} under 0.95")
    print(f"  worst: {min(points, key=lambda point: point.ratio)}")


def field_of(kernel: str) -> str:
    """The libraries are held to the kernel's instructions, where they have a setting for it."""
    field = f"--backend native:{kernel},{','.join(LIBRARIES)} {CURRENT_OPENSSL} {CURRENT_GCRYPT}"
    if kernel == "aesni":
        return f"{field} --set openssl.isa=128,gcrypt.isa=128 --set ipsecmb.isa=128,sse"
    return f"{field} --set ipsecmb.isa=256" if kernel == "vaes256" else field


def race_workloads(kernel: str, workloads: list[str], cold: bool) -> None:
    """Each library runs with and without prefetching, and its faster way counts."""
    field = " ".join([field_of(kernel), *(f"--set {it}.prefetch=0,256,2048" for it in LIBRARIES)])
    for workload in workloads:
        passes = PASSES.get(workload)
        if passes is None or not cold:
            sweeps = [f"--backend nettle {FOR_WORKLOADS}"]
        else:
            small = ",".join(map(str, passes[:-1]))
            sweeps = [
                f"--backend nettle --messages {small} {FOR_WORKLOADS}",
                f"--messages {passes[-1]} {FOR_LARGE_PASSES}",
            ]
        if workload == "esp-imix":
            sweeps += [
                it.replace("--messages 384,", "--messages ") + " --keys 1024" for it in sweeps
            ]
        for words in sweeps:
            for point in race(f"{field} --workload {workload} {words}"):
                print(f"  {point}", flush=True)


def race_singles(kernel: str) -> None:
    field = f"{field_of(kernel)} --backend nettle"
    lengths = ",".join(map(str, SEEDED_LENGTHS))
    for mode in ("gcm", "ctr", "xts"):
        singles = race(f"{field} --cipher aes-128-{mode} --sizes {lengths} {FOR_SINGLES}")
        summarise(f"single {mode} messages", singles)


def race_without_instructions() -> None:
    field = f"--backend native:bitsliced,openssl:no-aes {CURRENT_OPENSSL}"
    for point in race(f"{field} --workload esp-imix {FOR_WORKLOADS}"):
        print(f"native:bitsliced {point}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=enter_folder, help="the folder that benchmarks/peers made")
    parser.add_argument("kernels", nargs="*", default=["auto", "vaes256", "aesni"])
    parser.add_argument("--workload", action="append", help="race only on this one")
    options = parser.parse_args()
    for name in options.kernels:
        print(f"native:{name}")
        race_workloads(name, options.workload or ["44", *PASSES], cold=name == "auto")
        if not options.workload:
            race_singles(name)
    if not options.workload:
        race_without_instructions()
