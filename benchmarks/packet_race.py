"""Races `native` against the best current library on packets and sectors, in bursts and singly."""

import argparse
import random
import statistics
from collections import defaultdict
from dataclasses import dataclass

from common import Row, rate, sweep
from current_peers import CURRENT_GCRYPT, CURRENT_OPENSSL, PROGRAM, enter_folder

OPTIONS = "--direction both --set native.limit=on"
# A batch should hold several passes, since the last one starts from poisoned buffers.
FOR_WORKLOADS = "--min-time 5ms --repetitions 19"
FOR_SINGLES = "--min-time 500us --repetitions 41"
SEEDED_LENGTHS = sorted(random.Random(1).sample(range(16, 2049), 60))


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
        return (
            f"{work} keys={self.ours['keys']} {self.ours['cipher']} {self.ours['direction']}: "
            f"{self.ratio:.2f} times {rival}; share of the limit {self.share_of_limit}"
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


def race_kernel(kernel: str) -> None:
    field = (
        f"--backend native:{kernel},openssl,gcrypt,ipsecmb,nettle "
        f"{CURRENT_OPENSSL} {CURRENT_GCRYPT}"
    )
    if kernel == "aesni":
        field += " --set openssl.isa=128,gcrypt.isa=128 --set ipsecmb.isa=128,sse"
    print(f"native:{kernel}")
    for workloads in ("esp-imix --keys 1,1024", "44,quic,tls,dm-crypt,dm-crypt-4k,pages"):
        for point in race(f"{field} --workload {workloads} {FOR_WORKLOADS}"):
            print(f"  {point}")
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
    parser.add_argument("kernels", nargs="*", default=["auto", "aesni"])
    options = parser.parse_args()
    for name in options.kernels:
        race_kernel(name)
    race_without_instructions()
