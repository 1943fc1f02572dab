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


def table_kernel(cubin, operation):
    """The code of `ttable` for AES-128, with four tables."""
    name = f"TableKernelILNS0_9OperationE{operation}ELi10ELi4E"
    listing = subprocess.check_output([NVDISASM, "--print-code", cubin], text=True)
    (code,) = [part for part in listing.split("\n.text.")[1:] if name in part.split("\n")[0]]
    return code


def opcodes(code):
    return Counter(re.findall(r"\*/\s+(?:@!?U?P\d\s+)?([A-Z][\w.]*)", code))


def test_no_kernel_spills_or_uses_a_stack(compiled):
    frames = re.findall(r"(\d+) bytes stack frame, (\d+) bytes spill stores", compiled[1])
    assert len(frames) == 36
    assert set(frames) == {("0", "0")}


@needs_disassembler
def test_the_ecb_loop_is_lean(compiled):
    loops = re.findall(
        r"^(\.L_x_\d+):\n(.*?BRA `\(\1\))", table_kernel(compiled[0], 0), re.M | re.S
    )
    loop = opcodes(max((body for _, body in loops), key=len))
    assert (loop["LDS"], loop["LDG.E.128"], loop["STG.E.128"]) == (160, 1, 1)
    assert loop.total() <= 440


@needs_disassembler
def test_ctr_keeps_its_first_rounds(compiled):
    rounds = opcodes(max(re.split(r"\.L_x_\d+:", table_kernel(compiled[0], 4)), key=len))
    assert rounds["LDS"] == 133
    assert rounds.total() <= 370
