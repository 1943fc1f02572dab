"""An offload verdict also meets the CPU's best rival cipher, and all of its cores."""

from pathlib import Path

import pytest
from conftest import line, save, workload

GCM, CHACHA = "aes-256-gcm", "chacha20-poly1305"
MODEL = {"timing": "simulated", "spread": 0}
PI_4 = "cpu=ARM (implementer 0x41 part 0xd08);cpus=4;features=neon"


def said(aesbench, rows, more=""):
    save("run.csv", rows)
    return " ".join(aesbench(f"report run.csv --output run.md {more}").split())


def card(rate, make=workload, **more):
    """A device whose launch costs next to nothing."""
    return make(**{"backend": "card", "cipher": GCM, "device_kind": "gpu", **more}, rate=rate)


@pytest.mark.parametrize(("make", "place"), [(workload, "burst 32"), (line, "1 KiB")])
def test_a_pis_cores_and_chacha_outrun_the_qpus(aesbench, make, place):
    """One core has 35.4 MB/s. libgcrypt's ChaCha takes 6.59 cycles a byte: 182 MB/s at 1.2 GHz."""
    text = said(aesbench, [card(6e7, make, backend="qpu", settings="qpu.board=pi3", **MODEL)])
    for sentence in (
        f"{CHACHA} (256-bit key) on one core outruns it in every case compared, with 182 MB/s "
        f"(as published for long messages) against its 60 MB/s at {place}.",
        "All 4 cores of that CPU outrun it in every case compared, with 142 MB/s (projected from "
        f"one core, as published for long messages) against its 60 MB/s at {place}.",
    ):
        assert sentence in text
        assert Path("run.md").read_text().count(sentence) >= 2  # the answer and the table
    assert "libgcrypt, commit 4bebafb7" in text


def test_the_qpus_outrun_the_four_cores_of_rixens_pi_2(aesbench):
    text = said(aesbench, [line("qpu", size=2**27, rate=1.6e8, **MODEL)])
    assert "it outruns even all 4 cores of that CPU, with 160 MB/s against 89.8 MB/s" in text
    assert "rival" not in text


def test_a_device_that_beats_each_meets_the_rival_on_all_cores(aesbench):
    text = said(aesbench, [card(5e8, host=PI_4)])
    assert f"it outruns even {CHACHA} (256-bit key) on one core, with 500 MB/s against 352" in text
    assert "it outruns even all 4 of the host's CPUs, with 500 MB/s against 116 MB/s" in text
    assert "on all 4 of the host's CPUs outruns it in every case compared, with 1.41 GB/s" in text


def test_a_rival_that_is_slower_than_the_baseline_is_no_test(aesbench):
    cpu = [workload(cipher=GCM, rate=1e9), workload(cipher=CHACHA, rate=5e8)]
    text = said(aesbench, [card(9e9), *cpu])
    assert f"{CHACHA} (256-bit key) on one core is no faster than the baseline" in text
    assert f"even {CHACHA}" not in text


def test_measured_rows_come_before_published_and_projected_ones(aesbench):
    cpu = [
        workload(cipher=GCM, rate=3e7, host=PI_4),
        workload(cipher=GCM, rate=2e7, host=PI_4, threads=4),
        workload(cipher=CHACHA, rate=2e8, host=PI_4, counters="throttled=1"),
    ]
    text = said(aesbench, [card(1e8, host=PI_4), *cpu])
    assert "with 200 MB/s (measured on openssl:evp; unsure: throttled) against its 100" in text
    assert "with 100 MB/s against 80 MB/s (measured on openssl:evp threads=4)" in text
    assert "libgcrypt" not in text
    assert "projected" not in text


@pytest.mark.parametrize(
    "no_rival",
    [
        {"cipher": "aes-128-ccm"},
        {"cipher": "aes-256-ctr"},
        {"cipher": "aes-256-xts"},
        {"direction": "decrypt"},
        {"host": "cpu=other;cpus=2"},
        {"keys": 2},
        {"settings": "message.tag=8"},
        {"settings": "message.key_setup=inside"},
    ],
)
def test_a_rival_does_the_same_work_on_the_same_cpu_with_no_shorter_key(aesbench, no_rival):
    other = workload(**{"cipher": CHACHA, **no_rival}, rate=9e9)
    text = said(aesbench, [card(2e9), workload(cipher=GCM), other])
    assert "on one core" not in text
    assert f"No rival cipher was compared. To add one, measure {CHACHA}" in text
    assert "it ties with all 2 of the host's CPUs, with 2 GB/s against 2 GB/s (projected" in text


def test_the_device_meets_them_where_it_does_best(aesbench):
    device = [card(rate, burst=burst) for burst, rate in ((1, 1e9), (8, 3e9), (64, 4e9))]
    cpu = [workload(cipher=GCM, burst=n, rate=rate) for n, rate in ((1, 1e9), (8, 1e9), (64, 3e9))]
    assert "At burst 8 it outruns even all 2" in said(aesbench, [*device, *cpu])


def test_a_chosen_baseline_brings_its_own_rivals(aesbench):
    board = {"host": "cpu=mine;cpus=8", "kernel": "slow"}
    rows = [
        workload(cipher=GCM, rate=1e7, **board),
        workload(cipher=GCM, rate=5e6, threads=8, **board),
        workload(cipher=CHACHA, rate=7e7, **board),
    ]
    save("board.csv", rows)
    model = card(6e7, backend="qpu", **MODEL)
    text = said(aesbench, [model], "--baseline board.csv")
    assert "with 70 MB/s (measured on openssl:slow)" in text
    assert "even all 8 of the host's CPUs, with 60 MB/s against 40 MB/s (measured" in text

    faster = workload(cipher=CHACHA, rate=9e8, host=board["host"])
    text = said(aesbench, [model, rows[0], rows[2], faster], "--baseline openssl:slow")
    assert "with 70 MB/s (measured on openssl:slow)" in text


def test_another_accelerator_has_no_cores_to_add(aesbench):
    text = said(aesbench, [card(2e9), card(1e9, backend="older")], "--baseline older")
    assert "Does offloading to card" in text
    assert "outrun" not in text
    assert "ties with" not in text


@pytest.mark.parametrize(
    ("cipher", "stand_in"),
    [
        ("aes-192-ccm", "aes-128-cbc"),
        ("aes-256-gcm-siv", "aes-256-gcm"),
        ("aes-256-cbc-hmac-sha256", "aes-256-cbc"),
    ],
)
def test_the_nearest_published_mode_stands_in_for_a_new_one(aesbench, cipher, stand_in):
    text = said(aesbench, [card(1e8, host=PI_4, cipher=cipher)])
    assert f"its rate in {stand_in} encrypt stands in" in text
    assert "(projected from one core, as published for another cipher)" in text
