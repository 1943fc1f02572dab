import os
import select
import subprocess
from pathlib import Path

import pytest
from aesbench.commands.gate import median_ratio, pairs_needed
from conftest import line, save, workload

MODEL = {"timing": "simulated", "spread": 0, "cycles": 1000}
BUSY = {"counters": "energy_counter=package-0;contended=1"}


def knowing(pair, **more):
    return {"versions": f"method=1;{pair}", **more}


@pytest.mark.parametrize(
    ("old", "new", "verdict", "status"),
    [
        ({}, {}, "1 same", 0),
        ({}, {"rate": 0.8e9}, "0.8x (0.789 to 0.811)  slower", 4),
        ({}, {"rate": 1.3e9}, "1 faster", 0),
        ({}, {"rate": 0.9e9, "spread": 0.2}, "1 inconclusive", 4),
        ({}, {"status": "failed"}, "1 failed", 4),
        ({}, {"status": "unavailable"}, "1 vanished", 4),
        ({}, {"size": 32}, "1 vanished, 1 new", 4),
        ({}, {"rate": 1e8, "host": "cpu=two"}, "another machine", 4),
        ({}, {"rate": 1e8, "host": "cpu=one;cpus=2;OPENSSL_ia32cap=0"}, "another mask", 4),
        ({}, {"rate": 1e8, "versions": "method=2"}, "another method", 4),
        ({}, {"rate": 1e8, "counters": "throttled=1"}, "a throttled run", 4),
        (MODEL, {**MODEL, "host": "cpu=two"}, "1 same", 0),
        (MODEL, {**MODEL, "cycles": 1001}, "1000 to 1001 cycles", 4),
        (MODEL, {**MODEL, "cycles": 999}, "1 faster", 0),
        (MODEL, {**MODEL, "cycles": 999, "rate": 5e8}, "1 slower", 4),
        (MODEL, {**MODEL, "cycles": 3000, "timing": "extrapolated"}, "1 slower", 4),
        (MODEL, {**MODEL, "cycles": 1010, "timing": "extrapolated"}, "1 same", 0),
        ({}, {"kernel": "other", "host": "cpu=two"}, "another machine", 4),
        ({"status": "unsupported"}, {"status": "unsupported"}, "1 not run", 4),
        (MODEL, {**MODEL, "fixed": 1e-6}, "1 slower", 4),
        # Twice as slow needs no interval.
        ({"spread": 0}, {"spread": 0, "rate": 1e7}, "0.01x           slower", 4),
        ({}, {"spread": 0, "rate": 0.5e9}, "1 slower", 4),
        ({}, {"spread": 0, "rate": 0.51e9}, "1 inconclusive", 4),
        ({"spread": 0.9}, {"spread": 0.9, "rate": 0.5e9}, "1 slower", 4),
        # Waiting for a CPU.
        ({}, {**BUSY, "rate": 3e8, "cpu_seconds": 1.1e-7}, "a contended run", 4),
        ({}, {**BUSY, "rate": 3e8, "cpu_seconds": 2.1e-7}, "slower   judged by CPU time", 4),
        ({**BUSY, "rate": 3e8, "cpu_seconds": 1e-7}, {}, "a contended run", 4),
        ({**BUSY, "rate": 3e8, "cpu_seconds": 4e-8}, {}, "slower   judged by CPU time", 4),
        ({**BUSY, "fixed": 1e-5}, {"fixed": 1e-4, "cpu_seconds": 1e-6}, "1 slower", 4),
        ({"fixed": 1e-5}, {**BUSY, "fixed": 1e-5, "cpu_seconds": 1e-5}, "a contended run", 4),
        # A fact that only one row has matches anything.
        (knowing("nettle_mask=unset"), knowing("nettle_mask=none", rate=1e8), "another mask", 4),
        ({}, knowing("nettle_mask=none", rate=1e8), "1 slower", 4),
        (knowing("nettle_mask=unset"), {}, "1 same", 0),
        (knowing("program_sha256=aa"), knowing("program_sha256=bb", rate=1e8), "1 slower", 4),
        (knowing("usable_cpus=8"), knowing("usable_cpus=1"), "1 same", 0),
        (knowing("usable_cpus=8", threads=2), knowing("usable_cpus=2", threads=2), "1 same", 0),
        (knowing("usable_cpus=2", threads=2), knowing("usable_cpus=1", threads=2), "of CPUs", 4),
        ({"threads": 2}, knowing("usable_cpus=1", threads=2), "1 same", 0),
        # Two programs whose names differ only in the backend's.
        ({"settings": "openssl.a=openssl.b"}, {"settings": "openssl.a=b"}, "1 vanished, 1 new", 4),
    ],
)
def test_compare(aesbench, old, new, verdict, status):
    save("old.csv", [line(**old)])
    save("new.csv", [line(**new)])
    assert verdict in aesbench("compare old.csv new.csv", status)


def test_exact_comparison_refuses_an_unrecorded_gain(aesbench):
    save("old.csv", [line(**MODEL)])
    save("new.csv", [line(**{**MODEL, "cycles": 999})])
    assert "faster" in aesbench("compare old.csv new.csv --EXACT", 4)


@pytest.mark.parametrize("change", [{"name": "Esp-imix"}, {"keys": 2}, {"burst": 2}])
def test_a_workload_is_part_of_the_case(aesbench, change):
    save("old.csv", [workload()])
    save("new.csv", [workload(**change)])
    assert "1 vanished, 1 new" in aesbench("compare old.csv new.csv", 4)
    assert "esp-imix keys=1 burst=32 messages=2048" in aesbench("compare old.csv old.csv")


@pytest.mark.parametrize(
    ("old", "new", "warnings"),
    [
        ({}, {"host": "cpu=two"}, ["on one machine", "nothing was checked"]),
        ({}, BUSY, ["on an idle machine", "nothing was checked"]),
        ({}, {"spread": 0}, ["--repetitions 9", "could have gone unseen"]),
        ({}, {"spread": 0.2}, ["more --repetitions", "could have gone unseen"]),
        ({"status": "unavailable"}, {}, ["no case has figures on both", "nothing was checked"]),
    ],
)
def test_a_comparison_that_could_not_fail_says_so(aesbench, old, new, warnings):
    save("old.csv", [line(**old)])
    save("new.csv", [line(**new)])
    aesbench("compare old.csv new.csv", 4)
    for warning in (*warnings, "--no-strict"):
        assert warning in aesbench.stderr
    aesbench("compare old.csv new.csv --no-strict")


def test_a_strict_comparison_passes_in_silence(aesbench):
    save("old.csv", [line(), line(size=16, status="unsupported")])
    save("new.csv", [line(), line(size=16, status="unsupported"), line(size=32)])
    assert "1 same, 1 not run, 1 new" in aesbench("compare old.csv new.csv --strict")
    assert aesbench.stderr == ""


@pytest.mark.parametrize("words", ["compare run.csv run.csv", "compare --help"])
def test_a_full_disk_under_standard_output_is_named(aesbench, words):
    save("run.csv", [line()])
    with open("/dev/full", "w") as full:
        command = [os.environ["AESBENCH_PROGRAM"], *words.split()]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2
    assert result.stderr == "aesbench: cannot write to standard output: No space left on device\n"


@pytest.mark.parametrize("cases", [1, 5, 6, 7, 100, 5000])
def test_the_pairs_needed_are_the_fewest_that_give_an_interval(cases):
    needed = pairs_needed(cases)
    assert median_ratio([1.0] * needed, 0.01 / cases).low == 1
    assert median_ratio([1.0] * (needed - 1), 0.01 / cases).low == 0


def test_the_interval_is_the_sign_tests():
    ratio = median_ratio(list(range(1, 21)), risk=0.05)
    assert (ratio.low, ratio.value, ratio.high) == (6, 10.5, 15)
    assert median_ratio([1.0] * 10, risk=1e-4).low == 0


def scripted(name, rates, cases=({},), row=line):
    """A program that gives these rates in turn, and logs that it ran."""
    for turn in range(12):
        save(f"{name}{turn}.csv", [row(rate=rates[turn % len(rates)], **it) for it in cases])
    Path(name).write_text(f'#!/bin/sh\ncat "{name}$(grep -c {name} log).csv"\necho {name} >>log\n')
    Path(name).chmod(0o755)
    Path("log").write_text("")


@pytest.mark.parametrize(
    ("rates", "verdict", "status", "pairs"),
    [
        ([1e9, 1.02e9], "1 pass", 0, 10),
        ([0.8e9, 0.85e9], "1 regression", 4, 10),
        ([0.7e9, 1.2e9], "1 inconclusive", 4, 12),
    ],
)
def test_gate(aesbench, rates, verdict, status, pairs):
    scripted("a", [1e9])
    scripted("b", rates)
    words = "gate --baseline ./a --candidate ./b --max-pairs 12 -- --sizes 16"
    assert verdict in aesbench(words, status)
    assert Path("log").read_text().split() == list("abba") * (pairs // 2)


GATE = "gate --baseline ./a --candidate ./b --max-pairs 10"


@pytest.mark.parametrize(
    ("rate", "option", "tally", "status"),
    [
        (0.8e9, "", "7 inconclusive", 4),
        (0.8e9, "--no-strict", "7 inconclusive", 0),
        (0.5e9, "", "7 regression", 4),
    ],
)
def test_gate_with_too_few_pairs(aesbench, rate, option, tally, status):
    cases = [{"size": 16 << power} for power in range(7)]
    scripted("a", [1e9], cases)
    scripted("b", [rate], cases)
    assert tally in aesbench(f"{GATE} {option}", status)
    assert "give --max-pairs 11 or more" in aesbench.stderr


def test_gate_keeps_contended_pairs_and_tells_bursts_apart(aesbench):
    cases = [{**BUSY, "burst": 1}, {**BUSY, "burst": 32}]
    scripted("a", [1e9], cases, workload)
    scripted("b", [0.8e9], cases, workload)
    table = aesbench(GATE, 4)
    assert table.count("10 pairs") == 2
    assert "2 regression" in table


def test_gate_says_when_it_compared_nothing(aesbench):
    scripted("a", [1e9], [{"timing": "emulated"}])
    scripted("b", [1e8], [{"timing": "emulated"}])
    aesbench(GATE, 4)
    assert "nothing was checked" in aesbench.stderr


@pytest.mark.parametrize("option", ["--resume", "--RESUME", "--resume=true", "--dry-run", ""])
def test_gate_takes_only_fresh_samples(aesbench, option):
    scripted("a", [1e9])
    assert "cannot sweep with" in aesbench(f"{GATE} -- {option} --output kept.csv", 2)
    assert Path("log").read_text() == ""


def test_gate_gives_each_side_its_own_settings(aesbench):
    sweep = "-- --backend openssl --cipher aes-128-gcm --sizes 16 --min-time 200us"
    slow = "Message.gcm_aad=1M"
    assert "1 regression" in aesbench(f"gate --candidate-set {slow} {sweep}", 4)
    assert "1 pass" in aesbench(f"gate --strict --baseline-set {slow} {sweep}")
    assert "both sides are this program" in aesbench(f"gate {sweep}", 2)


def test_a_model_under_another_seed_is_not_comparable(aesbench):
    for name, seed, cycles in (("a.csv", 1, 100), ("b.csv", 2, 102)):
        save(name, [line(timing="simulated", cycles=cycles, versions=f"seed={seed}")])
    assert "another seed" in aesbench("compare a.csv b.csv --strict", 4)


def test_gate_names_a_missing_program(aesbench):
    assert "'./nothing'" in aesbench("gate --baseline ./nothing --candidate ./nothing", 2)


def test_gate_does_not_pass_what_could_not_run(aesbench):
    program = os.environ["AESBENCH_PROGRAM"]
    sweep = "--backend openssl --cipher aes-128-xts --sizes 5"
    assert aesbench(f"gate --baseline {program} --candidate {program} -- {sweep}", 3) == ""


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (workload(), workload(messages=65536), "another size of pass"),
        (line(size=400), workload("400x1", burst=1), "another size of pass"),
        (workload("a.csv@0123abcd"), workload("a.csv@4567abcd"), "other lengths"),
    ],
)
def test_rows_of_another_pass_are_not_comparable(aesbench, old, new, cause):
    save("old.csv", [old])
    save("new.csv", [new])
    assert f"not comparable  {cause}" in aesbench("compare old.csv new.csv", 4)


@pytest.mark.parametrize("setting", ["plugin.library", "qpu.program", "fpga.core"])
def test_two_files_of_a_user_get_their_ratio(aesbench, setting):
    def running(path, rate):
        return line(setting.partition(".")[0], settings=f"{setting}={path}", rate=rate)

    save("old.csv", [running("/home/ann/old.so", 1e9)])
    save("new.csv", [running("new.so", 2e9)])
    table = aesbench("compare old.csv new.csv")
    assert "2x (1.97 to 2.03)  faster   old.so, then new.so" in table
    assert "ann" not in table
    # Which of two is the new one would be a guess.
    save("new.csv", [running("new.so", 2e9), running("newer.so", 2e9)])
    assert "1 vanished, 2 new" in aesbench("compare old.csv new.csv", 4)


def test_whole_paths_of_release_2_pair_with_their_tails(aesbench):
    rates = {"a/x.so": 1e9, "b/x.so": 3e9}
    for name, folder in (("old.csv", "/home/ann/"), ("new.csv", "")):
        save(name, [line(settings=f"openssl.library={folder}{it}", rate=rates[it]) for it in rates])
    assert "2 same" in aesbench("compare old.csv new.csv")


def test_a_users_program_is_not_the_built_in_kernel(aesbench):
    save("old.csv", [line("qpu")])
    save("new.csv", [line("qpu", settings="qpu.program=mine.s")])
    assert "1 vanished, 1 new" in aesbench("compare old.csv new.csv", 4)


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_the_sweep_ends_with_its_gate(aesbench, end):
    os.mkfifo("alive")
    Path("a").write_text("#!/bin/sh\nexec sleep 60 >alive\n")
    Path("a").chmod(0o755)
    command = [os.environ["AESBENCH_PROGRAM"], "gate", "--baseline", "./a"]
    with subprocess.Popen(command) as gate, open("alive") as alive:
        getattr(gate, end)()
        assert select.select([alive], [], [], 30)[0], "the sweep still holds the pipe open"
