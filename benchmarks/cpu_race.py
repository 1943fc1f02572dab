"""Races `native` against the best library at each point. Arguments go to the main sweep."""

import statistics
import sys
from collections import defaultdict

from common import rate, sweep

MODES = ("ecb", "ctr", "cbc", "xts", "gcm")
CIPHERS = ",".join(f"aes-{bits}-{mode}" for bits in (128, 256) for mode in MODES)


def race(more: str) -> None:
    points: dict[tuple[str, str, int], dict[str, float]] = defaultdict(dict)
    backends = "native,openssl,gcrypt,ipsecmb,nettle,mbedtls"
    for row in sweep(f"--backend {backends} --cipher {CIPHERS} --direction both {more}"):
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
    for row in sweep(f"--backend native --cipher {ciphers} {options}"):
        if limit := row["counters"].partition("limit_bytes_per_second=")[2].partition(";")[0]:
            share = rate(row) / float(limit)
            print(
                f"{row['cipher']} at 16 KiB: {rate(row) / 1e9:.1f} GB/s, {share:.0%} of the limit"
            )


def without_instructions() -> None:
    ours, theirs = sweep(
        "--backend native:bitsliced,openssl:no-aes --cipher aes-128-ctr --sizes 16K"
    )
    print(f"bitsliced CTR at 16 KiB: {rate(ours) / rate(theirs):.2f} times openssl:no-aes")


if __name__ == "__main__":
    race(" ".join(sys.argv[1:]) or "--min-time 2ms --repetitions 15")
    instruction_limit()
    without_instructions()
