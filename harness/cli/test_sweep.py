import csv
import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

QUICK = "--backend openssl --min-time 100us --repetitions 2"


def rows(name):
    text = Path(name).read_text()
    if name.endswith(".json"):
        return json.loads(text)["benchmarks"]
    return list(csv.DictReader(text.splitlines()))


def sizes(name):
    return [int(row["bytes"]) for row in rows(name)]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--backend opensll", "'opensll'; did you mean 'openssl'"),
        ("--backend openssl:evq", "did you mean 'evp'"),
        ("--cipher aes-128-ebc", "did you mean 'aes-128-"),
        ("--backend kernel", "unknown backend 'kernel'. The choices are"),
        ("--cipher serpent-xts", "unknown cipher 'serpent-xts'. The choices are"),
        ("--time-limit 0", "--time-limit takes a time above 0"),
        ("--sises 16", "did you mean '--sizes'"),
        ("lsit", "did you mean 'list'"),
        ("--backend openssl list", "before its options"),
        ("--sizes 0", "'0' is 0 bytes"),
        ("--sizes 1,024", "commas separate sizes"),
        ("--sizes 16 32", "unexpected '32'"),
        ("--sizes 1M..16", "write 16..1M"),
        ("--sizes 16..64:x1", "'x1' does not advance"),
        ("--sizes 2^50", "not fit this machine's memory"),
        ("--sizes 2^64", "'2^64' does not fit in 64 bits"),
        ("--sizes 1..90000:+1 --direction both", "the limit is 100000"),
        ("--threads 0", "not '0'"),
        ("--repetitions 0", "--repetitions"),
        ("--min-time nan", "--min-time"),
        ("--seed -1", "'-1'"),
        ("--shard 0/2", "not '0/2'"),
        ("--set message.xts_unt=512", "did you mean 'xts_unit'"),
        ("--set message.xts_unit=3", "from 16 to"),
        ("--resume", "needs --output"),
        ("--output run.xls", "end it in .csv"),
        ("--output no/such/folder.csv", "cannot write 'no/such/folder.csv'"),
    ],
)
def test_bad_input_exits_2_with_the_cause(aesbench, words, complaint):
    result = aesbench(words, status=2)
    assert complaint in result.stderr.decode()
    assert result.stdout == b""
    assert os.listdir() == []


def test_options_ignore_case_repeat_and_multiply(aesbench):
    words = "--Backend OpenSSL --SIZES 4K,2^12;16 --sizes 32 --cipher AES-128-CTR --direction Both"
    assert len(aesbench(f"{words} --dry-run").stdout.splitlines()) == 6


def test_no_runnable_case_exits_3(aesbench):
    aesbench(f"{QUICK} --cipher aes-128-xts --sizes 5", status=3)


def test_every_mode_runs_in_place_on_two_threads(aesbench):
    words = "--cipher all --direction both --sizes 5000 --threads 2 --in-place --output run.json"
    aesbench(
        f"{QUICK} --backend native {words}", env={**os.environ, "BENCHMARK_LIST_TESTS": "true"}
    )
    ran = [row for row in rows("run.json") if row["status"] != "unsupported"]
    assert len({(row["cipher"], row["direction"]) for row in ran}) == 56
    for row in ran:
        assert row["verified_bytes"] == 5000
        assert row["bytes_per_second"] == pytest.approx(2 * 5000 / row["real_time"] * 1e9)
        assert row["cycles"] is None


def test_the_masked_library_shares_a_sweep_and_records_its_mask(aesbench):
    aesbench(f"{QUICK} --backend openssl:no-aes --sizes 16 --output run.csv")
    assert ["OPENSSL_" in row["versions"] for row in rows("run.csv")] == [False, True]
    assert not any("OPENSSL_" in row["host"] for row in rows("run.csv"))


@pytest.mark.parametrize("name", ["run.csv", "run.json"])
def test_resume_adds_only_what_is_missing(aesbench, name):
    aesbench(f"{QUICK} --sizes 32,128 --resume --output {name}")
    earlier = rows(name)
    aesbench(f"{QUICK} --sizes 16..64 --resume --output {name}")
    assert sizes(name) == [32, 128, 16, 64]
    assert rows(name)[:2] == earlier
    assert os.listdir() == [name]


def test_resume_knows_a_name_that_begins_with_a_blank(aesbench, program):
    Path(" lengths.txt").write_text("64\n")
    words = [*f"{QUICK} --resume --output run.csv --workload".split(), " lengths.txt"]
    for _ in range(2):
        subprocess.run([program, *words], check=True, capture_output=True)
    assert Path("run.csv").read_text().count("lengths.txt") == 1


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_replaced_file_keeps_its_permissions(aesbench, mode):
    results = Path("run.csv")
    results.touch()
    results.chmod(mode)
    aesbench(f"{QUICK} --sizes 16 --output run.csv", umask=0o022)
    assert results.read_text()
    assert results.stat().st_mode & 0o777 == mode


def test_resume_leaves_a_foreign_file_alone(aesbench):
    Path("run.csv").write_text("a,b\n1,2\n")
    assert b"run.csv:1" in aesbench(f"{QUICK} --resume --output run.csv", status=2).stderr
    assert Path("run.csv").read_text() == "a,b\n1,2\n"


def test_shards_under_gnu_parallel_make_up_the_plan(aesbench, program):
    words = f"{QUICK} --sizes 16..1K --shard {{}}/3 --output part{{}}.csv ::: 1 2 3"
    subprocess.run(["parallel", "--will-cite", program, *words.split()], check=True)
    parts = [sizes(f"part{index}.csv") for index in (1, 2, 3)]
    assert sorted(sum(parts, [])) == [16 << power for power in range(7)]
    assert all(parts)


@pytest.mark.parametrize("name", ["run.csv", "run.json"])
def test_ctrl_c_leaves_valid_rows_and_the_earlier_file(aesbench, program, name):
    Path(name).write_text("earlier")
    words = f"--backend openssl --sizes 16..1M:+16 --min-time 2ms --format json --output {name}"
    process = subprocess.Popen([program, *words.split()], stdout=subprocess.PIPE)
    while not Path(f"{name}.previous").exists():
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    printed = json.loads(process.communicate()[0])["benchmarks"]
    assert process.returncode == 130
    assert len(rows(name)) == len(printed) > 0
    assert Path(f"{name}.previous").read_text() == "earlier"


@pytest.mark.parametrize(("room", "kept_as"), [(400, "run.json"), (4000, "run.json.previous")])
def test_a_full_disk_costs_no_earlier_file(aesbench, room, kept_as):
    Path("run.json").write_text("earlier")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    aesbench(f"{QUICK} --sizes 16..4K --output run.json", status=2, preexec_fn=limit)
    assert Path(kept_as).read_text() == "earlier"
    assert kept_as == "run.json" or sizes("run.json")[0] == 16
    assert set(os.listdir()) == {"run.json", kept_as}


def test_progress_shows_on_a_terminal_only(aesbench, program):
    assert aesbench(f"{QUICK} --sizes 16").stderr == b""
    screen, terminal = pty.openpty()
    subprocess.run([program, *f"{QUICK} --sizes 16,32".split()], stderr=terminal, check=True)
    assert b"] 1/2 openssl:evp" in os.read(screen, 4096)


def test_a_run_without_figures_keeps_the_earlier_file(aesbench):
    Path("run.csv").write_text("earlier")
    result = aesbench(f"{QUICK} --cipher aes-128-xts --sizes 5 --output run.csv", status=3)
    assert b"run.csv.previous" in result.stderr
    assert Path("run.csv.previous").read_text() == "earlier"


def test_resume_retries_what_was_unavailable_and_refuses_another_mask(aesbench):
    words = f"{QUICK} --sizes 16 --resume --output run.csv"
    aesbench(words)
    Path("run.csv").write_text(Path("run.csv").read_text().replace(",ok,", ",unavailable,"))
    aesbench(words)
    assert [row["status"] for row in rows("run.csv")] == ["ok"]
    masked = {**os.environ, "OPENSSL_ia32cap": "~0x200000000000000"}
    assert b"features masked" in aesbench(words, status=2, env=masked).stderr


def test_a_closed_pipe_leaves_no_litter(aesbench, program):
    unread, pipe = os.pipe()
    os.close(unread)
    result = subprocess.run([program, *f"{QUICK} --output run.csv".split()], stdout=pipe)
    assert (result.returncode, os.listdir()) == (128 + signal.SIGPIPE, [])


def test_a_closed_pipe_ends_a_listing_in_silence(program):
    unread, pipe = os.pipe()
    os.close(unread)
    result = subprocess.run([program, "list", "openssl"], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (128 + signal.SIGPIPE, b"")
