"""OpenSSL's own AES test data, replayed through EVP in the ways that its evp_test does."""

import ctypes
import itertools
import re
import subprocess
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import pytest
from conftest import BACKENDS, PROGRAM

SET_IV_LENGTH, GET_TAG, SET_TAG = 0x9, 0x10, 0x11
CRYPTO = ctypes.CDLL("libcrypto.so.3")


def function(name, result, *arguments):
    return ctypes.CFUNCTYPE(result, *arguments)((name, CRYPTO))


new_library = function("OSSL_LIB_CTX_new", c_void_p)
load_provider = function("OSSL_PROVIDER_load", c_void_p, c_void_p, c_char_p)
fetch = function("EVP_CIPHER_fetch", c_void_p, c_void_p, c_char_p, c_char_p)
new_context = function("EVP_CIPHER_CTX_new", c_void_p)
free_context = function("EVP_CIPHER_CTX_free", None, c_void_p)
init = function(
    "EVP_CipherInit_ex2", c_int, c_void_p, c_void_p, c_char_p, c_char_p, c_int, c_void_p
)
control = function("EVP_CIPHER_CTX_ctrl", c_int, c_void_p, c_int, c_int, c_void_p)
set_padding = function("EVP_CIPHER_CTX_set_padding", c_int, c_void_p, c_int)
update = function("EVP_CipherUpdate", c_int, c_void_p, c_void_p, POINTER(c_int), c_void_p, c_int)
final = function("EVP_CipherFinal_ex", c_int, c_void_p, c_void_p, POINTER(c_int))
updated_iv = function("EVP_CIPHER_CTX_get_updated_iv", c_int, c_void_p, c_void_p, c_size_t)


@pytest.fixture(scope="module")
def records():
    """Those of the provider's modes. `AAD` may repeat, so it becomes a list."""
    folder = PROGRAM.parent / "openssl-test-data"
    subprocess.run([Path(__file__).parents[1] / "scripts/openssl-test-data", folder], check=True)
    found = []
    for stanza in (folder / "evpciph_aes_common.txt").read_text().split("\n\n"):
        pairs = re.findall(r"^(\w+) *= *(.*)", stanza, re.MULTILINE)
        record = dict(pairs) | {"AAD": [bytes.fromhex(it) for name, it in pairs if name == "AAD"]}
        is_ours = re.fullmatch(r"aes-\d+-(ecb|cbc|ctr|gcm|xts)", record.get("Cipher", ""), re.I)
        if is_ours and record.get("Availablein") != "fips":
            found.append(record)
    assert len(found) > 100
    return found


def cut(data, in_fragments):
    pieces = [data[:1], data[1:-1], data[-1:]] if in_fragments and len(data) > 1 else [data]
    return [piece for piece in pieces if piece]


def replay(context, cipher, record, encrypting, in_fragments, in_place):
    """The name that the file has for what goes wrong, or None."""
    key, iv, tag, plaintext, ciphertext, next_iv = (
        bytes.fromhex(record.get(name, ""))
        for name in ("Key", "IV", "Tag", "Plaintext", "Ciphertext", "NextIV")
    )
    given, expected = (plaintext, ciphertext) if encrypting else (ciphertext, plaintext)
    assert init(context, cipher, None, None, encrypting, None)
    if tag:
        assert control(context, SET_IV_LENGTH, len(iv), None) == 1
    if tag and not encrypting and "SetTagLate" not in record:
        assert control(context, SET_TAG, len(tag), tag) == 1
    if not init(context, None, key, iv or None, -1, None):
        return "KEY_SET_ERROR"
    set_padding(context, 0)

    written = c_int()
    for piece in (piece for data in record["AAD"] for piece in cut(data, in_fragments)):
        assert update(context, None, byref(written), piece, len(piece))
    output = b""
    for piece in cut(given, in_fragments and "xts" not in record["Cipher"].lower()):
        buffer = ctypes.create_string_buffer(piece, len(piece) + 16)
        assert update(context, buffer, byref(written), buffer if in_place else piece, len(piece))
        output += buffer.raw[: written.value]
    if tag and not encrypting and "SetTagLate" in record:
        assert control(context, SET_TAG, len(tag), tag) == 1
    buffer = ctypes.create_string_buffer(16)
    if not final(context, buffer, byref(written)):
        return "CIPHERFINAL_ERROR"

    assert output + buffer.raw[: written.value] == expected
    if tag and encrypting:
        assert control(context, GET_TAG, len(tag), buffer) == 1
        assert buffer.raw[: len(tag)] == tag
    if next_iv:
        buffer = ctypes.create_string_buffer(128)
        assert updated_iv(context, buffer, len(buffer))
        assert buffer.raw.startswith(next_iv)
    return None


@pytest.mark.parametrize(
    "backend", [name for name in ("native", "qpu", "fpga") if name in BACKENDS]
)
def test_every_record(records, backend, monkeypatch):
    monkeypatch.setenv("AESBENCH_BACKEND", backend)
    library = new_library()
    assert load_provider(library, bytes(PROGRAM.parent / "aesbench.so"))
    ways = list(itertools.product([False, True], repeat=2))
    for record in records:
        cipher = fetch(library, record["Cipher"].encode(), b"provider=aesbench")
        directions = {"ENCRYPT": [1], "DECRYPT": [0], None: [1, 0]}[record.get("Operation")]
        for encrypting, way in itertools.product(
            directions, ways if backend == "native" else ways[::3]
        ):
            context = new_context()
            assert replay(context, cipher, record, encrypting, *way) == record.get("Result"), record
            free_context(context)
