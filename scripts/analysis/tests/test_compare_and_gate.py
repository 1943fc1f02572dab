import os
from pathlib import Path

import pytest
from analysis.gate import median_ratio
from conftest import line, save

MODEL = {"timing": "simulated", "spread": 0, "cycles": 1000}


@pytest.mark.parametrize(
    ("old", "new", "verdict", "status"),
    [
        ({}, {}, "1 same", 0),
        ({}, {"rate": 0.8e9}, "0.8x (0.789 to 0.811)  slower", 4),
        ({}, {"rate": 1.3e9}, "1 faster", 0),
        ({}, {"rate": 0.9e9, "spread": 0.2}, "1 inconclusive", 0),
        ({}, {"status": "failed"}, "1 failed", 4),
        ({}, {"status": "unavailable"}, "1 vanished", 4),
        ({}, {"size": 32}, "1 vanished, 1 new", 4),
        ({}, {"rate": 1e8, "host": "cpu=two"}, "another machine", 0),
        ({}, {"rate": 1e8, "host": "cpu=one;cpus=2;OPENSSL_ia32cap=0"}, "another mask", 0),
        ({}, {"rate": 1e8, "versions": "method=2"}, "another method", 0),
        ({}, {"rate": 1e8, "counters": "throttled=1"}, "a throttled run", 0),
        (MODEL, {**MODEL, "host": "cpu=two"}, "1 same", 0),
        (MODEL, {**MODEL, "cycles": 1001}, "1000 to 1001 cycles", 4),
        (MODEL, {**MODEL, "cycles": 999}, "1 faster", 0),
        (MODEL, {**MODEL, "cycles": 999, "rate": 5e8}, "1 slower", 4),
        (MODEL, {**MODEL, "cycles": 3000, "timing": "extrapolated"}, "1 slower", 4),
        (MODEL, {**MODEL, "cycles": 1010, "timing": "extrapolated"}, "1 same", 0),
        ({}, {"kernel": "other", "host": "cpu=two"}, "another machine", 0),
        ({"status": "unsupported"}, {"status": "unsupported"}, "1 not run", 0),
        (MODEL, {**MODEL, "fixed": 1e-6}, "1 slower", 4),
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


def test_the_interval_is_the_sign_tests():
    ratio = median_ratio(list(range(1, 21)), risk=0.05)
    assert (ratio.low, ratio.value, ratio.high) == (6, 10.5, 15)
    assert median_ratio([1.0] * 10, risk=1e-4).low == 0


def scripted(name, rates):
    """A program that gives these rates in turn, and logs that it ran."""
    for turn in range(12):
        save(f"{name}{turn}.csv", [line(rate=rates[turn % len(rates)])])
    Path(name).write_text(f'#!/bin/sh\ncat "{name}$(grep -c {name} log).csv"\necho {name} >>log\n')
    Path(name).chmod(0o755)
    Path("log").write_text("")


@pytest.mark.parametrize(
    ("rates", "verdict", "status", "pairs"),
    [
        ([1e9, 1.02e9], "1 pass", 0, 10),
        ([0.8e9, 0.85e9], "1 regression", 4, 10),
        ([0.7e9, 1.2e9], "1 inconclusive", 0, 12),
    ],
)
def test_gate(aesbench, rates, verdict, status, pairs):
    scripted("a", [1e9])
    scripted("b", rates)
    words = "gate --baseline ./a --candidate ./b --max-pairs 12 -- --sizes 16"
    assert verdict in aesbench(words, status)
    assert Path("log").read_text().split() == list("abba") * (pairs // 2)


def test_gate_names_a_missing_program(aesbench):
    assert "'./nothing'" in aesbench("gate --baseline ./nothing --candidate ./nothing", 2)


def test_gate_does_not_pass_what_could_not_run(aesbench):
    program = os.environ["AESBENCH_PROGRAM"]
    sweep = "--backend openssl --cipher aes-128-xts --sizes 5"
    assert aesbench(f"gate --baseline {program} --candidate {program} -- {sweep}", 3) == ""
