"""Mesa's compilers for small GPUs, on the compute shaders. ../check-compilers runs this."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest

MESA = Path(os.environ["MESA_ROOT"])
# The driver, the id by which its shim picks a model, and what the renderer then calls itself.
GPUS = [("v3d", "", "V3D 4.2"), ("panfrost", "7212", "Mali-G52"), ("panfrost", "a867", "Mali-G610")]
CIPHERS = ["aes-256-ctr", "aes-256-cbc", "aes-256-xts", "aes-128-gcm", "aes-192-gcm", "aes-256-gcm"]


def shader_on_a_gpu(cipher, direction):
    words = f"dump --backend gl --cipher {cipher} --direction {direction}"
    words += " --set gl.table=shared,gl.round_keys=buffer"
    return subprocess.check_output([os.environ["AESBENCH_PROGRAM"], *words.split()], text=True)


def compile_with(driver, model, shader):
    shim = MESA / f"usr/lib/aarch64-linux-gnu/lib{driver}_noop_drm_shim.so"
    emulator = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", MESA, "-E", f"LD_PRELOAD={shim}"]
    program = [MESA / "usr/bin/python3", "-I", "-S", Path(__file__).with_name("compile_shader.py")]
    environment = os.environ | {
        "__EGL_VENDOR_LIBRARY_DIRS": f"{MESA}/usr/share/glvnd/egl_vendor.d",
        "MESA_SHADER_CACHE_DISABLE": "true",
        "V3D_DEBUG": "precompile",
        "BIFROST_MESA_DEBUG": "shaderdb",
        "PAN_GPU_ID": model,
    }
    return subprocess.check_output(
        emulator + program, input=shader, env=environment, text=True, timeout=600
    )


@pytest.mark.parametrize(("driver", "model", "name"), GPUS)
@pytest.mark.parametrize("cipher", CIPHERS)
@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
def test_it_compiles_without_spilling(driver, model, name, cipher, direction):
    """Spilling is what takes these compilers minutes, and unlike their time it is exact."""
    began = time.monotonic()
    report = compile_with(driver, model, shader_on_a_gpu(cipher, direction))
    print(f"{time.monotonic() - began:.1f} s under emulation")
    assert report.startswith(name)
    assert set(re.findall(r"(\S+) spills:fills", report)) == {"0:0"}, report
