"""openssl.provider: on OpenSSL's own providers, on ours, and on a small one that can misbehave."""

import csv
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ["AESBENCH_PROGRAM"]
OURS = Path(PROGRAM).with_name("aesbench.so")
SMALL = "--backend openssl --set openssl.provider=small.so"
CTR = "--cipher aes-128-ctr --sizes 256"
KEY = "000102030405060708090a0b0c0d0e0f"


@pytest.fixture(scope="session")
def small_module(tmp_path_factory):
    module = tmp_path_factory.mktemp("module") / "small.so"
    source = Path(__file__).with_name("small_provider.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-lcrypto", "-o", module], check=True)
    return module


@pytest.fixture(autouse=True)
def beside_the_small_provider(small_module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(small_module, "small.so")


def aesbench(words, status=0, given=b"", **variables):
    result = subprocess.run(
        [PROGRAM, *words.split()], capture_output=True, input=given, env=os.environ | variables
    )
    assert result.returncode == status, result.stderr
    return result


def rows_of(words, status=0, **variables):
    quick = "--min-time 100us --repetitions 2 --format csv"
    text = aesbench(f"{words} {quick}", status, **variables).stdout.decode()
    return list(csv.DictReader(text.splitlines()))


def config(name, module, options=""):
    Path("my.cnf").write_text(
        f"openssl_conf = init\n[init]\nproviders = list\n[list]\n{name} = its\n"
        f"[its]\nmodule = {Path(module).absolute()}\nactivate = 1\n{options}\n"
    )
    return f"--backend openssl --set openssl.provider={name} --set openssl.config=my.cnf"


def test_a_row_names_the_provider_but_no_folder(tmp_path):
    (row,) = rows_of(f"--backend openssl --set openssl.provider={tmp_path}/small.so {CTR}")
    assert (row["status"], row["device"], row["device_kind"]) == ("ok", "A small one", "")
    assert row["settings"] == "openssl.provider=small.so"
    digest = hashlib.sha256(Path("small.so").read_bytes()).hexdigest()
    assert f"provider=A small one;provider_version=0.7;provider_sha256={digest}" in row["versions"]
    assert tmp_path.name not in str(row)
    assert Path("seen").read_text() == "1"


def test_a_name_is_found_where_openssl_looks(tmp_path):
    words = f"--backend openssl --set openssl.provider=small {CTR}"
    (row,) = rows_of(words, OPENSSL_MODULES=str(tmp_path))
    assert (row["status"], row["device"]) == ("ok", "A small one")
    assert b"cannot use openssl.provider 'small': OpenSSL could not" in aesbench(words, 2).stderr


@pytest.mark.parametrize(("behaviour", "pauses"), [("polls", 3), ("signals", 1)])
@pytest.mark.parametrize("depth", [1, 5])
def test_as_many_requests_are_in_flight_as_the_depth_says(behaviour, pauses, depth):
    (row,) = rows_of(
        f"{SMALL} {CTR} --burst 2 --keys 2 --messages 20 --depth {depth}", BEHAVIOUR=behaviour
    )
    assert (row["status"], row["verified_bytes"]) == ("ok", row["bytes"])
    assert Path("seen").read_text() == str(depth)
    assert re.findall(r"pauses=(\d+)", row["counters"]) == [str(20 * pauses)] * (depth > 1)


@pytest.mark.parametrize("behaviour", ["polls", "signals"])
def test_it_carries_a_load_with_requests_in_flight(behaviour):
    load = "--burst 2 --messages 20 --depth 3 --rate 10kpps,100Mpps"
    assert [it["status"] for it in rows_of(f"{SMALL} {CTR} {load}", BEHAVIOUR=behaviour)] == [
        "ok"
    ] * 2


def test_jobs_reach_a_provider_that_was_linked_with_another_libcrypto():
    listing = subprocess.check_output(["ldd", PROGRAM], text=True)
    shutil.copy(re.search(r"libcrypto\S* => (\S+)", listing)[1], "other.so")
    (row,) = rows_of(f"{SMALL} --set openssl.library=other.so {CTR} --depth 3", BEHAVIOUR="polls")
    assert row["status"] == "ok"
    assert "library_sha256=" in row["versions"]
    assert Path("seen").read_text() == "3"


def test_each_thread_has_jobs_of_its_own():
    (row,) = rows_of(f"{SMALL} {CTR} --messages 8 --depth 4 --threads 2", BEHAVIOUR="signals")
    assert row["status"] == "ok"
    assert Path("seen").read_text() == "4"


def test_a_provider_that_pauses_passes_the_conformance_suite():
    assert b" 0 failed" in aesbench(f"verify {SMALL}", BEHAVIOUR="polls").stdout
    assert Path("seen").read_text() == "4"


def test_a_cipher_that_it_lacks_gives_no_figures():
    ctr, *others = rows_of(f"{SMALL} --cipher aes-128-ctr,aes-256-ctr,aes-128-gcm --sizes 256")
    assert ctr["status"] == "ok"
    for row in others:
        assert (row["status"], row["bytes_per_second"]) == ("unsupported", "")
        assert "'A small one' lacks it" in row["note"]


@pytest.mark.parametrize("provider", ["small.so", "legacy", "base"])
def test_the_default_provider_is_never_timed_in_its_place(provider):
    words = f"--backend openssl,native --set openssl.provider={provider} {CTR}"
    row, _ = rows_of(words, BEHAVIOUR="passes_on")
    assert (row["status"], row["bytes_per_second"]) == ("unsupported", "")


def test_no_row_mixes_a_provider_with_other_code():
    words = f"--backend openssl:all --set openssl.provider={OURS} --set openssl.isa=auto,128"
    rows = rows_of(f"{words} --cipher aes-128-cbc,aes-128-cbc-hmac-sha256 --sizes 256")
    ran = [(it["kernel"], it["cipher"], it["settings"]) for it in rows if it["status"] == "ok"]
    assert ran == [("evp", "aes-128-cbc", "openssl.isa=auto;openssl.provider=aesbench.so")]
    assert {row["status"] for row in rows} == {"ok", "unsupported"}


@pytest.mark.parametrize("provider", ["", "--set openssl.provider=default"])
def test_openssls_own_code_is_the_cpu_and_runs_once(provider):
    (row,) = rows_of(f"--backend openssl {provider} {CTR} --depth 4,8")
    assert (row["status"], row["device_kind"], row["depth"]) == ("ok", "cpu", "1")
    assert ("provider=OpenSSL Default Provider" in row["versions"]) == bool(provider)


def test_our_own_provider_runs_at_any_depth():
    words = f"--backend openssl --set openssl.provider={OURS} --direction both --depth 1,4"
    rows = rows_of(f"{words} --cipher aes-128-cbc,aes-256-xts,aes-256-gcm --sizes 4K --keys 3")
    assert [row["status"] for row in rows] == ["ok"] * 12


def test_a_configuration_gives_a_provider_its_options():
    (row,) = rows_of(f"{config('mine', 'small.so', 'behaviour = polls')} {CTR} --depth 2")
    assert row["status"] == "ok"
    assert "config_sha256=" in row["versions"]
    assert Path("seen").read_text() == "2"


def test_a_failure_gives_the_providers_own_cause(tmp_path):
    options = f"backend = plugin\nsettings = plugin.library={tmp_path}/absent.so"
    (row,) = rows_of(f"{config('ours', OURS, options)} {CTR}", 1)
    assert row["status"] == "failed"
    assert "plugin.library 'absent.so'" in row["note"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("openssl.provider=other,openssl.config=my.cnf", "it activates no provider 'other'"),
        ("openssl.provider=small.so,openssl.config=my.cnf", "give the name that the provider has"),
        ("openssl.provider=mine,openssl.config=absent.cnf", "No such file"),
        ("openssl.config=my.cnf", "add --set openssl.provider=NAME"),
        ("openssl.provider=absent.so", "No such file"),
        ("openssl.provider=./my.cnf", "could not load it"),
    ],
)
def test_a_mistake_in_the_settings_is_named(settings, cause):
    config("mine", "small.so")
    assert cause in aesbench(f"--backend openssl --set {settings} {CTR}", 2).stderr.decode()


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        ("wrong", "wrong output at byte 255"),
        ("fails", "EVP_CipherUpdate failed"),
        ("crashes", "crashed"),
        ("lost", "--time-limit"),
    ],
)
def test_a_provider_that_misbehaves_fails_its_row(behaviour, cause):
    limit = "--time-limit 0.5" * (behaviour == "lost")
    (row,) = rows_of(f"{SMALL} {CTR} --depth 4 {limit}", 1, BEHAVIOUR=behaviour)
    assert (row["status"], row["bytes_per_second"]) == ("failed", "")
    assert cause in row["note"]


def test_enc_has_a_witness():
    words = f"enc {SMALL} --cipher aes-128-ctr --key {KEY} --iv {KEY}"
    assert len(aesbench(words, given=bytes(100)).stdout) == 100
    assert aesbench(words, 1, given=bytes(100), BEHAVIOUR="wrong").stdout == b""
