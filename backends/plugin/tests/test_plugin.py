"""Plug-ins, built as a user would build them. packaging/ tests the two real ones."""

import contextlib
import csv
import hashlib
import json
import os
import pty
import random
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from test_support import (
    AS_A_CARD,
    PLUGIN,
    PROGRAM,
    QUICK,
    ROOT,
    SANITIZED,
    aesbench,
    build,
    rows_of,
)


@pytest.mark.parametrize("overrides", ["", AS_A_CARD])
def test_each_of_its_modes_conforms(overrides):
    build(overrides=overrides)
    said = aesbench(f"verify {PLUGIN}").stdout.decode()
    assert re.match(r"ok +plugin:varied .* \d{3,} passed, 0 failed", said)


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
        (".version=3", "version 3 of plugin.h, and this aesbench knows up to 2"),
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
    assert b"truncated" in aesbench(PLUGIN, 2).stderr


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
    [
        f"--key {'01' * 16} --cipher aes-128-ecb --nopad",
        f"--key {'1' * 63}2 --cipher aes-128-xts --sector-size 4K",
    ],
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
    bad_baseline = "gate --baseline-set plugin.library=crashing.so"
    bad_baseline += " --candidate-set plugin.library=old.so"
    assert b"crashed" in aesbench(f"{bad_baseline} -- {sweep}", 1).stderr
    aesbench(f"{sweep} --set plugin.library=old.so,slow.so --output run.csv")
    aesbench("report run.csv --output run.md")
    assert "plugin:varied" in Path("run.md").read_text()


def test_results_show_no_more_of_a_path_than_tells_the_files_apart(tmp_path):
    for name in ("alice/old/lib/it.so", "alice/new/lib/it.so", "alice/other.so"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        build("unavailable" if "other" in name else "", output=name)
    paths = f"{tmp_path}/alice/old/lib/it.so,alice/new/lib/it.so,{tmp_path}/alice/other.so"
    sweep = f"--backend plugin --set plugin.library={paths} --sizes 16 --min-time 100us"
    table = aesbench(f"{sweep} --output run.csv", 3).stdout.decode()
    saved = Path("run.csv").read_text()
    assert "alice" not in table + saved
    assert [row["settings"] for row in csv.DictReader(saved.splitlines())] == [
        f"plugin.library={end}" for end in ("old/lib/it.so", "new/lib/it.so", "other.so")
    ]


@pytest.mark.parametrize("stored", ["it.so", "{}/old/it.so"])
def test_resume_knows_a_file_by_any_end_of_its_path(tmp_path, stored):
    for folder, fault in (("new", "slow"), ("old", "")):
        Path(folder).mkdir()
        build(fault, output=f"{folder}/it.so")
    sweep = "--backend plugin --sizes 16 --resume --output run.csv --set plugin.library="
    (first,) = rows_of(f"{sweep}old/it.so")
    saved = Path("run.csv")
    saved.write_text(saved.read_text().replace("=it.so", f"={stored.format(tmp_path)}"))
    new, old = rows_of(f"{sweep}new/it.so,{tmp_path}/old/it.so")
    assert (new["settings"], old["samples"]) == ("plugin.library=new/it.so", first["samples"])
    assert len(saved.read_text().splitlines()) == 3


def test_the_verdict_names_no_kernel_that_failed():
    build("output")
    screen, terminal = pty.openpty()
    sweep = f"{PLUGIN} --backend openssl:no-aes --sizes 256,4K {QUICK}"
    subprocess.run([PROGRAM, *sweep.split()], stdout=subprocess.DEVNULL, stderr=terminal)
    os.close(terminal)
    said = b""
    with contextlib.suppress(OSError):  # as the terminal ends
        while piece := os.read(screen, 4096):
            said += piece
    *_, failure, verdict = re.findall("aesbench: (.*)\r", said.decode())
    assert failure.endswith("so they are not ranked: plugin:varied mine.so")
    assert "openssl" in verdict
    assert "plugin" not in verdict
