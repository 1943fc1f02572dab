"""What `verify` makes of OpenSSL's format, and what it says of a message that a kernel refuses."""

import re
import subprocess
from pathlib import Path

import pytest

HARNESS = Path(__file__).parents[1]

# AES-128-GCM encryption, which returns STATUS for a long IV beside a tag of up to TAG bytes.
PICKY = """
#include <aesbench/plugin.h>
#include <openssl/evp.h>
#include <string.h>

static int set_key(void* state, const struct aesbench_key* key) {
  memcpy(state, key->data, 16);
  return AESBENCH_OK;
}

static int process(void* state, const struct aesbench_message* m) {
  if (m->iv_bytes > 12 && m->iv_bytes < 128 && m->tag_bytes <= TAG) return STATUS;
  int written;
  EVP_CIPHER_CTX* gcm = EVP_CIPHER_CTX_new();
  EVP_EncryptInit(gcm, EVP_aes_128_gcm(), NULL, NULL);
  EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_GCM_SET_IVLEN, m->iv_bytes, NULL);
  EVP_EncryptInit(gcm, NULL, state, m->iv);
  EVP_EncryptUpdate(gcm, NULL, &written, m->aad, m->aad_bytes);
  EVP_EncryptUpdate(gcm, m->out, &written, m->in, m->bytes);
  EVP_EncryptFinal(gcm, m->out, &written);
  EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_GCM_GET_TAG, m->tag_bytes, m->tag);
  EVP_CIPHER_CTX_free(gcm);
  return AESBENCH_OK;
}

const struct aesbench_plugin aesbench_plugin = {
    AESBENCH_PLUGIN_VERSION, "picky", AESBENCH_GCM, 16, set_key, process, AESBENCH_128};
"""


def test_openssls_format_names_each_vectors_cipher(aesbench):
    sample = HARNESS / "conformance/samples/cipher-lines.txt"
    result = aesbench(f"verify --backend openssl {sample}")
    assert b"2 passed, 0 failed" in result.stdout
    assert result.stderr == b""


# Only bursts have short tags beside such an IV.
@pytest.mark.parametrize(("returned", "status"), [("-1", 1), ("AESBENCH_UNSUPPORTED", 0)])
@pytest.mark.parametrize(("tag", "in_a_burst"), [(12, True), (16, False)])
def test_a_refused_message_is_named_by_its_own_lengths(aesbench, returned, status, tag, in_a_burst):
    if b"left out" in aesbench("list --backend plugin").stdout:
        pytest.skip("this build has no plug-ins")
    flags = [f"-I{HARNESS}/include", f"-DSTATUS={returned}", f"-DTAG={tag}"]
    compiler = ["cc", "-shared", "-fPIC", *flags, "-xc", "-", "-lcrypto", "-o", "picky.so"]
    subprocess.run(compiler, input=PICKY, text=True, check=True)
    words = "verify --backend plugin --set plugin.library=picky.so --direction encrypt"
    _, *cases = aesbench(words, status, text=True).stdout.splitlines()
    assert ("a burst of" in cases[0]) == in_a_burst
    for case in cases:
        lengths = re.search(r"\d+ bytes \(IV (\d+) B, additional data \d+ B, tag (\d+) B\)", case)
        assert int(lengths[1]) > 12
        assert int(lengths[2]) <= tag
