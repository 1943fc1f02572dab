"""The archive of scripts/gpu-archive, in a root that has nothing else."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[3] / "scripts/gpu-archive"
TOP = "/aesbench-gpu-check"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "with a space.tar.gz"
    subprocess.run([SCRIPT, path, os.environ["AESBENCH_PROGRAM"]], check=True)
    return path


@pytest.fixture
def root(archive, tmp_path):
    subprocess.run(["tar", "-xf", archive, "-C", tmp_path], check=True)
    return tmp_path


def run_in(root, *command):
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    return subprocess.run(
        [shutil.which("unshare"), *as_root, f"--root={root}", *command],
        env={"PATH": "/bin"},
        text=True,
        capture_output=True,
    )


def test_it_is_small_and_overwrites_nothing(archive):
    size = archive.stat().st_size
    assert size < 60e6
    assert subprocess.run([SCRIPT, archive, os.environ["AESBENCH_PROGRAM"]]).returncode == 2
    assert archive.stat().st_size == size


def test_the_program_needs_no_file_of_the_machine(root):
    start = [f"{TOP}/lib/base/loader", "--library-path", f"{TOP}/lib/base:{TOP}/lib"]
    words = "--backend cuda --set cuda.device=host --workload esp-imix --messages 32 --format csv"
    result = run_in(root, *start, f"{TOP}/lib/program", *words.split())
    assert result.returncode == 0, result.stderr
    assert ",ok," in result.stdout


def test_the_check_needs_only_a_shell_and_says_why_no_gpu_ran(root):
    for folder in ("bin", "dev"):
        (root / folder).mkdir()
    (root / "dev/null").touch()
    shutil.copy(shutil.which("busybox"), root / "bin")
    run_in(root, "/bin/busybox", "--install", "-s", "/bin").check_returncode()
    result = run_in(root, f"{TOP}/gpu-check")
    assert result.returncode == 3, result.stdout + result.stderr
    assert "NVIDIA's driver is missing" in result.stdout
    # That far only the archive's own libEGL gets, or a build without `gl`.
    assert "EGL finds no device" in result.stdout or "left out on request" in result.stdout


def test_on_a_full_machine_it_finds_the_machines_drivers(root):
    def listing(program):
        return subprocess.check_output([program, "list", "--backend", "cuda,gl"], text=True)

    assert listing(f"{root}{TOP}/aesbench") == listing(os.environ["AESBENCH_PROGRAM"])
