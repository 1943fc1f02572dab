"""A plug-in that works while aesbench goes on, and --depth from the option to the report."""

import csv
import re
import subprocess
from pathlib import Path

import pytest
from test_support import HERE, PLUGIN, ROOT, aesbench, build, rows_of

QUEUED = ".device=AESBENCH_GPU, .process=NULL, .submit_burst=submit_burst, .wait_burst=wait_burst"
SWEEP = f"{PLUGIN} --backend openssl --sizes 256 --cipher aes-128-gcm --burst 4 --messages 64"
BRIEF = "--min-time 100us --repetitions 2"


def test_it_conforms_with_bursts_in_flight():
    build(overrides=QUEUED)
    said = aesbench(f"verify {PLUGIN} --cipher aes-128-gcm,aes-128-cbc").stdout.decode()
    assert re.match(r"ok +plugin:varied .* \d{2,} passed, 0 failed", said)


def test_it_gets_a_row_for_each_depth_beside_one_of_the_cpu():
    build(overrides=QUEUED)
    rows = rows_of(f"{SWEEP} --depth 1,4")
    assert [(row["backend"], row["depth"], row["status"]) for row in rows] == [
        ("plugin", "1", "ok"),
        ("plugin", "4", "ok"),
        ("openssl", "1", "ok"),
    ]
    table = aesbench(f"{SWEEP} --depth 1,4 {BRIEF}").stdout.decode()
    assert re.findall(r"(\w+):\w+ +(\d) ", table) == [
        (row["backend"], row["depth"]) for row in rows
    ]


def test_a_depth_is_resumed_compared_and_reported_apart_from_the_others():
    build(overrides=QUEUED)
    aesbench(f"{SWEEP} {BRIEF} --depth 4 --output rows.csv")
    first = Path("rows.csv").read_text()
    aesbench(f"{SWEEP} {BRIEF} --depth 4,8 --output rows.csv --resume")
    added = Path("rows.csv").read_text().removeprefix(first).splitlines()
    assert [row["depth"] for row in csv.DictReader([first.splitlines()[0], *added])] == ["8"]
    assert b"depth=8" in aesbench("compare rows.csv rows.csv --no-strict").stdout
    aesbench("report rows.csv --output report.html")
    assert re.search("depth.8", Path("report.html").read_text())


def test_a_burst_past_one_call_is_waited_for_in_parts():
    build(overrides=QUEUED)
    words = "--workload 16x1 --cipher aes-128-ctr --burst 70000 --messages 140000 --depth 2"
    assert rows_of(f"{PLUGIN} {words} --max-time 1ms")[0]["status"] == "ok"


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("short queue", "`submit_burst` of the plug-in varied returned -16"),
        ("status", "`wait_burst` of the plug-in varied returned 1"),
        ("output", "wrong output"),
    ],
)
def test_a_failure_leaves_nothing_in_flight(fault, complaint):
    build(fault, QUEUED)  # it aborts if a key is cleared under a burst
    (row,) = rows_of(f"{PLUGIN} --workload 4096x1 --burst 2 --messages 16 --depth 4", status=1)
    assert row["status"] == "failed"
    assert complaint in row["note"]


def test_it_needs_both_calls():
    build(overrides=".submit_burst=submit_burst")
    assert b"or neither" in aesbench(f"list {PLUGIN}", status=2).stderr


def test_a_depth_that_nothing_takes_is_named():
    build()
    assert b"no backend" in aesbench(f"{SWEEP} {BRIEF} --depth 4").stderr
    assert b"no backend" not in aesbench(f"{SWEEP} {BRIEF} --depth 1").stderr


def test_one_built_for_version_1_still_runs():
    header = (ROOT / "harness/include/aesbench/plugin.h").read_text()
    header = re.sub(r"  // From version 2.*?\n};", "};", header, flags=re.S)
    assert "wait_burst" not in header
    Path("aesbench").mkdir()
    Path("aesbench/plugin.h").write_text(header.replace("VERSION 2", "VERSION 1"))
    command = ["cc", "-shared", "-fPIC", "-I.", HERE / "varied.c", "-lcrypto", "-o", "mine.so"]
    subprocess.run(command, check=True)
    assert rows_of(f"{PLUGIN} --workload esp-imix")[0]["status"] == "ok"
