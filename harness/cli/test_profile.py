"""`aesbench profile`, on this machine. profile/profile_test.cpp has the machines that it is not."""

import csv
import getpass
import os
import socket
from pathlib import Path

ONE = "profile --backend openssl"


def test_no_arguments_give_one_screen_without_python(aesbench):
    text = aesbench("", env=os.environ | {"AESBENCH_PYTHON": "/nowhere"}).stdout.decode()
    lines = text.splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 80
    labels = [line.split()[0] for line in lines if line.startswith(" ")]
    assert {"openssl", "native*"} <= set(labels)
    assert not {"vortex", "fpga"} & set(labels)
    assert "For packets, " in text
    assert "in native" not in " ".join(text.split())


def test_the_screen_shows_the_rows_that_are_saved(aesbench):
    text = aesbench(f"{ONE} --format markdown --output run.csv").stdout.decode()
    rows = list(csv.DictReader(Path("run.csv").read_text().splitlines()))
    assert {(it["status"], it["timing"]) for it in rows} == {("ok", "measured")}
    assert {it["threads"] for it in rows} == {"1", str(len(os.sched_getaffinity(0)))}
    on_one_core = [float(it["bytes_per_second"]) / 1e6 for it in rows[:12]]
    (line,) = [it for it in text.splitlines() if it.startswith("| openssl ")]
    cells = [it.strip() for it in line.split("|")[2:-1]]
    assert cells.pop(3) == "-"  # Adiantum
    for shown, rate in zip("/".join(cells).split("/"), on_one_core, strict=True):
        assert abs(float(shown.replace("k", "e3")) / rate - 1) <= 0.05
    for private in (socket.gethostname(), getpass.getuser(), str(Path.cwd())):
        assert private not in text.split()

    Path("copy.csv").write_bytes(Path("run.csv").read_bytes())
    assert b"2 machines" in aesbench("report run.csv copy.csv --output both.html").stdout


def test_a_saved_screen_is_the_one_that_was_printed(aesbench):
    printed = aesbench("profile --backend native --output run.txt").stdout
    assert Path("run.txt").read_bytes() == printed
    assert b"cut short" not in printed


def test_a_model_is_refused(aesbench, qpu):
    result = aesbench(f"profile {qpu}", status=3)
    assert result.stdout == b""
    assert b"qpu is simulated here, and this command times only real hardware" in result.stderr


def test_bad_input_is_refused_before_any_work(aesbench):
    assert b"default kernel" in aesbench("profile --backend native:all", status=2).stderr
    assert b"are fixed" in aesbench("profile --set message.tag=12", status=2).stderr
    assert b"unknown backend" in aesbench("profile --backend opensl", status=2).stderr
    assert b"cannot tell the format" in aesbench(f"{ONE} --output run.xls", status=2).stderr
