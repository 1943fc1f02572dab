"""Sets aesbench beside `openssl speed`: the openssl backend, then the provider."""

import os
import statistics
import subprocess

from common import BUILD, rate, sweep

PAIRS = 15
PROVIDER = (
    f"-provider-path {BUILD} -provider aesbench -provider default -propquery provider=aesbench"
)


def speed(cipher: str, size: int, backend: str | None) -> float:
    words = f"{PROVIDER if backend else ''} -elapsed -mr -seconds 1 -bytes {size} -evp {cipher}"
    environment = {**os.environ, "AESBENCH_BACKEND": backend or ""}
    result = subprocess.run(
        ["openssl", "speed", *words.split()], capture_output=True, check=True, env=environment
    )
    return float(result.stdout.split(b":")[-1])


def ratio(backend: str, cipher: str, size: int, through_provider: bool) -> float:
    """aesbench over `openssl speed`: the median of alternating runs."""
    words = f"--backend {backend} --cipher {cipher} --sizes {size} --in-place"
    words += " --min-time 0.5 --repetitions 1"
    return statistics.median(
        rate(sweep(words)[0]) / speed(cipher, size, backend if through_provider else None)
        for _ in range(PAIRS)
    )


if __name__ == "__main__":
    for size in (16, 128, 1024, 16384):
        found = ratio("openssl", "aes-128-ecb", size, through_provider=False)
        print(f"openssl backend over openssl speed, {size} B: {found:.2f}", flush=True)
    for backend in ("native", "openssl"):
        found = 1 / ratio(backend, "aes-128-ctr", 16384, through_provider=True)
        print(f"provider over {backend} itself, 16 KiB: {found:.2f}", flush=True)
