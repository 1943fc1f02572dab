import os
import subprocess

import pytest


@pytest.fixture
def program():
    return os.environ["AESBENCH_PROGRAM"]


@pytest.fixture
def aesbench(program, tmp_path, monkeypatch):
    """Runs the program in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(words, status=0, **options):
        result = subprocess.run([program, *words.split()], capture_output=True, **options)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def qpu(aesbench):
    if b"simulated" not in aesbench("list --backend qpu").stdout:
        pytest.skip("it needs the QPU model")
    return "--backend qpu --set qpu.device=emulator"


def pytest_configure(config):
    config.addinivalue_line("markers", "long: simulations that take too long for every run")
