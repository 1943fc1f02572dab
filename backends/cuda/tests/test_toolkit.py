"""An nvcc that cannot work leaves out the card, and nothing else."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).parents[3]


def run(*command):
    result = subprocess.run(command, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_host_compiler_that_nvcc_rejects_is_named_as_the_reason(tmp_path):
    compiler = tmp_path / "g++"
    compiler.write_text('#!/bin/sh\nexec g++ -U__GNUC__ -D__GNUC__=99 "$@"\n')
    compiler.chmod(0o755)
    build = tmp_path / "build"
    options = [f"-DAESBENCH_NVCC={os.environ['NVCC']}", f"-DAESBENCH_CUDA_HOST_COMPILER={compiler}"]
    said = run(
        "cmake", "-G", "Ninja", "-S", SOURCE, "-B", build, "-DAESBENCH_BACKENDS=cuda", *options
    )
    assert "Leaving out CUDA cards" in said

    commands = run("ninja", "-C", build, "-t", "commands", "aesbench")
    assert "why_no_card" in commands
    assert "entries.cu" not in commands
    reason = (build / "backends/cuda/why_no_card.txt").read_text()
    assert "unsupported GNU version" in reason
    assert "AESBENCH_CUDA_HOST_COMPILER" in reason
