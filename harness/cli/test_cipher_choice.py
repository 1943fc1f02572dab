"""The verdict of a sweep that has several ciphers for one job."""

import csv
import re
from pathlib import Path

import pytest

QUICK = "--min-time 100us --repetitions 2"
GCM, CCM, CHACHA = "aes-128-gcm", "aes-128-ccm", "chacha20-poly1305"
WHICH = f"--backend openssl:all --workload esp-imix --messages 12 --cipher {GCM},{CCM},{CHACHA}"


def verdict(aesbench, words):
    lines = aesbench(f"{words} {QUICK}").stderr.decode().splitlines()
    return [line.removeprefix("aesbench: ") for line in lines]


def verdict_on(aesbench, words, rate_of, spread=0.001):
    """Sweeps, writes other rates into the file, and resumes it, so that no clock decides."""
    aesbench(f"{words} {QUICK} --output run.csv")
    rows = list(csv.DictReader(Path("run.csv").read_text().splitlines()))
    for row in (row for row in rows if row["status"] == "ok"):
        rate = rate_of(row)
        seconds = int(row["bytes"]) * int(row["threads"]) / rate
        width = spread(row) if callable(spread) else spread
        row.update(bytes_per_second=rate, ci_low=rate * (1 - width), ci_high=rate * (1 + width))
        row.update(kernel_bytes_per_second=rate, seconds=seconds, kernel_seconds=seconds)
        row.update(dict.fromkeys(("counters", "samples", "cpu_seconds", "cycles_per_byte"), ""))
        row.update(latency_p50_seconds="", latency_p99_seconds="", messages_per_second="")
    with open("run.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    return verdict(aesbench, f"{words} --output run.csv --resume")


@pytest.fixture
def has_aes(aesbench):
    row = aesbench(f"--backend openssl --sizes 16 {QUICK} --format csv").stdout.decode()
    if not re.search(r"features=aes\b", row):
        pytest.skip("this CPU has no AES instructions")


@pytest.mark.usefixtures("has_aes")
def test_it_ends_with_one_pick_with_aes_instructions_and_one_without(aesbench):
    rates = {
        "evp": {GCM: 3e9, CCM: 1e9, CHACHA: 1.5e9},
        "no-aes": {GCM: 3e8, CCM: 1e8, CHACHA: 1.4e9},
    }
    heading, *picks = verdict_on(aesbench, WHICH, lambda row: rates[row["kernel"]][row["cipher"]])
    assert heading.startswith("the fastest cipher for packets, encrypt, esp-imix keys=1 burst=")
    assert picks == [
        f"With AES instructions, pick {GCM} (128-bit key): openssl:evp runs it at 3 GB/s "
        f"(measured), which is 2.0 times the rate of {CHACHA} (256-bit key) and 3.0 times that of "
        f"{CCM} (128-bit key).",
        f"Without AES instructions, pick {CHACHA} (256-bit key): openssl:no-aes runs it at "
        f"1.4 GB/s (measured), which is 4.7 times the rate of {GCM} (128-bit key) and 14 times "
        f"that of {CCM} (128-bit key).",
    ]
    assert Path("run.csv").read_text().count("aes_instructions=unused") == 3


@pytest.mark.parametrize(
    ("lead", "spread", "is_tie"), [(1.04, 0.001, True), (1.06, 0.001, False), (1.2, 0.1, True)]
)
def test_the_terminal_and_the_report_call_the_same_ties(aesbench, lead, spread, is_tie):
    rates = {GCM: lead * 1e9, CHACHA: 1e9, CCM: 1e8}
    pick = verdict_on(aesbench, WHICH, lambda row: rates[row["cipher"]], spread)[-1]
    report = " ".join(aesbench("report run.csv --output run.md").stdout.decode().split())
    tie = f"pick {GCM} (128-bit key) or {CHACHA} (256-bit key): they are too close to call"
    assert (tie in pick) == (tie in report) == is_tie
    assert pick.partition(":")[0] in report


def test_the_pick_is_at_a_size_that_every_cipher_ran(aesbench):
    """With a 13-byte nonce, CCM takes less than 64 KiB."""
    words = f"--backend openssl --sizes 16,4K,64K --set message.gcm_iv=13 --cipher {GCM},{CCM}"
    words += ",aes-256-gcm"
    pointer, heading, _ = verdict_on(aesbench, words, lambda row: 1e4 * int(row["bytes"]))
    assert pointer == "`aesbench report` has the other cases"
    assert heading == "the fastest cipher for packets, encrypt, 4 KiB, gcm_iv=13:"


def said_by_both(aesbench, words, rate_of, spread=0.001):
    terminal = " ".join(verdict_on(aesbench, words, rate_of, spread))
    return terminal, " ".join(aesbench("report run.csv --output run.md").stdout.decode().split())


def test_a_wide_interval_makes_no_pick(aesbench):
    rates, spreads = {GCM: 1e9, CCM: 6.5e8, CHACHA: 5e8}, {GCM: 0.6, CCM: 0.01, CHACHA: 0.01}
    for text in said_by_both(
        aesbench, WHICH, lambda row: rates[row["cipher"]], lambda row: spreads[row["cipher"]]
    ):
        assert (
            f"noisy to choose. The fastest is {GCM} (128-bit key) or {CCM} (128-bit key)," in text
        )
        assert ", pick " not in text


def test_both_say_where_short_messages_have_another_winner(aesbench):
    def rate_of(row):
        return 1e8 if row["cipher"] == CCM else 1e5 * int(row["bytes"])

    words = f"--backend openssl --sizes 16,16K --cipher {CCM},{CHACHA}"
    for text in said_by_both(aesbench, words, rate_of):
        assert text.endswith(f"; but at 16 B, pick {CCM} (128-bit key).")


def test_our_own_code_does_not_decide_between_the_libraries_ciphers(aesbench):
    def rate_of(row):
        return 9e9 if row["backend"] == "native" else {GCM: 1e9, CHACHA: 2e9}[row["cipher"]]

    words = f"--backend openssl,native --sizes 1K --cipher {GCM},{CHACHA}"
    for text in said_by_both(aesbench, words, rate_of):
        assert f"pick {CHACHA} (256-bit key): openssl:evp runs it at 2" in text


def test_both_name_a_cipher_that_could_not_run(aesbench):
    words = f"--backend openssl --sizes 1K --set message.tag=12 --cipher {GCM},{CCM},{CHACHA}"
    for text in said_by_both(aesbench, words, lambda row: 1e9):
        assert re.search(f"(No kernel could run|were not compared:) {CHACHA}", text)


@pytest.mark.usefixtures("has_aes")
def test_chacha_enters_on_its_fastest_library_without_aes_instructions_too(aesbench):
    def rate_of(row):
        return 2e9 if row["backend"] == "nettle" else {GCM: 5e8, CHACHA: 4e8}[row["cipher"]]

    words = f"--backend openssl:no-aes,nettle --sizes 1K --cipher {GCM},{CHACHA}"
    for text in said_by_both(aesbench, words, rate_of):
        assert f"Without AES instructions, pick {CHACHA} (256-bit key): nettle:direct runs" in text


def test_ciphers_meet_only_on_as_many_threads(aesbench):
    def rate_of(row):
        return 9e9 if row["threads"] == "2" else {GCM: 1e9, CCM: 2e9}[row["cipher"]]

    words = f"--backend openssl --sizes 1K --threads 1,2 --cipher {GCM},{CCM}"
    assert re.search(f"pick {CCM} .* at 2 GB/s", verdict_on(aesbench, words, rate_of)[-1])


def test_packets_and_disks_each_get_a_pick_and_other_modes_none(aesbench):
    lines = verdict(aesbench, "--backend openssl --sizes 1K --cipher all")
    for_disks, disks, for_packets, packets = [it for it in lines[1:] if "no result" not in it]
    assert "for disks" in for_disks and "for packets" in for_packets
    assert set(re.findall(r"aes-\d+-(\w+)", disks)) == {"xts"}
    assert not re.search(r"-(xts|ecb|ctr|cbc|cfb|ofb) ", packets)


def test_a_model_picks_by_its_exact_cycles(aesbench, qpu):
    pick = verdict(aesbench, f"{qpu} --sizes 16K --cipher aes-256-gcm,{GCM}")[-1]
    assert pick.startswith(f"On qpu, pick {GCM} (128-bit key): qpu:fixsliced runs it at")
    assert "(simulated)" in pick


@pytest.mark.usefixtures("has_aes")
def test_a_library_that_is_masked_from_outside_is_in_neither_group(aesbench, monkeypatch):
    monkeypatch.setenv("OPENSSL_ia32cap", "~0x200000200000000")
    pick = verdict(aesbench, f"--backend openssl --sizes 1K --cipher {GCM},{CCM}")[-1]
    assert pick.startswith("Under a feature mask, ")


@pytest.mark.parametrize(
    "words", [f"--cipher {GCM},{CCM} --format csv", f"--cipher {GCM},aes-128-ctr,aes-128-xts"]
)
def test_without_a_terminal_only_a_table_of_rivals_gets_a_verdict(aesbench, words):
    assert verdict(aesbench, f"--backend openssl --sizes 16 {words}") == []
