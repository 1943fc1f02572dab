import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

SAMPLES = Path(__file__).parent.parent / "conformance/samples"
PACKAGE = Path("/usr/lib/python3/dist-packages/cryptography_vectors/ciphers")
KEY, IV = "2b7e151628aed2a6abf7158809cf4f3c", "ff" * 16
CBC = f"enc --backend openssl --cipher aes-128-cbc --key {KEY} --iv {IV}"
XTS = f"enc --backend openssl --cipher aes-128-xts --key {KEY}{IV}"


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


@pytest.mark.parametrize(
    ("options", "sector_bytes", "sectors", "first", "step"),
    [
        ("", 512, 0, 0, 1),
        ("--first-sector 4294967295", 512, 3, 2**32 - 1, 1),
        ("--sector-size 4K --first-sector 16", 4096, 1026, 16, 8),
        ("--sector-size 4096 --iv-large-sectors", 4096, 3, 0, 1),
    ],
)
def test_enc_numbers_sectors_as_plain64(aesbench, options, sector_bytes, sectors, first, step):
    data = random.Random(1).randbytes(sector_bytes * sectors)
    expected = b"".join(
        Cipher(
            algorithms.AES(bytes.fromhex(KEY + IV)),
            modes.XTS((first + i * step).to_bytes(16, "little")),
        )
        .encryptor()
        .update(data[i * sector_bytes : (i + 1) * sector_bytes])
        for i in range(sectors)
    )
    assert aesbench(f"{XTS} {options}", input=data).stdout == expected
    assert aesbench(f"{XTS} {options} --decrypt", input=expected).stdout == data


@pytest.mark.parametrize(
    "contents", [KEY.encode(), f"\ufeff0x{KEY.upper()}\r\n".encode(), bytes.fromhex(KEY)]
)
def test_a_key_file_holds_hex_or_bytes(aesbench, contents):
    Path("key").write_bytes(contents)
    from_file = CBC.replace(f"--key {KEY}", "--key-file key")
    assert aesbench(from_file, input=b"text").stdout == aesbench(CBC, input=b"text").stdout


@pytest.mark.parametrize("contents", [KEY[:16].encode(), b"a secret phrase\n", bytes(17), b""])
def test_a_key_file_of_another_length_is_refused_unquoted(aesbench, contents):
    Path("key").write_bytes(contents)
    said = aesbench(CBC.replace(f"--key {KEY}", "--key-file key"), status=2, input=b"").stderr
    assert b"32 hex digits" in said
    assert b"secret" not in said


@pytest.mark.parametrize(
    ("of_input", "before", "after"),
    [(0o600, None, 0o600), (0o400, 0o666, 0o600), (0o666, None, 0o644), (None, None, 0o600)],
)
def test_the_output_is_open_to_no_more_people_than_the_input(aesbench, of_input, before, after):
    Path("secret").write_bytes(bytes(32))
    Path("secret").chmod(of_input or 0o644)
    if before:
        Path("plain").touch()
        Path("plain").chmod(before)
    words = f"{CBC} --decrypt --nopad --in {'secret' if of_input else '-'} --out plain"
    aesbench(words, input=bytes(32), umask=0o022)
    assert Path("plain").stat().st_mode & 0o777 == after


def test_a_killed_enc_leaves_no_plaintext(aesbench, program):
    words = [program, *f"{CBC} --decrypt --nopad --out plain".split()]
    with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as enc:
        enc.stdin.write(bytes(10 << 20))  # it returns when two pieces have been written
        enc.kill()
    assert os.listdir() == []


@pytest.mark.parametrize("backend", ["openssl", "native"])
def test_an_xts_key_of_equal_halves_only_decrypts(aesbench, backend):
    words = f"enc --backend {backend} --cipher aes-128-xts --key {KEY}{KEY}"
    assert b"halves of the XTS key are equal" in aesbench(words, 2, input=bytes(512)).stderr
    assert len(aesbench(f"{words} --decrypt", input=bytes(512)).stdout) == 512


@pytest.mark.parametrize(
    ("words", "data", "complaint"),
    [
        (f"{CBC} --decrypt", bytes(31), "cut short"),
        (f"{CBC} --decrypt", b"", "cut short"),
        (f"{CBC} --decrypt", bytes(32), "bad padding"),
        (f"{CBC} --nopad", bytes(5), "leave out --nopad"),
        (f"{CBC} --in missing", b"", "cannot read 'missing'"),
        (f"{CBC} --in .", b"", "cannot read '.'"),
        (CBC.replace("--cipher aes-128-cbc", ""), b"", "enc needs --cipher"),
        (CBC.replace(f"--key {KEY}", ""), b"", "give --key-file"),
        (CBC.replace(f"--key {KEY}", "--key-file missing"), b"", "cannot read 'missing'"),
        (CBC.replace(f"--key {KEY}", "--key-file /dev/stdin"), KEY.encode(), "add --in FILE"),
        (CBC.replace(KEY, "0011"), b"", "the key has 2 bytes"),
        (CBC.replace(IV, "0011"), b"", "the IV has 2 bytes"),
        (CBC.replace("cbc", "gcm"), b"", "does not take 'aes-128-gcm'"),
        (f"{CBC} --first-sector 1", b"", "only XTS and Adiantum work by sectors"),
        (XTS, bytes(513), "513 bytes, which is not a whole number of sectors of 512"),
        (f"{XTS} --iv {IV}", b"", "--first-sector"),
        (f"{XTS} --sector-size 4kB", b"", "512, 1024, 2048 or 4096"),
        (f"{XTS} --first-sector -1", b"", "aesbench: --first-sector takes"),
    ],
)
def test_a_failed_enc_writes_no_file(aesbench, words, data, complaint):
    assert complaint in aesbench(f"{words} --out new", status=2, input=data).stderr.decode()
    assert os.listdir() == []


@pytest.fixture
def ecb_program(aesbench):
    """The options that run a user's program, which does AES-128-ECB encryption alone."""
    if b"ttable" not in aesbench("list --backend qpu").stdout:
        pytest.skip("this build has no qpu")
    Path("mine.qasm").write_bytes(aesbench("dump --backend qpu:ttable").stdout)
    return "--backend qpu:ttable --set qpu.device=emulator --set qpu.program=mine.qasm"


def test_enc_refuses_a_programs_wrong_output(aesbench, ecb_program):
    ecb = f"--cipher aes-128-ecb --key {KEY}"
    expected = aesbench(f"enc --backend openssl {ecb}", input=bytes(99)).stdout
    assert aesbench(f"enc {ecb_program} {ecb}", input=bytes(99)).stdout == expected
    ctr = f"enc {ecb_program} --cipher aes-128-ctr --key {KEY} --iv {IV}"
    refused = aesbench(ctr, status=1, input=bytes(99))
    assert b"not that of this cipher" in refused.stderr
    assert refused.stdout == b""


def test_a_wrong_kernel_still_fails_a_sound_file(aesbench, ecb_program):
    shutil.copy(SAMPLES / "joined.rsp", ".")
    assert b"joined.rsp:5" in aesbench(f"verify {ecb_program} joined.rsp", status=1).stdout


# The first record of NIST's CBCMCT128.rsp.
MONTE_CARLO = """# AESVS MCT test data for CBC
[ENCRYPT]
KEY = 8809e7dd3a959ee5d8dbb13f501f2274
IV = e5c0bb535d7d54572ad06d170a0e58ae
PLAINTEXT = 1fd4ee65603e6130cfc2a82ab3d56c24
CIPHERTEXT = b127a5b4c4692d87483db0c3b0d11e64
"""


def test_verify_passes_a_right_file_and_refuses_a_wrong_one(aesbench):
    Path("right.rsp").write_text("\ufeff" + MONTE_CARLO)
    Path("wrong.rsp").write_text(MONTE_CARLO.replace("b127", "b128"))
    assert b"1 passed, 0 failed" in aesbench("verify --backend openssl right.rsp").stdout
    refused = aesbench("verify --backend openssl wrong.rsp", status=2)
    assert b"wrong.rsp:3: the reference disagrees" in refused.stderr
    assert refused.stdout == b""


def test_a_files_own_mode_beats_the_option(aesbench):
    Path("cbc.rsp").write_text(MONTE_CARLO)
    assert (
        b"0 failed" in aesbench("verify --backend openssl --cipher aes-128-ofb cbc.rsp", 3).stdout
    )


@pytest.mark.parametrize(
    ("words", "status", "passed", "complaint"),
    [
        ("codebook.rsp --cipher aes-128-ecb", 0, 1, ""),
        ("joined.rsp", 0, 2, ""),
        ("intermediate.rsp", 0, 1, ""),
        ("gcm.rsp xts.rsp", 0, 3, ""),
        ("cfb8.rsp ofb.rsp", 0, 1, "cfb8.rsp:5: aesbench has no cfb8"),
        ("camellia-cbc.rsp ofb.rsp", 0, 1, "camellia-cbc.rsp:5: the reference disagrees"),
        ("camellia-cbc.rsp cfb8.rsp", 2, None, "nothing was checked"),
        ("ofb.rsp --cipher aes-256-ofb", 3, 0, "no vector of this --cipher"),
        ("cut.rsp ofb.rsp", 2, 2, "cut.rsp:11: the vector has no key"),
        ("ofb.rsp missing.rsp", 2, None, "cannot read 'missing.rsp'"),
    ],
)
def test_a_file_never_fails_a_kernel(aesbench, words, status, passed, complaint):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    Path("cut.rsp").write_text(Path("ofb.rsp").read_text() + "\nCOUNT = 1\n")
    result = aesbench(f"verify --backend native {words}", status, text=True)
    counts = re.findall(r"(\d+) passed, (\d+) failed", result.stdout)
    assert counts == ([] if passed is None else [(str(passed), "0")])
    assert complaint in result.stderr
    assert bool(result.stderr) == bool(complaint)


def test_a_key_that_a_library_turns_away_is_not_a_failure(aesbench):
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)
    result = aesbench("verify --backend openssl gcm.rsp xts.rsp")
    assert b"2 passed, 0 failed, 1 not supported" in result.stdout


def test_every_file_of_the_vectors_package_is_used_or_named(aesbench):
    os.symlink(PACKAGE, "all")
    files = {str(path) for path in Path("all").glob("*/**/*") if path.is_file()}
    ours = {
        name
        for name in files
        if re.match(r"all/(AES/(ECB|CBC|CTR|OFB|XTS|GCM|CCM/\w+\d|CFB/CFB128)|ChaCha20Poly)", name)
        and "aes-192-gcm-siv" not in name  # RFC 8452 has no such key size
    }
    result = aesbench(f"verify --backend openssl {' '.join(sorted(files))}", text=True)
    complaints = [line for line in result.stderr.splitlines() if "not whole bytes" not in line]
    assert {line.split(":")[1].strip() for line in complaints} == files - ours
    records = sum(len(re.findall("^count", Path(name).read_text(), re.I | re.M)) for name in ours)
    in_bits = sum(map(int, re.findall(r"not whole bytes; passing over (\d+)", result.stderr)))
    passed, skipped = re.search(r" (\d+) passed, 0 failed, (\d+) not", result.stdout).groups()
    assert (int(passed), int(skipped)) == (records - in_bits, 0)
