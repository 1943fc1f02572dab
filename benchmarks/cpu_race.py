"""Races `native` against the best current library at each size."""

import argparse
import statistics
from collections import defaultdict

from common import rate, sweep
from current_peers import CURRENT_GCRYPT, CURRENT_OPENSSL, PROGRAM, enter_folder

SIZES = "--sizes 16..2^24:x4 --min-time 2ms --repetitions 21 --max-time 1"
MODES = ("ecb", "ctr", "cbc", "xts", "gcm")
CIPHERS = ",".join(f"aes-{bits}-{mode}" for bits in (128, 256) for mode in MODES)


def race(more: str) -> None:
    points: dict[tuple[str, str, int], dict[str, float]] = defaultdict(dict)
    backends = f"native,openssl,gcrypt,ipsecmb,nettle,mbedtls {CURRENT_OPENSSL} {CURRENT_GCRYPT}"
    for row in sweep(f"--backend {backends} --cipher {CIPHERS} --direction both {more}", PROGRAM):
        points[row["cipher"], row["direction"], int(row["bytes"])][row["backend"]] = rate(row)
    lines: dict[tuple[str, str], list[tuple[float, int, str]]] = defaultdict(list)
    for (cipher, direction, size), rates in points.items():
        ours = rates.pop("native")
        best = max(rates, key=rates.__getitem__)
        lines[cipher, direction].append((ours / rates[best], size, best))

    parallel = []
    print("native over the best library: geometric mean, and the worst point")
    for (cipher, direction), found in lines.items():
        ratios = [ratio for ratio, _, _ in found]
        worst, size, rival = min(found)
        mean = statistics.geometric_mean(ratios)
        print(f"{cipher} {direction}  {mean:.2f}  {worst:.2f} at {size} B, against {rival}")
        if not (cipher.endswith("cbc") and direction == "encrypt"):
            parallel += ratios
    mean = statistics.geometric_mean(parallel)
    print(
        f"CBC encryption aside: {mean:.2f} over {len(parallel)} points; worst {min(parallel):.2f}"
    )


def instruction_limit() -> None:
    ciphers = "aes-128-ecb,aes-128-ctr,aes-256-ecb,aes-256-ctr"
    options = "--sizes 16K --set native.limit=on --repetitions 101 --min-time 2ms"
    for row in sweep(f"--backend native --cipher {ciphers} {options}", PROGRAM):
        if limit := row["counters"].partition("limit_bytes_per_second=")[2].partition(";")[0]:
            share = rate(row) / float(limit)
            print(
                f"{row['cipher']} at 16 KiB: {rate(row) / 1e9:.1f} GB/s, {share:.0%} of the limit"
            )


def without_instructions() -> None:
    ours, theirs = sweep(
        f"--backend native:bitsliced,openssl:no-aes {CURRENT_OPENSSL} "
        "--cipher aes-128-ctr --sizes 16K",
        PROGRAM,
    )
    print(f"bitsliced CTR at 16 KiB: {rate(ours) / rate(theirs):.2f} times openssl:no-aes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=enter_folder, help="the folder that benchmarks/peers made")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for the sweep of sizes")
    race(" ".join(parser.parse_args().options) or SIZES)
    instruction_limit()
    without_instructions()
