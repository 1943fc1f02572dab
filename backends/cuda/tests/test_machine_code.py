"""What can be proved of speed without a card, from nvcc's output for an H100."""

import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

BACKENDS = Path(__file__).parents[2]
NVCC = Path(os.environ["NVCC"])
NVDISASM = shutil.which("nvdisasm") or shutil.which(NVCC.with_name("nvdisasm"))
needs_disassembler = pytest.mark.skipif(not NVDISASM, reason="nvdisasm is not installed")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    cubin = tmp_path_factory.mktemp("cuda") / "entries.cubin"
    command = [NVCC, "-std=c++20", "-O3", f"-I{BACKENDS}", "-arch=sm_90", "-cubin", "-Xptxas=-v"]
    source = BACKENDS / "cuda/kernels/entries.cu"
    result = subprocess.run(
        [*command, source, "-o", cubin], capture_output=True, text=True, check=True
    )
    return cubin, result.stderr


def main_loop(cubin, kernel):
    """The opcodes of the kernel's longest innermost loop."""
    listing = subprocess.check_output([NVDISASM, "--print-code", cubin], text=True)
    (code,) = [part for part in listing.split("\n.text.")[1:] if kernel in part.split("\n")[0]]
    loops = re.findall(r"^(\.L_x_\d+):\n((?:(?!^\.L_x_).)*?BRA `\(\1\))", code, re.M | re.S)
    body = max((body for _, body in loops), key=len)
    return Counter(re.findall(r"\*/\s+(?:@!?U?P\d\s+)?([A-Z][\w.]*)", body))


def test_no_kernel_spills_or_uses_a_stack(compiled):
    frames = re.findall(r"(\d+) bytes stack frame, (\d+) bytes spill stores", compiled[1])
    assert len(frames) == 36
    assert set(frames) == {("0", "0")}


@needs_disassembler
@pytest.mark.parametrize(("operation", "look_ups", "most"), [(0, 160, 440), (4, 133, 370)])
def test_the_aes_128_loops_are_lean(compiled, operation, look_ups, most):
    opcodes = main_loop(compiled[0], f"TableKernelILNS0_9OperationE{operation}ELi10ELi4E")
    print(opcodes.total(), opcodes)
    assert opcodes["LDS"] == look_ups
    assert opcodes.total() <= most
    global_accesses = [name for name in opcodes.elements() if name.startswith(("LDG", "STG"))]
    assert ["128" in name for name in global_accesses] == [True, True]
