"""The report's choice among ciphers that do the same job."""

import json
from pathlib import Path

import pytest
from aesbench.results import ciphers
from conftest import line, save, workload

GCM, CCM, CHACHA = "aes-128-gcm", "aes-128-ccm", "chacha20-poly1305"
PC = "cpu=PC;cpus=2;features=aes avx2"
UNUSED = {"kernel": "plain", "versions": "method=1;aes_instructions=unused"}


def rows(rates, make=workload, **more):
    return [make(cipher=it, rate=rate, **{"host": PC, **more}) for it, rate in rates.items()]


def said(aesbench, rows, page="run.md"):
    save("run.csv", rows)
    return " ".join(aesbench(f"report run.csv --output {page}").split())


BOTH = [
    *rows({GCM: 3e9, CCM: 1e9, CHACHA: 1.5e9}),
    *rows({GCM: 3e8, CCM: 1e8, CHACHA: 1.5e9}, **UNUSED),
]


def test_it_ends_with_one_pick_with_aes_instructions_and_one_without(aesbench):
    text = said(aesbench, BOTH)
    assert text.endswith(
        "- With AES instructions, pick aes-128-gcm (128-bit key): openssl:evp runs it at 3 GB/s "
        "(burst 32; measured), which is 2.00x the rate of chacha20-poly1305 (256-bit key) and "
        "3.00x that of aes-128-ccm (128-bit key). "
        "- Without AES instructions, pick chacha20-poly1305 (256-bit key): openssl:plain runs it "
        "at 1.5 GB/s (burst 32; measured), which is 5.0x the rate of aes-128-gcm (128-bit key) "
        "and 15.0x that of aes-128-ccm (128-bit key)."
    )
    assert text.count("esp-imix:") == 1
    row = (
        "| aes-128-ccm encrypt | 128 | openssl:evp, measured | 1 GB/s | aes-128-gcm leads by 3.00x"
    )
    assert row in Path("run.md").read_text()


@pytest.mark.parametrize("page", ["run.md", "run.html"])
def test_the_pick_opens_the_page_and_closes_stdout(aesbench, page):
    text = said(aesbench, [workload("other", cipher="aes-128-ctr"), *BOTH], page)
    assert text.index("other: aes-128-ctr") < text.index("With AES")
    written = Path(page).read_text()
    assert written.index("Without AES") < written.index("other: aes-128-ctr")


@pytest.mark.parametrize(
    ("kind", "group"),
    [
        ({"kernel": "no-aes"}, "Without AES instructions"),
        ({"backend": "native", "kernel": "bitsliced"}, "Without AES instructions"),
        ({"host": "cpu=Pi;features=neon"}, "Without AES instructions"),
        ({"host": "cpu=old;features="}, "Without AES instructions"),
        ({"versions": "nettle_mask=empty"}, "Under a feature mask"),
        ({"versions": "nettle_mask=unset"}, "With AES instructions"),
        ({"host": f"{PC};OPENSSL_ia32cap=0", "versions": "openssl=3"}, "Under a feature mask"),
        ({"host": f"{PC};OPENSSL_ia32cap=0", "backend": "native"}, "With AES instructions"),
        ({"host": "cpu=unknown"}, "On unknown"),
        ({"backend": "cuda", "launch": 1e-5}, "On cuda"),
        ({"backend": "qpu", "timing": "simulated", "spread": 0}, "On the qpu model"),
    ],
)
def test_a_row_says_which_group_it_is_in(aesbench, kind, group):
    assert f"- {group}, pick {GCM}" in said(aesbench, rows({GCM: 2e9, CCM: 1e9}, **kind))


def test_chacha_needs_no_aes_instructions_whichever_kernel_ran_it(aesbench):
    soft = rows({GCM: 3e8}, backend="native", kernel="bitsliced")
    text = said(aesbench, [*rows({GCM: 3e9, CCM: 2e9, CHACHA: 1e9}), *soft])
    assert f"Without AES instructions, pick {CHACHA} (256-bit key): openssl:evp runs" in text
    assert text.endswith(f"3.33x the rate of {GCM} (128-bit key).")


@pytest.mark.parametrize(
    ("lead", "kind", "is_tie"),
    [
        (1.04, {"spread": 0.001}, True),
        (1.06, {"spread": 0.001}, False),
        (1.2, {"spread": 0.1}, True),
        (1.01, {"spread": 0, "timing": "simulated"}, False),
    ],
)
def test_a_measured_lead_must_outlast_drift(aesbench, lead, kind, is_tie):
    text = said(aesbench, rows({GCM: lead * 1e9, CHACHA: 1e9, CCM: 2e8}, **kind))
    tie = f"pick {GCM} (128-bit key) or {CHACHA} (256-bit key): they are too close to call"
    assert (tie in text) == is_tie
    assert ("runs it at" in text) != is_tie
    assert ("a tie for the fastest" in Path("run.md").read_text()) == is_tie


@pytest.mark.parametrize(
    "unlike",
    [
        {"cipher": "aes-128-ctr"},
        {"cipher": "aes-128-xts"},
        {"direction": "decrypt"},
        {"name": "quic"},
        {"keys": 2},
        {"burst": 8},
        {"messages": 1024},
        {"threads": 2},
        {"host": "cpu=other;features=aes"},
        {"settings": "message.tag=8"},
        {"settings": "message.gcm_aad=0"},
        {"settings": "message.key_setup=inside"},
        {"status": "failed"},
    ],
)
def test_unlike_work_is_never_ranked(aesbench, unlike):
    other = workload(**{"cipher": CCM, "host": PC, "kernel": "other", **unlike})
    assert ", pick " not in said(aesbench, [*rows({GCM: 2e9}), other])


@pytest.mark.parametrize(
    "setting", ["tag=16", "gcm_iv=12", "in_place=on", "xts_unit=512", "mtu=9000"]
)
def test_a_setting_that_changes_no_work_keeps_ciphers_together(aesbench, setting):
    other = rows({CHACHA: 1e9}, settings=f"message.{setting}")
    assert f"pick {GCM}" in said(aesbench, [*rows({GCM: 2e9}), *other])


@pytest.mark.parametrize("cipher", [CCM, "aes-256-gcm-siv", "aes-128-cbc-hmac-sha256", CHACHA])
def test_each_authenticated_cipher_is_shaped_by_its_lengths(aesbench, cipher):
    text = said(aesbench, rows({cipher: 1e9}, settings="message.gcm_aad=13;message.tag=8"))
    assert f"esp-imix: {cipher} encrypt gcm_aad=13 tag=8" in text


def test_packets_and_disks_each_get_a_pick(aesbench):
    rates = {"aes-256-gcm-siv": 2e9, "aes-128-cbc-hmac-sha256": 1e9}
    text = said(aesbench, rows({**rates, "aes-128-xts": 8e9, "aes-256-xts": 6e9}, line))
    packets, disks = text.split("Single messages: the fastest cipher for disks, encrypt")
    assert "pick aes-256-gcm-siv (256-bit key)" in packets
    assert "pick aes-128-xts (128-bit key)" in disks


def test_sizes_are_compared_where_the_most_ciphers_ran(aesbench):
    small = rows({GCM: 1e8, CCM: 2e8, CHACHA: 5e7}, line, size=16)
    middle = rows({GCM: 2e9, CCM: 1e9, CHACHA: 1.5e9}, line, size=4096)
    text = said(aesbench, [*rows({GCM: 3e9, CHACHA: 2e9}, line, size=2**24), *middle, *small])
    assert f"pick {GCM} (128-bit key): openssl:evp runs it at 2 GB/s (4 KiB; measured)" in text
    assert text.endswith(
        f"; but at 16 B, pick {CCM} (128-bit key). "
        f"At 16 MiB, where {CCM} did not run, pick {GCM} (128-bit key)."
    )


def test_a_cipher_runs_on_its_fastest_kernel_and_keys_are_told_apart(aesbench):
    many = rows({GCM: 1e9, CCM: 2e9}, keys=1024, counters="contended=1")
    text = said(aesbench, [*rows({GCM: 1e9, CCM: 2e9}), *rows({GCM: 4e9}, backend="gcrypt"), *many])
    assert f"under 1 key, pick {GCM} (128-bit key): gcrypt:evp runs it at 4 GB/s" in text
    assert f"4.0x the rate of {GCM} on openssl:evp" in text
    assert f"under 1024 keys, pick {CCM}" in text
    assert text.count("unsure: contended") == 1


def test_the_package_knows_each_cipher_of_the_program(aesbench):
    """A new mode must be given a job in ciphers.py, or be named here as having none."""
    sweep = aesbench("--backend openssl --cipher all --sizes 16 --min-time 1us --format json")
    names = {row["cipher"] for row in json.loads(sweep)["benchmarks"]}
    without_a_job = {ciphers.named(it).mode for it in names if not ciphers.named(it).use}
    assert without_a_job == {"ecb", "cbc", "ctr", "cfb", "ofb"}
