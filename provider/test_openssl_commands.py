"""The real `openssl` program, with the provider on each backend that can run here."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["AESBENCH_PROGRAM"])
PROVIDER = ["-provider-path", str(PROGRAM.parent), "-provider", "aesbench", "-provider", "default"]
PROVIDER += ["-propquery", "provider=aesbench"]
LISTING = json.loads(subprocess.check_output([PROGRAM, "list", "--format", "json"]))
BACKENDS = [backend["name"] for backend in LISTING["backends"] if backend["available"]]


def openssl(backend, *arguments, data=b""):
    environment = {**os.environ, "AESBENCH_BACKEND": backend}
    return subprocess.run(["openssl", *arguments], input=data, capture_output=True, env=environment)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("cipher", ["aes-192-ecb", "aes-256-cbc", "aes-128-ctr"])
def test_enc_matches_the_default_provider(backend, cipher):
    source = random.Random(1)
    data = source.randbytes(20_001)
    enc = ["enc", f"-{cipher}", "-K", source.randbytes(int(cipher[4:7]) // 8).hex()]
    enc += [] if cipher.endswith("ecb") else ["-iv", "ff" * 16]
    expected = openssl("", *enc, data=data).stdout
    encrypted = openssl(backend, *enc, *PROVIDER, data=data)
    decrypted = openssl(backend, *enc, *PROVIDER, "-d", data=expected)
    assert (encrypted.returncode, encrypted.stdout) == (0, expected), encrypted.stderr
    assert (decrypted.returncode, decrypted.stdout) == (0, data), decrypted.stderr


def test_an_unknown_backend_fails_with_its_name():
    result = openssl("qqu", "enc", "-aes-128-ecb", "-K", "00" * 16, *PROVIDER)
    assert result.returncode != 0
    assert b"unknown backend 'qqu'" in result.stderr


def enc_both_ways(backend, cipher):
    enc = ["enc", f"-{cipher}", "-K", "01" * 16, *([] if "ecb" in cipher else ["-iv", "02" * 16])]
    enc += ["-bufsize", "16384"]
    data = random.Random(1).randbytes(20_001)
    return openssl("", *enc, data=data).stdout, openssl(backend, *enc, *PROVIDER, data=data)


@pytest.mark.skipif("gl" not in BACKENDS, reason="needs gl")
def test_a_large_viewport_gives_the_right_bytes(monkeypatch):
    monkeypatch.setenv("AESBENCH_SETTINGS", "gl.viewport=2048")
    expected, result = enc_both_ways("gl:fragment", "aes-128-ecb")
    assert (result.returncode, result.stdout) == (0, expected), result.stderr


@pytest.mark.skipif("qpu" not in BACKENDS, reason="needs qpu")
def test_a_users_program_gives_the_right_bytes_or_an_error(tmp_path, monkeypatch):
    program = tmp_path / "ecb.qasm"
    program.write_bytes(subprocess.check_output([PROGRAM, "dump", "--backend", "qpu:ttable"]))
    monkeypatch.setenv("AESBENCH_SETTINGS", f"qpu.device=emulator,qpu.program={program}")
    expected, result = enc_both_ways("qpu:ttable", "aes-128-ecb")
    assert (result.returncode, result.stdout) == (0, expected), result.stderr
    _, result = enc_both_ways("qpu:ttable", "aes-128-ctr")
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"not that of this cipher" in result.stderr


def test_speed_runs_on_the_provider():
    speed = ["speed", *PROVIDER, "-seconds", "1", "-bytes", "16384", "-mr", "-evp", "aes-128-ctr"]
    assert float(openssl("native", *speed).stdout.split(b":")[-1]) > 0
    assert openssl("qqu", *speed).returncode != 0


def test_the_documented_configuration_serves_only_those_who_ask(tmp_path, monkeypatch):
    manual = (Path(__file__).parent.parent / "docs/provider.md").read_text()
    configuration = re.search(r"    openssl_conf.*?\n\n", manual, re.S)[0]
    module = f"module = {PROGRAM.parent}/aesbench.so"
    (tmp_path / "openssl.cnf").write_text(re.sub("module = .*", module, configuration))
    monkeypatch.setenv("OPENSSL_CONF", str(tmp_path / "openssl.cnf"))
    enc = ["enc", "-aes-128-ecb", "-K", "00" * 16]
    assert openssl("qqu", *enc).returncode == 0
    assert (
        b"unknown backend 'qqu'" in openssl("qqu", *enc, "-propquery", "provider=aesbench").stderr
    )
