"""The real `openssl` program, with the provider on each backend that can run here."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BACKENDS, LISTING, PROGRAM

LOADING = ["-provider-path", str(PROGRAM.parent), "-provider", "aesbench", "-provider", "default"]
PROVIDER = [*LOADING, "-propquery", "provider=aesbench"]
PREFERRED = [*LOADING, "-propquery", "?provider=aesbench"]
needs_plugin = pytest.mark.skipif(
    not any(it["name"] == "plugin" and it["settings"] for it in LISTING["backends"]),
    reason="needs plugin",
)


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


@needs_plugin
@pytest.mark.parametrize(
    ("cipher", "fault", "complaint"),
    [
        ('EVP_CIPHER_fetch(NULL,name,"provider=default")', "", None),
        ('EVP_CIPHER_fetch(NULL,name,"provider=default")', "output", b"not that of this cipher"),
        ('EVP_CIPHER_fetch(NULL,name,"provider=aesbench")', "", b"was sent back to aesbench"),
    ],
)
def test_a_plugin_gives_the_right_bytes_or_an_error(
    tmp_path, monkeypatch, cipher, fault, complaint
):
    root = Path(__file__).parent.parent
    flags = [f"-I{root}/harness/include", f"-DCIPHER={cipher}", f'-DFAULT="{fault}"']
    files = [root / "backends/plugin/tests/varied.c", "-lcrypto", "-o", tmp_path / "mine.so"]
    subprocess.run(["cc", "-shared", "-fPIC", *flags, *files], check=True)
    monkeypatch.setenv("AESBENCH_SETTINGS", f"plugin.library={tmp_path}/mine.so")
    enc = ["enc", "-aes-128-ctr", "-K", "01" * 16, "-iv", "02" * 16]
    result = openssl("plugin", *enc, *PREFERRED, "-out", tmp_path / "made", data=bytes(4096))
    made = (tmp_path / "made").read_bytes()
    if complaint:
        assert (result.returncode, made) == (1, b"")
        assert complaint in result.stderr
    else:
        assert made == openssl("", *enc, data=bytes(4096)).stdout, result.stderr


REFUSING_PLUGIN = """
#include <aesbench/plugin.h>
#include <string.h>
static int set_key(void* state, const struct aesbench_key* key) { return AESBENCH_OK; }
static int process(void* state, const struct aesbench_message* message) {
  memset(message->out, 1, message->bytes);
  return AESBENCH_UNSUPPORTED;
}
const struct aesbench_plugin aesbench_plugin = {
    AESBENCH_PLUGIN_VERSION, "refusing", AESBENCH_CBC | AESBENCH_GCM, 16, set_key, process};
"""


@needs_plugin
@pytest.mark.parametrize("cipher", ["-aes-256-cbc", "-aes-128-gcm"])
def test_what_a_plugin_refuses_goes_to_openssls_own_code(identity, tmp_path, monkeypatch, cipher):
    """It also lacks CTR, which a GCM message in pieces needs."""
    include = Path(__file__).parent.parent / "harness/include"
    build = ["cc", "-shared", "-fPIC", f"-I{include}", "-xc", "-", "-o", tmp_path / "mine.so"]
    subprocess.run(build, input=REFUSING_PLUGIN, text=True, check=True)
    monkeypatch.setenv("AESBENCH_SETTINGS", f"plugin.library={tmp_path}/mine.so")
    data = random.Random(1).randbytes(20_001)
    sealed = openssl(
        "plugin", "cms", "-encrypt", "-binary", cipher, *PREFERRED, identity, data=data
    )
    assert b"OpenSSL's own code does " + cipher[1:].encode() in sealed.stderr
    opening = ["cms", "-decrypt", "-binary", "-inkey", identity]
    assert openssl("", *opening, data=sealed.stdout).stdout == data
    assert openssl("plugin", *opening, *PREFERRED, data=sealed.stdout).stdout == data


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


def fetch_over_tls(identity, folder, server_backend, client_backend, suite):
    """The client's result. A side with no backend is plain OpenSSL."""
    words = f"s_server -accept 127.0.0.1:0 -naccept 1 -WWW {suite}"
    with subprocess.Popen(
        ["openssl", *words.split(), "-cert", identity, *(PREFERRED if server_backend else [])],
        cwd=folder,
        env={**os.environ, "AESBENCH_BACKEND": server_backend},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            address = next(line for line in server.stdout if "ACCEPT" in line).split()[1]
            client = ["s_client", "-connect", address, "-quiet", *suite.split()]
            client += PREFERRED if client_backend else []
            return openssl(client_backend, *client, data=b"GET /file HTTP/1.0\r\n\r\n")
        finally:
            server.kill()


TLS_1_3 = "-tls1_3 -ciphersuites TLS_AES_128_GCM_SHA256"
TLS_1_2 = "-tls1_2 -cipher ECDHE-RSA-AES256-GCM-SHA384"


@pytest.mark.parametrize(
    ("server", "client", "suite"),
    [(backend, backend, TLS_1_3) for backend in BACKENDS if backend in ("native", "qpu", "fpga")]
    + [
        (*sides, suite)
        for sides in [("native", ""), ("", "native")]
        for suite in (TLS_1_3, TLS_1_2)
    ],
)
def test_a_file_arrives_over_tls(identity, tmp_path, server, client, suite):
    data = random.Random(1).randbytes(40_000)
    (tmp_path / "file").write_bytes(data)
    result = fetch_over_tls(identity, tmp_path, server, client, suite)
    assert result.stdout.endswith(data), result.stderr


@pytest.mark.parametrize(
    "suite",
    [
        "-tls1_2 -cipher ECDHE-RSA-AES128-SHA256",
        "-tls1_2 -cipher ECDHE-RSA-AES256-SHA384 -no_etm",
        "-tls1 -cipher AES128-SHA:@SECLEVEL=0",
        "-tls1_2 -cipher AES128-CCM",
    ],
)
def test_a_suite_that_no_backend_has_goes_to_openssls_own_code(identity, tmp_path, suite):
    data = random.Random(1).randbytes(40_000)
    (tmp_path / "file").write_bytes(data)
    for sides in [("native", ""), ("", "native")]:
        result = fetch_over_tls(identity, tmp_path, *sides, suite)
        assert result.stdout.endswith(data), result.stderr
    assert result.stderr.count(b"OpenSSL's own code does") == ("CCM" not in suite)


@pytest.mark.skipif("qpu" not in BACKENDS, reason="needs qpu")
def test_so_does_a_direction_that_the_kernel_lacks():
    enc = ["enc", "-aes-128-ecb", "-K", "01" * 16]
    result = openssl(
        "qpu:naive", *enc, "-d", *PREFERRED, data=openssl("", *enc, data=b"text").stdout
    )
    assert result.stdout == b"text"
    assert (
        b"OpenSSL's own code does aes-128-ecb here, since qpu:naive cannot decrypt" in result.stderr
    )


@pytest.mark.parametrize("suite", [TLS_1_3, TLS_1_2])
def test_tls_records_go_through_the_backend(identity, tmp_path, monkeypatch, suite):
    """Only a long record reaches the backend, which is one that cannot run here."""
    monkeypatch.setenv("AESBENCH_MIN_BYTES", "10000")
    absent = "native:armv8" if os.uname().machine == "x86_64" else "native:aesni"
    for size, arrives in [(5_000, True), (16_000, False)]:
        (tmp_path / "file").write_bytes(b"x" * size)
        for sides in [(absent, ""), ("", absent)]:
            result = fetch_over_tls(identity, tmp_path, *sides, suite)
            assert result.stdout.endswith(b"x" * size) == arrives


@pytest.mark.parametrize("cipher", ["-aes-256-cbc", "-aes-128-gcm"])
def test_cms_works_with_the_manuals_query(identity, cipher):
    data = random.Random(1).randbytes(20_001)
    for sealer, opener in [(PREFERRED, []), ([], PREFERRED)]:
        sealed = openssl(
            "native", "cms", "-encrypt", "-binary", cipher, *sealer, identity, data=data
        )
        opening = ["cms", "-decrypt", "-binary", "-inkey", identity, *opener]
        assert openssl("native", *opening, data=sealed.stdout).stdout == data


def test_pkcs12_works_with_the_manuals_query(identity):
    export = ["pkcs12", "-export", "-in", identity, "-passout", "pass:x", *PREFERRED]
    bundle = openssl("native", *export).stdout
    opened = openssl("", "pkcs12", "-passin", "pass:x", "-nodes", data=bundle)
    assert b"BEGIN PRIVATE KEY" in opened.stdout
    assert openssl("qqu", *export).returncode != 0


def test_it_offers_only_what_the_kernel_has(monkeypatch, tmp_path):
    listing = ["list", "-cipher-algorithms", *LOADING]
    offered = re.findall(rb"AES-256-(\w+).* @ aesbench", openssl("native", *listing).stdout, re.I)
    assert len(offered) == 5
    if "qpu" in BACKENDS:
        assert not re.search(rb"GCM.* @ aesbench", openssl("qpu:naive", *listing).stdout)
        (tmp_path / "mine.qasm").write_text("nop; thrend\nnop\nnop\n")
        monkeypatch.setenv("AESBENCH_SETTINGS", f"qpu.program={tmp_path}/mine.qasm")
        offered = re.findall(rb"AES-256-(\w+).* @ aesbench", openssl("qpu", *listing).stdout, re.I)
        assert len(offered) == 3
