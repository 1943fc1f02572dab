"""`verify` on ACVP's JSON. The samples' answers were computed with Python's `cryptography`."""

import json
import re
import shutil
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

SAMPLES = Path(__file__).parent.parent / "conformance/samples"
PROMPT = (SAMPLES / "gcm-prompt.json").read_text()
RESULTS = (SAMPLES / "gcm-results.json").read_text()
SETS = (SAMPLES / "several-sets.json").read_text()


@pytest.fixture
def verify(aesbench):
    """Gives the count of vectors that passed, and stderr. Each keyword is a file to write."""
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)

    def run(words, status=0, **files):
        for name, text in files.items():
            Path(name).write_text(text)
        result = aesbench(f"verify --backend openssl {words}", status, text=True)
        passed = re.search(r"(\d+) passed, 0 failed", result.stdout)
        return passed and int(passed[1]), result.stderr

    return run


def test_a_prompt_meets_its_results_however_they_come(verify):
    assert verify("gcm-prompt.json gcm-results.json") == (3, "")
    assert verify("gcm-results.json ofb.rsp gcm-prompt.json") == (4, "")
    assert verify("joined", joined="\ufeff" + RESULTS + PROMPT) == (3, "")
    wire = f'[{{"acvVersion": "1.0"}}, {RESULTS}]'
    assert verify("gcm-prompt.json wire", wire=wire) == (3, "")
    floats = re.sub(r"(: \d+)", r"\1.0", PROMPT)
    assert verify("floats gcm-results.json", floats=floats) == (3, "")
    assert verify("gcm-prompt.json gcm-results.json --direction decrypt") == (2, "")


def test_a_prompt_beside_a_set_that_holds_its_answers_is_not_missed(verify):
    both = json.loads(PROMPT)
    for group, answers in zip(both["testGroups"], json.loads(RESULTS)["testGroups"], strict=True):
        for test, answer in zip(group["tests"], answers["tests"], strict=True):
            test.update(answer)
    assert verify("gcm-prompt.json both", both=json.dumps(both)) == (3, "")


def test_wycheproofs_layout_is_named_as_not_acvp(verify):
    other = {"algorithm": "AES-GCM", "testGroups": [{"tests": [{"tcId": 1, "key": "00"}]}]}
    assert "is not ACVP's" in verify("other", status=2, other=json.dumps(other))[1]


def test_sets_that_hold_their_results_run_and_the_rest_is_named(verify):
    passed, said = verify("several-sets.json")
    assert passed == 6  # the XTS payload is two units
    assert said.count("\n") == 2
    assert "aesbench has no algorithm 'acvp-aes-cfb8'; passing over 1 vector" in said
    assert "some lengths are not whole bytes; passing over 1 vector" in said


@pytest.mark.parametrize(
    ("name", "mode"), [("CBC", modes.CBC), ("CFB128", modes.CFB), ("OFB", modes.OFB)]
)
def test_a_round_of_monte_carlo_chains_a_thousand_blocks(verify, name, mode):
    key, iv, first = bytes(range(24)), bytes(range(16)), bytes(16)
    decryptor = Cipher(algorithms.AES(key), mode(iv)).decryptor()
    inputs = [first, iv]
    for i in range(1000):
        inputs.append(decryptor.update(inputs[i]))
    answer = {"key": key.hex(), "iv": iv.hex(), "ct": first.hex(), "pt": inputs[-1].hex()}
    tests = [{"tcId": 1, "resultsArray": [answer]}]
    group = {"testType": "MCT", "direction": "decrypt", "tests": tests}
    text = json.dumps({"algorithm": f"ACVP-AES-{name}", "testGroups": [group]})
    assert verify("set", set=text) == (1, "")


def test_nists_samples_share_a_vsid_and_pair_by_algorithm_and_folder(verify):
    for folder in "a", "b":
        Path(folder).mkdir()
        Path(folder, "prompt.json").write_text(PROMPT)
        Path(folder, "expectedResults.json").write_text(RESULTS)
    assert verify("a/prompt.json b/expectedResults.json b/prompt.json a/expectedResults.json") == (
        6,
        "",
    )
    said = verify("gcm-prompt.json a/expectedResults.json b/expectedResults.json", 2)[1]
    assert "may answer 'gcm-prompt.json'; give only one" in said


@pytest.mark.parametrize(
    ("words", "text", "cause"),
    [
        ("gcm-prompt.json", "", "is a prompt without its answers; also give its expectedResults"),
        ("gcm-results.json ofb.rsp", "", "holds only answers; also give their prompt.json"),
        ("gcm-prompt.json x", RESULTS.replace(": 7", ": 8"), "'x' (vsId 8, acvp-aes-gcm) holds"),
        ("gcm-prompt.json x", RESULTS.replace("GCM", "CCM"), "to another set"),
        ("gcm-prompt.json x", RESULTS[:200], "'x' is not valid JSON: parse error at line"),
        ("gcm-prompt.json x", "// mine\n" + RESULTS, "or JSON with nothing before it"),
        ("x", '{"a":' * 100_000, "nested past the limit of 32 levels"),
        ("x", '{"a": [' + "0," * 4_000_000, "past the limit of 4000000 JSON values"),
        ("x", SETS * 200, "past the limit of 1000 ACVP sets"),
        ("x", '{"testGroups": [3]}', "must be arrays of objects"),
        ("x", '{"algorithm": "ACVP-AES-GCM"}', "x: no vectors; expected ACVP's"),
    ],
    ids=range(11),
)
def test_files_that_cannot_be_used_are_refused(verify, words, text, cause):
    passed, said = verify(words, 2, x=text)
    assert passed is None
    assert cause in said


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"pt": "33', '"pt": "34', "tcId 2: the reference disagrees with this test in aes-128-gcm"),
        ('"pt": "33', '"pt": "', "tcId 2: plaintext and ciphertext differ in length"),
        ('"pt": "33', '"pt": "3x', "tcId 2: \"pt\" holds 'x'"),
        ('"tcId": 3', '"tcId": 9', "tcId 3: the test has no expected result"),
        ("false", "true", 'tcId 3: the test has no "pt"'),
    ],
)
def test_a_bad_test_is_named_and_the_others_run(verify, old, new, cause):
    passed, said = verify("gcm-prompt.json x", 2, x=RESULTS.replace(old, new))
    assert passed == 2
    assert f"gcm-prompt.json: {cause}" in said
