"""Plug-ins, built as a user would build them. packaging/ tests the two real ones."""

import csv
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

PROGRAM = os.environ["AESBENCH_PROGRAM"]
HERE = Path(__file__).parent
ROOT = HERE.parents[2]
PLUGIN = "--backend plugin --set plugin.library=mine.so"
QUICK = "--min-time 100us --repetitions 2 --format csv"
AS_A_CARD = ".device=AESBENCH_GPU, .process_burst=process_burst, .last_cost=last_cost"
SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build(fault="", overrides="", output="mine.so", source=HERE / "varied.c"):
    flags = [f'-DFAULT="{fault}"', f"-DOVERRIDES={overrides}", f"-I{ROOT}/harness/include"]
    subprocess.run(["cc", "-shared", "-fPIC", *flags, source, "-lcrypto", "-o", output], check=True)


def aesbench(words, status=0, **options):
    result = subprocess.run([PROGRAM, *words.split()], capture_output=True, **options)
    assert result.returncode == status, result.stderr
    return result


def rows_of(words, status=0):
    return list(csv.DictReader(aesbench(f"{words} {QUICK}", status).stdout.decode().splitlines()))


@pytest.mark.parametrize("overrides", ["", AS_A_CARD])
def test_every_mode_conforms(overrides):
    build(overrides=overrides)
    said = aesbench(f"verify {PLUGIN}").stdout.decode()
    assert re.match(r"ok +plugin:varied .* \d{3,} passed, 0 failed.* skipped 0 undeclared", said)


def test_the_manuals_least_plugin_works():
    code = re.search(
        r"    #include <aesb.*?\n    };\n", (ROOT / "docs/plugin.md").read_text(), re.S
    )
    Path("least.c").write_text(textwrap.dedent(code[0]))
    build(source="least.c")
    assert b"0 failed" in aesbench(f"verify {PLUGIN}").stdout


def test_rows_carry_the_name_and_the_digest():
    build()
    ours, theirs = rows_of(f"{PLUGIN} --backend openssl --workload esp-imix --keys 3 --threads 2")
    digest = hashlib.sha256(Path("mine.so").read_bytes()).hexdigest()
    assert (ours["status"], ours["kernel"], ours["timing"]) == ("ok", "varied", "measured")
    assert f";plugin=7?x;library_sha256={digest}" in ours["versions"]
    assert (ours["device"], ours["device_kind"]) == (theirs["device"], "cpu")
    assert rows_of(f"{PLUGIN} --sizes 16 --set message.key_setup=inside")[0]["status"] == "ok"


def test_it_is_chosen_and_listed_by_its_name_and_modes():
    build(overrides=".modes=AESBENCH_CTR, .key_sizes=AESBENCH_192")
    listing = json.loads(aesbench(f"list {PLUGIN} --format json").stdout)
    (kernel,) = listing["backends"][0]["kernels"]
    assert (kernel["name"], kernel["ciphers"]) == ("varied", ["aes-192-ctr"])
    words = "--set plugin.library=mine.so --sizes 16 --cipher aes-192-ctr,aes-128-ctr --backend"
    assert [row["status"] for row in rows_of(f"{words} plugin:varied")] == ["ok", "unsupported"]
    assert b"did you mean 'varied'" in aesbench(f"{words} plugin:varyed", 2).stderr
    assert b"--set plugin.library=" in aesbench("--backend plugin --sizes 16", 3).stderr


def test_a_device_tells_its_own_cost_for_each_call():
    build(overrides=AS_A_CARD)
    words = f"{PLUGIN} --workload 16 --cipher aes-128-ctr --messages 70000 --burst 35000,70000"
    for row in rows_of(words):
        assert (row["device"], row["device_kind"]) == ("Test card", "gpu")
        assert int(row["cycles"]) == 70000 + 2 * 100
        assert float(row["kernel_seconds"]) == pytest.approx(70200e-12)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (".version=2", "version 2 of plugin.h, and this aesbench knows up to 1"),
        (".version=0", "set its `version`"),
        (".name=0", "`name`"),
        ('.name="a;b"', "`name`"),
        (".modes=0", "`modes`"),
        (".key_sizes=256", "`key_sizes`"),
        (".state_bytes=-1", "`state_bytes`"),
        (".set_key=0", "no `set_key`"),
        (".process=0", "no `process`"),
        (".device=3", "`device`"),
        (".last_cost=last_cost", "`device`"),
    ],
)
def test_a_wrong_description_is_refused(overrides, cause):
    build(overrides=overrides)
    said = aesbench(PLUGIN, 2).stderr.decode()
    assert "cannot use plugin.library 'mine.so'" in said
    assert cause in said


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("int other;", "it lacks aesbench_plugin"),
        ("int aesbench_plugin = 1;", "not the header's struct"),
        ("void aesbench_plugin(void) {}", "not the header's struct"),
        ("void absent(void); void call(void) { absent(); }", "undefined symbol: absent"),
    ],
)
def test_another_kind_of_library_is_refused(code, cause):
    Path("other.c").write_text(code)
    build(source="other.c")
    assert cause in aesbench(PLUGIN, 2).stderr.decode()


@pytest.mark.parametrize("place", [4, 18], ids=["word size", "machine"])
def test_another_architecture_is_named(place):
    build()
    image = bytearray(Path("mine.so").read_bytes())
    image[place] ^= 3
    Path("mine.so").write_bytes(image)
    assert b"another architecture" in aesbench(PLUGIN, 2).stderr


@pytest.mark.parametrize("kept", [100, 2000, 5000, 9000])
def test_a_file_that_is_cut_short_is_refused(kept):
    build()
    Path("mine.so").write_bytes(Path("mine.so").read_bytes()[:kept])
    assert b"cut short" in aesbench(PLUGIN, 2).stderr


def test_only_the_named_path_is_loaded(tmp_path):
    Path("elsewhere").mkdir()
    build(output="elsewhere/mine.so")
    environment = {**os.environ, "LD_LIBRARY_PATH": str(tmp_path / "elsewhere")}
    assert b"No such file" in aesbench(PLUGIN, 2, env=environment).stderr


def test_it_may_be_unavailable():
    build("unavailable")
    assert b"mine.so: plug the card in" in aesbench(f"{PLUGIN} --sizes 16", 3).stderr


@pytest.mark.skipif(SANITIZED, reason="ASan allows no such binding")
def test_its_own_functions_are_the_ones_that_run():
    build("interposed")
    assert rows_of(f"{PLUGIN} --sizes 4K")[0]["status"] == "ok"


WITH_AN_INLINE_VARIABLE = """
#include <aesbench/plugin.h>
#include <utility>
inline const char* build_name = NAME;
const void* from_the_standard_library = &std::piecewise_construct;
const struct aesbench_plugin aesbench_plugin = {
    .version = 1, .name = "twin", .modes = AESBENCH_ECB,
    .set_key = [](void*, const aesbench_key*) -> int { return AESBENCH_UNSUPPORTED; },
    .process = [](void*, const aesbench_message*) -> int { return AESBENCH_UNSUPPORTED; },
    .start = [](aesbench_about* about) { about->unavailable = build_name; }};
"""


@pytest.mark.skipif(not shutil.which("g++"), reason="only GCC makes variables unique")
@pytest.mark.parametrize("cure", ["-fvisibility=hidden", "-fno-gnu-unique"])
def test_two_builds_never_share_a_variable(cure):
    Path("twin.cpp").write_text(WITH_AN_INLINE_VARIABLE)

    def build_twin(name, flags=""):
        words = f'g++ -std=c++20 -shared -fPIC -DNAME="{name}" {flags} twin.cpp -o {name}.so'
        subprocess.run([*words.split(), f"-I{ROOT}/harness/include"], check=True)

    build_twin("old")
    build_twin("new")
    race = "--backend plugin --sizes 16 --set plugin.library=old.so,"
    said = aesbench(f"{race}new.so", 2).stderr.decode()
    assert re.search(f"'new.so': .* build_name of '.*old.so' .*{cure}", said)
    aesbench(f"{race}./old.so", 3)
    build_twin("other", "-Dbuild_name=other_name")
    aesbench(f"{race}other.so", 3)
    build_twin("new", cure)
    assert [row["note"] for row in rows_of(f"{race}new.so", 3)] == ["old.so: old", "new.so: new"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("output", "byte"),
        ("tag", "tag"),
        ("status", "`process` of the plug-in varied returned 1"),
        ("overrun", "wrote past its 16 `state_bytes`"),
    ],
)
def test_a_wrong_answer_fails_its_row_alone(fault, cause):
    build(fault)
    ours, theirs = rows_of(f"{PLUGIN} --backend openssl --cipher aes-128-gcm --sizes 4K", 1)
    assert (ours["status"], ours["bytes_per_second"], theirs["status"]) == ("failed", "", "ok")
    assert cause in ours["note"]


def test_an_impossible_cost_and_an_accepted_forgery_fail():
    build("cost", AS_A_CARD)
    assert "`last_cost`" in rows_of(f"{PLUGIN} --sizes 16", 1)[0]["note"]
    build("gullible")
    aesbench(f"verify {PLUGIN} --cipher aes-128-gcm", 1)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("process", "crashed (segmentation fault)"),
        ("stack", "crashed (segmentation fault)"),
        ("abort", "crashed (aborted)"),
        ("exit", "called exit()"),
    ],
)
def test_a_crash_is_blamed_and_the_finished_rows_survive(fault, words):
    build(fault)
    sweep = "--sizes 16,4K,8K --min-time 100us --format json --output run.csv"
    result = aesbench(f"{PLUGIN} --backend openssl {sweep}", 1)
    blame = f"plugin:varied aes-128-ecb encrypt 4 KiB plugin.library=mine.so {words}"
    assert f"{blame}; 'run.csv' holds the finished rows" in result.stderr.decode()
    rows = csv.DictReader(Path("run.csv").read_text().splitlines())
    assert [(row["bytes"], row["status"]) for row in rows] == [("16", "ok")] * 2
    assert json.loads(result.stdout)


def test_a_stack_that_runs_out_on_another_thread_is_blamed_too():
    build("worker")
    said = aesbench(f"{PLUGIN} --sizes 4K --threads 2 {QUICK}", 1).stderr
    assert b"plugin.library=mine.so crashed (segmentation fault)" in said


@pytest.mark.parametrize("fault", ["load", "start", "clear_key"])
@pytest.mark.parametrize("command", ["--sizes 16", "verify", f"enc --key {'00' * 16} --out made"])
def test_a_crash_at_any_other_time_is_blamed_too(fault, command):
    build(fault)
    said = aesbench(f"{command} {PLUGIN}", 1, input=b"").stderr.decode()
    assert re.search(r"(plugin:varied|plugin.library=mine.so).* crashed", said)


@pytest.mark.parametrize("mode", ["ecb", "cbc", "ctr", "cfb", "ofb"])
def test_enc_carries_each_mode_from_piece_to_piece(mode):
    build()
    data = random.Random(1).randbytes((4 << 20) + 21)
    key, iv = "01" * 16, "" if mode == "ecb" else "ff" * 16
    theirs = ["openssl", "enc", f"-aes-128-{mode}", "-K", key, *(["-iv", iv] if iv else [])]
    expected = subprocess.check_output(theirs, input=data)
    words = f"enc {PLUGIN} --cipher aes-128-{mode} --key {key} {iv and '--iv ' + iv}"
    assert aesbench(words, input=data).stdout == expected
    assert aesbench(f"{words} --decrypt", input=expected).stdout == data


@pytest.mark.parametrize(
    "cipher",
    [f"--key {'01' * 16} --nopad", f"--key {'1' * 63}2 --cipher aes-128-xts --sector-size 4K"],
)
def test_enc_writes_no_wrong_output(cipher):
    build("output")
    result = aesbench(f"enc {PLUGIN} {cipher} --out made", 1, input=bytes(4096))
    assert b"not that of this cipher" in result.stderr
    assert not Path("made").exists()


def test_gate_races_two_builds_and_report_reads_their_rows():
    build(output="old.so")
    build("slow", output="slow.so")
    build("process", output="crashing.so")
    gate = "gate --baseline-set plugin.library=old.so --candidate-set plugin.library={}"
    gate += " --max-pairs 10 --"
    sweep = "--backend plugin --cipher aes-128-ctr --sizes 16,4K --min-time 200us"
    assert b"slower" in aesbench(f"{gate.format('slow.so')} {sweep}", 4).stdout
    assert b"crashed" in aesbench(f"{gate.format('crashing.so')} {sweep}", 1).stderr
    aesbench(f"{sweep} --set plugin.library=old.so,slow.so --output run.csv")
    aesbench("report run.csv --output run.md")
    assert "plugin:varied" in Path("run.md").read_text()
