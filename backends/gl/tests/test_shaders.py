import csv
import os
import re
import subprocess

import pytest

PROGRAM = os.environ["AESBENCH_PROGRAM"]


def run(words, status=0, **environment):
    result = subprocess.run(
        [PROGRAM, *words.split()], capture_output=True, text=True, env={**os.environ, **environment}
    )
    assert result.returncode == status, result.stderr
    return result


def validate(shader, stage):
    result = subprocess.run(
        ["glslangValidator", "--stdin", "-S", stage], input=shader, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("table", ["constant", "texture", "shared"])
@pytest.mark.parametrize(
    "cipher", ["aes-128-ecb", "aes-192-cbc", "aes-256-ctr", "aes-256-xts", "aes-192-gcm"]
)
@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
def test_glslang_accepts_each_compute_shader(table, cipher, direction):
    words = f"dump --backend gl --set gl.table={table} --cipher {cipher} --direction {direction}"
    keys = "buffer" if table == "shared" else "registers"
    validate(run(f"{words} --set gl.round_keys={keys}").stdout, "comp")


def test_glslang_accepts_the_fragment_method_as_es_2():
    shaders = re.split(r"(?=#version 100\n)", run("dump --backend gl:fragment").stdout)[1:]
    for shader, stage in zip(shaders, ["vert", *["frag"] * 4], strict=True):
        validate(shader, stage)


def test_an_es_2_device_runs_fragment_and_explains_compute():
    listing = run("verify --backend gl:all", MESA_GLES_VERSION_OVERRIDE="2.0").stdout
    assert "has no OpenGL ES 3.1" in listing
    assert re.search(r"^ok +gl:fragment", listing, re.M)


def test_without_a_driver_it_says_what_to_install():
    result = run("--backend gl", status=3, __EGL_VENDOR_LIBRARY_FILENAMES="/dev/null")
    assert "install libegl-mesa0" in result.stderr


def test_a_talkative_driver_stays_off_stdout():
    words = "--backend gl:fragment --sizes 16 --repetitions 1 --format csv"
    result = run(words, MESA_GLSL="dump", MESA_SHADER_CACHE_DISABLE="true")
    (row,) = csv.DictReader(result.stdout.splitlines())
    assert (row["timing"] == "emulated") == ("llvmpipe" in row["device"])
    assert "gl_FragColor" in result.stderr
