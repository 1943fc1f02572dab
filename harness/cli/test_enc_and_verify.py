import os
import random
import subprocess
from pathlib import Path

import pytest

KEY, IV = "2b7e151628aed2a6abf7158809cf4f3c", "ff" * 16
CBC = f"enc --backend openssl --cipher aes-128-cbc --key {KEY} --iv {IV}"


@pytest.mark.parametrize("mode", ["ecb", "cbc", "ctr", "cfb", "ofb"])
@pytest.mark.parametrize("size", [0, 17, (4 << 20) - 1, 4 << 20])
def test_enc_equals_openssl_enc(aesbench, mode, size):
    data = random.Random(size).randbytes(size)
    iv = "" if mode == "ecb" else IV
    theirs = f"openssl enc -aes-128-{mode} -K {KEY} {iv and '-iv'} {iv}"
    expected = subprocess.run(theirs.split(), input=data, capture_output=True, check=True).stdout
    ours = f"enc --backend openssl --cipher aes-128-{mode} --key {KEY} {iv and '--iv'} {iv}"
    assert aesbench(ours, input=data).stdout == expected
    assert aesbench(f"{ours} --decrypt", input=expected).stdout == data


def test_enc_can_replace_its_input(aesbench):
    Path("data").write_bytes(bytes(32))
    aesbench(f"{CBC} --nopad --in data --out data")
    assert aesbench(f"{CBC} --nopad --decrypt --in data").stdout == bytes(32)


@pytest.mark.parametrize(
    ("words", "data", "complaint"),
    [
        (f"{CBC} --decrypt", bytes(31), "cut short"),
        (f"{CBC} --decrypt", b"", "cut short"),
        (f"{CBC} --decrypt", bytes(32), "bad padding"),
        (f"{CBC} --nopad", bytes(5), "leave out --nopad"),
        (f"{CBC} --in missing", b"", "cannot read 'missing'"),
        (f"{CBC} --in .", b"", "cannot read '.'"),
        (CBC.replace(KEY, "0011"), b"", "the key has 2 bytes"),
        (CBC.replace(IV, "0011"), b"", "the IV has 2 bytes"),
        (CBC.replace("cbc", "gcm"), b"", "does not take 'aes-128-gcm'"),
    ],
)
def test_a_failed_enc_writes_no_file(aesbench, words, data, complaint):
    assert complaint in aesbench(f"{words} --out new", status=2, input=data).stderr.decode()
    assert os.listdir() == []


# The first record of NIST's CBCMCT128.rsp.
MONTE_CARLO = """# AESVS MCT test data for CBC
[ENCRYPT]
KEY = 8809e7dd3a959ee5d8dbb13f501f2274
IV = e5c0bb535d7d54572ad06d170a0e58ae
PLAINTEXT = 1fd4ee65603e6130cfc2a82ab3d56c24
CIPHERTEXT = b127a5b4c4692d87483db0c3b0d11e64
"""


def test_verify_passes_a_right_file_and_fails_a_wrong_one(aesbench):
    Path("right.rsp").write_text("\ufeff" + MONTE_CARLO)
    Path("wrong.rsp").write_text(MONTE_CARLO.replace("b127", "b128"))
    assert b"1 passed, 0 failed" in aesbench("verify --backend openssl right.rsp").stdout
    assert b"wrong.rsp:3" in aesbench("verify --backend openssl wrong.rsp", status=1).stdout


def test_a_files_own_mode_beats_the_option(aesbench):
    Path("cbc.rsp").write_text(MONTE_CARLO)
    assert (
        b"0 failed" in aesbench("verify --backend openssl --cipher aes-128-ofb cbc.rsp", 3).stdout
    )
