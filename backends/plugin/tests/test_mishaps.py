"""Plug-ins that crash, quit or hang."""

import csv
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from test_support import PLUGIN, PROGRAM, QUICK, aesbench, build, rows_of

ENC = f"enc --cipher aes-128-ecb --key {'00' * 16}"


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("process", "crashed (segmentation fault)"),
        ("stack", "crashed (segmentation fault)"),
        ("abort", "crashed (aborted)"),
        ("exit", "called exit()"),
        ("quit", "quit the program, with status 0"),
        ("killed", "was ended by a signal (Killed)"),
        ("hang", "hung: it did not return within 2 s (if it is only slow, raise --time-limit)"),
    ],
)
def test_its_case_fails_by_name_and_the_finished_rows_survive(fault, words):
    build(fault)
    sweep = "--sizes 16,4K,8K --min-time 100us --time-limit 2 --format json --output run.csv"
    result = aesbench(f"{PLUGIN} --backend openssl {sweep}", 1)
    blame = f"plugin:varied aes-128-ecb encrypt 4 KiB plugin.library=mine.so {words}"
    assert f"{blame}; 'run.csv' holds the finished rows" in result.stderr.decode()
    rows = csv.DictReader(Path("run.csv").read_text().splitlines())
    expected = [(16, "ok", "plugin"), (16, "ok", "openssl"), (4096, "failed", "plugin")]
    for found in (list(rows), json.loads(result.stdout)["benchmarks"]):
        assert [(int(row["bytes"]), row["status"], row["backend"]) for row in found] == expected
        assert found[-1]["note"] == words
    assert sorted(os.listdir()) == ["mine.so", "run.csv"]


def test_resume_goes_on_past_the_case_and_the_earlier_file_stays():
    build("quit")
    Path("run.csv").write_text("earlier")
    assert b"now '" in aesbench(f"{PLUGIN} --sizes 4K --output run.csv", 1).stderr
    assert Path("run.csv.previous").read_text() == "earlier"
    found = rows_of(f"{PLUGIN} --sizes 4K --direction both --resume --output run.csv", 1)
    assert [(row["direction"], row["status"]) for row in found] == [
        ("encrypt", "failed"),
        ("decrypt", "failed"),
    ]


def test_a_stack_that_runs_out_on_another_thread_is_blamed_too():
    build("worker")
    said = aesbench(f"{PLUGIN} --sizes 4K --threads 2 {QUICK}", 1).stderr
    assert b"plugin.library=mine.so crashed (segmentation fault)" in said


@pytest.mark.parametrize("fault", ["load", "start", "clear_key"])
@pytest.mark.parametrize("command", ["--sizes 16", "verify", f"{ENC} --out made"])
def test_a_crash_at_any_other_time_is_blamed_too(fault, command):
    build(fault)
    said = aesbench(f"{command} {PLUGIN}", 1, input=b"").stderr.decode()
    assert re.search(r"(plugin:varied|plugin.library=mine.so).* crashed", said)


@pytest.mark.parametrize(
    ("fault", "command"), [("hang", "verify"), ("hang", f"{ENC} --nopad"), ("hang at load", "list")]
)
def test_every_command_has_the_time_limit(fault, command):
    build(fault)
    said = aesbench(f"{command} {PLUGIN} --time-limit 0.5", 1, input=bytes(4096)).stderr.decode()
    assert re.search(r"(plugin:varied|plugin.library=mine.so).* hung", said)


def test_a_higher_time_limit_tries_a_hung_case_again():
    build("hang")
    sweep = f"{PLUGIN} --sizes 4K --resume --output run.csv --time-limit"
    for limit, noted in ((0.2, 0.2), (0.1, 0.2), (0.3, 0.3)):
        (row,) = rows_of(f"{sweep} {limit}", 1)
        assert f"within {noted} s" in row["note"]


def test_waiting_for_input_is_no_hang():
    build()
    words = [PROGRAM, *f"{ENC} {PLUGIN} --time-limit 1".split()]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as enc:
        time.sleep(1.5)
        assert (len(enc.communicate(b"late")[0]), enc.returncode) == (16, 0)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_ends_the_worker_too(sent, status):
    build("hang")
    words = [PROGRAM, *f"{PLUGIN} --sizes 16,4K {QUICK}".split()]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as sweep:
        assert [sweep.stdout.readline()[:2] for _ in range(2)] == [b"fo", b"1,"]
        sweep.send_signal(sent)
        # The pipe closes only when both processes have ended.
        assert (sweep.communicate(timeout=20)[0], sweep.returncode) == (b"", status)
