"""CCM, GCM-SIV, CBC with HMAC and ChaCha20-Poly1305, in a plug-in."""

import json
import re

import pytest
from test_support import HERE, PLUGIN, aesbench, build, rows_of

CIPHERS = "aes-192-ccm,aes-128-gcm-siv,aes-256-cbc-hmac-sha256,chacha20-poly1305"


def build_tagged(fault="", overrides=""):
    build(fault, overrides, source=HERE / "tagged.c", library="gcrypt")


def test_each_conforms_and_runs_a_workload():
    build_tagged()
    said = aesbench(f"verify {PLUGIN} --cipher {CIPHERS}").stdout.decode()
    assert re.match(r"ok +plugin:tagged .* \d{4,} passed, 0 failed, 0 not supported", said)
    rows = rows_of(f"{PLUGIN} --workload esp-imix --cipher {CIPHERS} --direction both")
    assert [row["status"] for row in rows] == ["ok"] * 8


@pytest.mark.parametrize("cipher", CIPHERS.split(","))
def test_a_wrong_tag_fails_either_way(cipher):
    build_tagged("tag")
    words = f"verify {PLUGIN} --cipher {cipher} --direction"
    assert b"wrong tag" in aesbench(f"{words} encrypt", 1).stdout
    assert b"accepted a forged tag" in aesbench(f"{words} decrypt", 1).stdout


def test_only_the_key_sizes_that_exist_are_listed():
    build_tagged(overrides=".key_sizes=AESBENCH_128|AESBENCH_192")
    listing = json.loads(aesbench(f"list {PLUGIN} --format json").stdout)
    assert set(listing["backends"][0]["kernels"][0]["ciphers"]) == {
        "aes-128-ccm",
        "aes-192-ccm",
        "aes-128-gcm-siv",
        "aes-128-cbc-hmac-sha256",
    }
    build_tagged()
    assert b" chacha20-poly1305; 256 bits;" in aesbench(f"list {PLUGIN}").stdout


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (".modes=AESBENCH_CHACHA20_POLY1305, .key_sizes=AESBENCH_128", b"none of its `modes`"),
        (".modes=2*AESBENCH_CHACHA20_POLY1305", b"its `modes` must be flags"),
    ],
)
def test_modes_that_name_no_cipher_are_refused(overrides, cause):
    build_tagged(overrides=overrides)
    assert cause in aesbench(PLUGIN, 2).stderr
