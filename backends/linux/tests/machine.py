"""Debian's kernel under qemu-system, with a virtio crypto device and the program to be tested.

The CPU is emulated in software, so it needs no KVM, and its times mean nothing.
"""

import base64
import csv
import json
import os
import re
import select
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

HERE = Path(__file__).parent
PROGRAM = Path(os.environ["AESBENCH_PROGRAM"]).absolute()
ENGINE = "virtio_crypto_aes_cbc"
PATIENCE_SECONDS = 600
QEMU = """qemu-system-x86_64 -accel tcg -cpu max -m 1024 -nodefaults -display none -no-reboot
    -object cryptodev-backend-builtin,id=c -device virtio-crypto-pci,cryptodev=c,addr=5"""


def copy_into(root: Path, file: Path | str, name: str | None = None) -> None:
    copy = root / str(name or file).lstrip("/")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, copy)
    copy.chmod(0o755)


def make_initramfs(kernel: Path, folder: Path, files: Sequence[Path]) -> Path:
    root = folder / "root"
    for name in ("proc", "sys", "dev", "tmp", "sbin", "etc"):
        (root / name).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    (root / "etc/passwd").write_text("root::0:0::/:/bin/sh\nuser::1000:1000::/:/bin/sh\n")
    copy_into(root, HERE / "init.sh", "init")
    copy_into(root, PROGRAM, "bin/aesbench")
    for name in ("bin/busybox", "bin/sh", "sbin/modprobe"):
        copy_into(root, kernel / "busybox", name)
    for file in files:
        copy_into(root, file, f"files/{file.name}")
    for library in re.findall(r"/\S+", subprocess.check_output(["ldd", PROGRAM], text=True)):
        copy_into(root, library)
    # The kernel loads them as it needs them, as on a real system.
    shutil.copytree(kernel / "modules", root / "lib/modules")
    (release,) = (root / "lib/modules").iterdir()
    subprocess.run([kernel / "busybox", "depmod", "-b", root, release.name], check=True)
    archive = "find . | bin/busybox cpio -o -H newc >../initramfs 2>/dev/null"
    subprocess.run(archive, shell=True, cwd=root, check=True)
    return folder / "initramfs"


class Machine:
    def __init__(self, release: str, folder: Path, files: Sequence[Path] = ()) -> None:
        """`release` is `stable` or `backports`. The files appear in /files."""
        kernel = PROGRAM.parent / f"linux-{release}"
        subprocess.run([HERE / "fetch-kernel", release, kernel], check=True)
        self.console = folder / "console.txt"
        words: list[str | Path] = [*QEMU.split()]
        words += ["-kernel", kernel / "vmlinuz", "-initrd", make_initramfs(kernel, folder, files)]
        words += ["-append", "console=ttyS0 quiet panic=-1 mitigations=off"]
        words += ["-serial", f"file:{self.console}", "-serial", "stdio"]
        self.qemu = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    def __enter__(self) -> Self:
        assert self._answer() == b"ready"
        return self

    def __exit__(self, *_: object) -> None:
        self.qemu.kill()
        self.qemu.communicate()

    def _answer(self) -> bytes:
        assert self.qemu.stdout
        has_answered = select.select([self.qemu.stdout], [], [], PATIENCE_SECONDS)[0]
        line = self.qemu.stdout.readline().strip() if has_answered else b""
        assert line, self.console.read_text()
        return line

    def run(self, command: str, status: int | None = 0) -> tuple[str, str]:
        """Gives its stdout and stderr."""
        assert self.qemu.stdin
        self.qemu.stdin.write(command.encode() + b"\n")
        self.qemu.stdin.flush()
        ended_with, *streams = self._answer().split(b",")
        out, err = (base64.b64decode(it).decode() for it in streams)
        assert status in (None, int(ended_with)), out + err
        return out, err

    def sweep(self, options: str, status: int = 0, before: str = "") -> list[dict[str, str]]:
        quick = "--repetitions 1 --min-time 100us --format csv"
        out, _ = self.run(f"{before} aesbench --backend linux {quick} {options}", status)
        return list(csv.DictReader(out.splitlines()))

    def listing(self, user: str = "root") -> Any:
        out, _ = self.run(f"su {user} -c 'aesbench list --backend linux --format json'")
        return json.loads(out)["backends"][0]

    def verify(self, options: str) -> dict[str, str]:
        """Gives the status of each driver."""
        out, _ = self.run(f"aesbench verify --backend linux {options}")
        found = re.findall(r"^(\w+) +linux:af-alg linux.driver=(\S+?):? ", out, re.MULTILINE)
        return {driver: status for status, driver in found}


def driver_of(row: dict[str, str]) -> str | None:
    return pairs(row["settings"]).get("linux.driver")


def pairs(cell: str) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in cell.split(";") if pair)
