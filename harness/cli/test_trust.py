"""No row is lost, stale or misread, and each says how it was taken."""

import csv
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

QUICK = "--backend openssl --min-time 100us --repetitions 2"
RELEASE_1 = Path(__file__).parents[2] / "scripts/aesbench/tests"


def rows(name):
    text = Path(name).read_text()
    if name.endswith(".json"):
        return json.loads(text)["benchmarks"]
    return list(csv.DictReader(text.splitlines()))


def edit(name, **cells):
    changed = [{**row, **cells} for row in rows(name)]
    with open(name, "w", newline="") as file:
        writer = csv.DictWriter(file, changed[0])
        writer.writeheader()
        writer.writerows(changed)


@pytest.fixture
def qpu(program):
    if subprocess.run([program, "dump", "--backend", "qpu"], capture_output=True).returncode:
        pytest.skip("this build has no qpu")
    return "--backend qpu --set qpu.device=emulator"


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_file_of_release_1_resumes_whole(aesbench, kind):
    name = f"run.{kind}"
    aesbench(f"{QUICK} --sizes 16 --output here.csv")
    text = (RELEASE_1 / f"release-1.{kind}").read_text()
    Path(name).write_text(text)
    stored = next(row for row in rows(name) if (row["backend"], row["status"]) == ("openssl", "ok"))
    # As if this machine, with its present libraries, had made it.
    (here,) = rows("here.csv")
    version = next(pair for pair in here["versions"].split(";") if pair.startswith("openssl="))
    build = next(pair for pair in here["versions"].split(";") if pair.startswith("build="))
    for column in ("host", "device"):
        text = text.replace(stored[column], here[column])
    text = text.replace(stored["versions"].split(";")[-1], version).replace("build=release", build)
    Path(name).write_text(text)
    before = rows(name)

    case = f"--cipher {stored['cipher']} --direction {stored['direction']}"
    aesbench(f"{QUICK} {case} --sizes {stored['bytes']},48 --resume --output {name}")
    *after, added = rows(name)
    assert int(added["bytes"]) == 48
    assert len(after) == len(before)
    for old, new in zip(before, after, strict=True):
        columns = list(here)[: list(here).index("workload")]
        assert [new[column] for column in columns] == [old[column] for column in columns]
        assert (new["workload"], int(new["keys"]), int(new["burst"])) == ("", 1, 1)


def test_a_second_run_on_one_file_is_refused_at_once(aesbench, program):
    words = "--backend openssl --sizes 16..1M:+16 --min-time 2ms --output two.csv"
    os.symlink("two.csv", "link.csv")
    with subprocess.Popen([program, *words.split()], stdout=subprocess.DEVNULL) as first:
        while not Path("two.csv").exists():
            assert first.poll() is None
            time.sleep(0.01)
        for more in ("--output two.csv", "--resume --output ./two.csv", "--output link.csv"):
            assert b"another aesbench is writing" in aesbench(f"{QUICK} {more}", status=2).stderr
        first.kill()
    aesbench(f"{QUICK} --sizes 8 --resume --output two.csv")
    assert [rows("two.csv")[at]["bytes"] for at in (0, -1)] == ["16", "8"]
    assert sorted(os.listdir()) == ["link.csv", "two.csv"]


def test_resume_runs_a_changed_program_again(aesbench, qpu):
    source = aesbench(f"dump {qpu}").stdout.decode()
    words = f"{qpu} --set qpu.program=m.qasm --sizes 16 --resume --output r.csv"
    Path("m.qasm").write_text(source)
    aesbench(words)
    (before,) = rows("r.csv")
    assert aesbench(words).stderr == b""
    Path("m.qasm").write_text("nop\n" * 300 + source)
    assert b"program_sha256" in aesbench(words).stderr
    (after,) = rows("r.csv")
    assert int(after["cycles"]) > int(before["cycles"])


@pytest.mark.parametrize("pair", ["method", "openssl", "qpu_model"])
def test_resume_mixes_no_versions(aesbench, qpu, pair):
    words = f"{qpu if pair == 'qpu_model' else QUICK} --sizes 16 --resume --output r.csv"
    aesbench(words)
    versions = rows("r.csv")[0]["versions"]
    edit("r.csv", versions=versions.replace(f";{pair}=", f";{pair}=0."))
    assert pair.encode() in aesbench(words).stderr
    assert [row["versions"] for row in rows("r.csv")] == [versions]


@pytest.mark.parametrize(
    "damage",
    [
        {"bytes": "1024.0"},
        {"bytes": "1,024"},
        {"threads": "01"},
        {"bytes_per_second": "1.19E+02"},
        {"cycles_per_byte": "015855270956504424"},
        {"cycles_per_byte": "15855270956504424"},
        {"ci_low": "1e18"},
        {"seconds": "1,5E-07"},
        {"mine": "a column that we would lose"},
    ],
    ids=str,
)
def test_resume_refuses_what_a_spreadsheet_changed(aesbench, damage):
    words = f"{QUICK} --sizes 1024 --resume --output r.csv"
    aesbench(words)
    edit("r.csv", **damage)
    text = Path("r.csv").read_text()
    assert b"resume from an unedited file" in aesbench(words, status=2).stderr
    assert (Path("r.csv").read_text(), os.listdir()) == (text, ["r.csv"])


def test_resume_refuses_a_file_past_its_limit(aesbench):
    with open("r.csv", "w") as file:
        file.truncate((1 << 30) + 1)
    assert b"limit of 1 GiB" in aesbench(f"{QUICK} --resume --output r.csv", status=2).stderr


def test_an_empty_shard_says_so(aesbench):
    assert b"shard 3/4 is empty" in aesbench(f"{QUICK} --sizes 16 --shard 3/4").stderr


@pytest.mark.parametrize("way", ["--cpus", "taskset"])
def test_a_row_says_if_it_was_pinned_or_oversubscribed(aesbench, way):
    cpu = max(os.sched_getaffinity(0))
    words = f"{QUICK} --sizes 16K --threads 1,2 --output r.csv"
    if way == "taskset":
        aesbench(words, preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
    else:
        aesbench(f"{words} --cpus {cpu}")
    for row in rows("r.csv"):
        assert "usable_cpus=1" in row["versions"].split(";")
        assert (f"pinned to CPU {cpu} of" in row["note"]) == (os.cpu_count() > 1)
        assert ("2 threads outnumber" in row["note"]) == (row["threads"] == "2")
        assert ("oversubscribed=1" in row["counters"]) == (row["threads"] == "2")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two CPUs")
@pytest.mark.parametrize("release_2", [False, True])
@pytest.mark.parametrize("way", ["--cpus", "taskset"])
def test_resume_measures_another_cpu(aesbench, way, release_2):
    def run_on(cpu):
        words = f"{QUICK} --sizes 16 --resume --output r.csv"
        if way == "taskset":
            aesbench(words, preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
        else:
            aesbench(f"{words} --cpus {cpu}")
        (row,) = rows("r.csv")
        return row

    first, second, *_ = sorted(os.sched_getaffinity(0))
    row = run_on(first)
    if release_2:
        edit("r.csv", versions=row["versions"].replace(f";on_cpus={first}", ""))
    assert run_on(first)["samples"] == row["samples"]
    assert f"on_cpus={second}" in run_on(second)["versions"].split(";")
    assert row["samples"] in Path("r.csv.previous").read_text()


def test_a_pis_firmware_gives_cpu_rows_their_throttling_and_energy(aesbench, tmp_path):
    Path("vcgencmd").write_text(
        "#!/bin/sh\n"
        'if [ "$1" = get_throttled ]; then echo throttled=0x50005; exit; fi\n'
        "echo 'CORE_A current(7)=4.0A'; echo 'CORE_V volt(15)=0.75V'\n"
    )
    Path("vcgencmd").chmod(0o755)
    pi = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = aesbench("--backend openssl --sizes 16K --output r.csv", env=pi)
    (row,) = rows("r.csv")
    assert b"throttled" in result.stderr
    counters = dict(pair.split("=") for pair in row["counters"].split(";"))
    assert (counters["throttled"], counters["energy_counter"]) == ("5", "pi5-pmic")
    assert 0 < float(counters["idle_watts"]) <= 3
    assert float(row["joules"]) > 0


@pytest.mark.parametrize("sides", ["mixed mixed", "mixed fine", "fine mixed"])
def test_googles_script_compares_files_with_rows_that_did_not_run(aesbench, sides):
    aesbench(f"{QUICK} --cipher aes-128-xts --sizes 8,64,128 --output fine.json")
    document = json.loads(Path("fine.json").read_text())
    refused, _, last = document["benchmarks"]
    document["benchmarks"][1:] = [document["benchmarks"][1], {**refused, "name": last["name"]}]
    Path("mixed.json").write_text(json.dumps(document))
    script = ["/usr/bin/python3", "/usr/share/benchmark/compare.py", "--no-color", "benchmarks"]
    files = [f"{side}.json" for side in sides.split()]
    result = subprocess.run([*script, *files], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    compared = [line.split()[:2] for line in result.stdout.splitlines() if "openssl:" in line]
    assert compared == [["openssl:evp/aes-128-xts/encrypt/64/threads:1", "+0.0000"]]


def test_times_read_alike_however_they_are_typed(aesbench):
    for typed in ("0.001", "1ms", "1000US", "1e-3s", "0,001"):
        aesbench(f"--backend openssl --sizes 16 --dry-run --min-time {typed}")
    for typed in ("1,000", "1min", "0", "-1"):
        assert b"--min-time" in aesbench(f"--min-time={typed}", status=2).stderr
