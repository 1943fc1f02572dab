import csv
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2]))


def line(backend="openssl", kernel="evp", size=1024, fixed=0.0, rate=1e9, spread=0.01, **more):
    """A row whose time is `fixed` + size / rate. With a fixed cost it is a device's."""
    seconds = fixed + size / rate
    work = size * more.get("threads", 1)
    speed = work / seconds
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
        "kernel_bytes_per_second": work / (seconds - fixed / 2),
        "cpu_seconds": seconds / 10,
        "cycles": "",
        "counters": "",
        "host": "cpu=one;cpus=2",
        "versions": "method=1",
        **more,
    }


def workload(name="esp-imix", burst=32, keys=1, length=400, launch=0.0, **more):
    """A pass of 2,048 messages. With a `launch`, which each burst pays, it is a device's."""
    messages = more.setdefault("messages", 2048)
    row = line(size=length * messages, fixed=launch * messages / burst, **more)
    latency = row["seconds"] * burst / messages
    return {
        "workload": name,
        "keys": keys,
        "burst": burst,
        "messages_per_second": messages * row["threads"] / row["seconds"],
        "latency_p50_seconds": latency,
        "latency_p99_seconds": 2 * latency,
        "cycles_per_byte": 3e9 * row["seconds"] / row["bytes"],
        "cycles_source": "estimated",
        "joules": "",
        "device_kind": "gpu" if launch else "cpu",
        **row,
    }


def paced(gbits=4, p99=20e-6, carried=None, counters="", **more):
    """A workload under an offered load. If it carried less, it is saturated."""
    threads = more.get("threads", 1)
    row = workload(rate=(carried or gbits) * 1e9 / 8 / threads, **more)
    latencies = {"p50": p99 / 4, "p99": p99, "p999": 3 * p99}
    state = "saturated=1" if carried else "busy_share=0.4;mean_burst=2.5"
    return {
        **row,
        **dict.fromkeys(["kernel_seconds", "kernel_bytes_per_second", "cpu_seconds"], ""),
        **{f"latency_{name}_seconds": "" if carried else it for name, it in latencies.items()},
        "cycles_per_byte": "",
        "cycles_source": "",
        "offered_messages_per_second": gbits * 1e9 / 8 * row["messages"] / row["bytes"],
        "counters": ";".join(filter(None, (state, counters))),
    }


def save(path, rows, **dialect):
    with open(path, "w", newline="") as file:
        columns = dict.fromkeys(column for row in rows for column in row)
        writer = csv.DictWriter(file, columns, **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs an analysis command in this process, which saves loading its libraries each time.

    Gives what it printed, errors included, on one line.
    """
    from aesbench import cli

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)

    def run(words, status=0):
        ended_with = cli.main(shlex.split(words))
        text = " ".join("".join(capsys.readouterr()).split())
        assert ended_with == status, text
        return text

    return run


def charts_in(page):
    """The data of the opening's charts, and of those below."""
    *opening, more = re.findall(r'type="application/json">(.*?)</script>', Path(page).read_text())
    return list(map(json.loads, opening)), json.loads(more)


@pytest.fixture
def aesbench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(words, status=0):
        """Gives the output, or the message if the input is bad. Warnings go to `run.stderr`."""
        command = [os.environ["AESBENCH_PROGRAM"], *words.split()]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        run.stderr = result.stderr
        return result.stdout if status != 2 else result.stderr

    return run
