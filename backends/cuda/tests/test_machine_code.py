"""What can be proved of speed without a card, from the code that the build put in the program."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import sass

NVCC = Path(os.environ["NVCC"]).resolve()
CUOBJDUMP, NVDISASM = NVCC.with_name("cuobjdump"), NVCC.with_name("nvdisasm")
OBJECT = os.environ["CUDA_OBJECT"]
OPERATIONS = ["ecb_encrypt", "ecb_decrypt", "cbc_encrypt", "cbc_decrypt", "ctr"]
OPERATIONS += ["xts_encrypt", "xts_decrypt", "gcm_encrypt", "gcm_decrypt"]

pytestmark = pytest.mark.skipif(
    not (CUOBJDUMP.exists() and NVDISASM.exists()), reason="this toolkit has no disassembler"
)


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def toolkit_has_clmad():
    version = re.search(r"release (\d+)\.(\d+)", output_of(NVCC, "--version"))
    return tuple(map(int, version.groups())) >= (13, 3)


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    """Those for an H100."""
    folder = tmp_path_factory.mktemp("cuda")
    output_of(CUOBJDUMP, "--extract-elf", "all", OBJECT, cwd=folder)
    cubins = list(folder.glob("*sm_90.cubin"))
    if not cubins:
        pytest.skip("this build has no code for sm_90")
    return sass.kernels(output_of(NVDISASM, "--print-code", cubins[0]))


def loop_of(kernels, name, look_ups):
    (kernel,) = [kernel for mangled, kernel in kernels.items() if name in mangled]
    return kernel.block_loop(look_ups)


def table_loop(kernels, operation, look_ups, rounds=10):
    number = OPERATIONS.index(operation)
    return loop_of(kernels, f"TableKernelILNS0_9OperationE{number}ELi{rounds}ELi4E", look_ups)


def burst_loop(kernels, operation, look_ups, clmad=False):
    number = OPERATIONS.index(operation)
    name = f"BurstKernelILNS0_9OperationE{number}ELi4ELNS0_10MultiplierE{clmad:d}E"
    return loop_of(kernels, name, look_ups)


def test_no_kernel_spills_or_uses_a_stack_on_any_card():
    usage = output_of(CUOBJDUMP, "--dump-resource-usage", OBJECT)
    frames = re.findall(r"STACK:(\d+) SHARED:\d+ LOCAL:(\d+)", usage)
    assert len(frames) == 58 * len(output_of(CUOBJDUMP, "--list-elf", OBJECT).splitlines())
    assert set(frames) == {("0", "0")}


def test_each_target_has_ptx_too_for_cards_such_as_orin():
    def targets(option):
        return sorted(re.findall(r"\.sm_(\d+)\.", output_of(CUOBJDUMP, option, OBJECT)))

    assert targets("--list-ptx") == targets("--list-elf") != []


def test_the_ecb_loop_is_lean(kernels):
    loop = table_loop(kernels, "ecb_encrypt", 160)
    assert (loop["LDG.E.128"], loop["STG.E.128"]) == (1, 1)
    assert loop.total() <= 440


def test_ctr_keeps_its_first_rounds(kernels):
    assert table_loop(kernels, "ctr", 133).total() <= 370


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize("rounds", [10, 14])
def test_xts_costs_little_more_than_ecb(kernels, direction, rounds):
    xts = burst_loop(kernels, f"xts_{direction}", 16 * rounds)
    assert (xts["LDG.E.128"], xts["STG.E.128"]) == (1, 1)
    assert (
        xts.total() <= 1.15 * table_loop(kernels, f"ecb_{direction}", 16 * rounds, rounds).total()
    )


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize("rounds", [10, 12, 14])
def test_gcm_with_clmad_costs_little_more_than_ctr(kernels, direction, rounds):
    if not toolkit_has_clmad():
        pytest.skip("clmad needs CUDA 13.3")
    look_ups = 16 * rounds - 27
    gcm = burst_loop(kernels, f"gcm_{direction}", look_ups, clmad=True)
    assert (gcm["LDG.E.128"], gcm["CLMAD.LO"], gcm["CLMAD.HI"]) == (1, 3, 3)
    assert gcm.total() <= 1.3 * table_loop(kernels, "ctr", look_ups, rounds).total()


def test_gcm_without_clmad_spends_one_multiplication_on_each_product(kernels):
    gcm = burst_loop(kernels, "gcm_encrypt", 133)
    assert 144 <= gcm["IMAD.WIDE.U32"] <= 146
    assert gcm.total() <= 860
