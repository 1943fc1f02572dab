"""fpga.form, as a user meets it."""

import os
import subprocess

import pytest


def run(words):
    command = [os.environ["AESBENCH_PROGRAM"], *words.split()]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("kernel", "form"),
    [
        ("pipelined", "gcm128"),
        ("pipelined", "xts128"),
        ("pipelined", "encrypt128"),
        ("iterative", "encrypt128"),
    ],
)
def test_each_routed_form_verifies(kernel, form):
    done = run(f"verify --backend fpga:{kernel} --set fpga.form={form}")
    assert (done.returncode, done.stdout.split()[0]) == (0, "ok"), done.stdout + done.stderr


def test_a_cipher_that_the_form_lacks_does_not_run_on_the_full_one():
    done = run("--backend fpga --workload dm-crypt --set fpga.form=xts128")
    assert done.returncode == 3
    assert "fpga.form=xts128 supports only aes-128-xts" in done.stdout
