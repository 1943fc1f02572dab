"""NAME.library: another build of a peer, beside the system's."""

import csv
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

QUICK = "--min-time 100us --repetitions 2 --sizes 100 --cipher aes-128-gcm"
FILES = {"openssl": "libcrypto", "gcrypt": "libgcrypt", "ipsecmb": "libIPSec_MB"}


def linked_file(program, backend):
    listing = subprocess.check_output(["ldd", program], text=True)
    found = re.search(rf"{FILES[backend]}\S* => (\S+)", listing)
    if not found:
        pytest.skip(f"this build has no {backend}")
    return found[1]


@pytest.mark.parametrize("backend", FILES)
def test_each_row_is_of_the_build_that_it_names(aesbench, program, backend):
    linked = linked_file(program, backend)
    words = f"--backend {backend} {QUICK} --format csv"
    (system,) = csv.DictReader(aesbench(words).stdout.decode().splitlines())
    version = re.search(rf";{backend}=([^;]+)", system["versions"])[1]
    # A build that differs only in the version that it gives.
    other = version[:-1] + "X"
    shutil.copy(linked, "a.so")
    patched = Path("a.so").read_bytes().replace(version.encode() + b"\0", other.encode() + b"\0")
    Path("b.so").write_bytes(patched)

    table = aesbench(
        f"--backend {backend} {QUICK} --set {backend}.library=a.so,./b.so --output r.csv "
        f"--set {backend}.isa=auto,128"
    ).stdout.decode()
    assert f"version {other}" in table
    rows = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["ok"] * 4
    for row in rows:
        is_other = "b.so" in row["settings"]
        digest = hashlib.sha256(Path("b.so" if is_other else "a.so").read_bytes()).hexdigest()
        assert (
            f"{backend}={other if is_other else version};library_sha256={digest}" in row["versions"]
        )


@pytest.mark.parametrize("backend", FILES)
def test_a_file_that_is_no_such_library_is_refused(aesbench, program, backend):
    linked_file(program, backend)
    Path("text.so").write_text("not a library" * 9)
    libm = re.search(r"libm\.so\S* => (\S+)", subprocess.check_output(["ldd", program], text=True))[
        1
    ]
    for name, cause in [("none.so", "No such file"), ("text.so", "ELF"), (libm, "it lacks")]:
        said = aesbench(
            f"--backend {backend} --set {backend}.library={name}", status=2
        ).stderr.decode()
        assert f"cannot use {backend}.library '{name}'" in said
        assert cause in said


def test_an_openssl_that_the_loader_passed_over_is_named(aesbench, tmp_path):
    Path("libcrypto.so.99").touch()
    environment = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path)}
    table = aesbench(f"--backend openssl {QUICK}", env=environment).stdout.decode()
    assert "this is not the libcrypto.so.99 of LD_LIBRARY_PATH" in table
