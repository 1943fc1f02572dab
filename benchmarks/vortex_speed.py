"""How fast the Vortex simulator runs each kernel, in thread-instructions a second of CPU time."""

import resource

from common import sweep

TRIES = 3
GCM = "--cipher aes-256-gcm --sizes 1M"
CASES = [
    "vortex:tuned --cipher aes-256-ecb --sizes 4M",
    "vortex:tuned --cipher aes-256-ecb --sizes 4M --set vortex.isa=paper",
    "vortex:native --cipher aes-256-ecb --sizes 2M",
    "vortex:ttable --cipher aes-256-ecb --sizes 1M",
    "vortex:software --cipher aes-256-ecb --sizes 256K",
    "vortex:software --cipher aes-256-cbc --direction decrypt --sizes 256K",
    "vortex:tuned --workload dm-crypt --burst 4096",
    "vortex:ttable --workload dm-crypt --burst 2048",
    "vortex:tuned --workload pages --burst 256",
    "vortex:tuned --workload esp-imix --keys 1024 --burst 4096 --set vortex.isa=zbkc",
    f"vortex:tuned {GCM}",
    f"vortex:tuned {GCM} --set vortex.ghash=table",
    f"vortex:ttable {GCM} --set vortex.isa=zbkc",
    "vortex:tuned --cipher aes-256-cbc --sizes 256K",
    "vortex:ttable --cipher aes-256-cbc --sizes 256K",
    "vortex:native --cipher aes-256-cbc --sizes 256K",
    "vortex:software --cipher aes-256-cbc --sizes 64K",
]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def speed(case: str) -> float:
    """Over the whole command, with its start and its check of the output."""
    before = cpu_seconds()
    (row,) = sweep(f"--backend {case} --exact")
    counters = dict(pair.split("=") for pair in row["counters"].split(";"))
    return float(counters["instructions"]) / (cpu_seconds() - before)


def main() -> None:
    for case in CASES:
        print(f"{max(speed(case) for _ in range(TRIES)) / 1e6:5.1f} million  {case}", flush=True)


if __name__ == "__main__":
    main()
