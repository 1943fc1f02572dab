import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2]))


def line(backend="openssl", kernel="evp", size=1024, fixed=0.0, rate=1e9, spread=0.01, **more):
    """A row whose time is `fixed` + size / rate. With a fixed cost it is a device's."""
    seconds = fixed + size / rate
    speed = size / seconds
    return {
        "format": 1,
        "backend": backend,
        "kernel": kernel,
        "device": "chip",
        "cipher": "aes-128-ecb",
        "direction": "encrypt",
        "bytes": size,
        "threads": 1,
        "settings": "",
        "status": "ok",
        "note": "",
        "timing": "measured",
        "seconds": seconds,
        "bytes_per_second": speed,
        "ci_low": speed * (1 - spread) if spread else "",
        "ci_high": speed * (1 + spread) if spread else "",
        "kernel_seconds": seconds - fixed / 2,
        "kernel_bytes_per_second": size / (seconds - fixed / 2),
        "cpu_seconds": seconds / 10,
        "cycles": "",
        "counters": "",
        "host": "cpu=one;cpus=2",
        "versions": "method=1",
        **more,
    }


def save(path, rows, **dialect):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0].keys(), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


@pytest.fixture
def aesbench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(words, status=0):
        command = [os.environ["AESBENCH_PROGRAM"], *words.split()]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout if status != 2 else result.stderr

    return run
