import csv
import gzip
import hashlib
import json
import struct
from pathlib import Path

import pytest

QUICK = "--backend openssl --min-time 100us --repetitions 2"
SAMPLES = Path(__file__).parents[1] / "workload/samples"


def digest_in_order(*lengths):
    return hashlib.sha256(struct.pack(f"<{len(lengths)}Q", *lengths)).hexdigest()[:8]


@pytest.fixture
def rows(aesbench):
    def run(words, **options):
        text = aesbench(f"{words} --format csv", **options).stdout.decode()
        return list(csv.DictReader(text.splitlines()))

    return run


@pytest.mark.parametrize(
    ("preset", "cipher", "messages", "size"),
    [
        ("esp-imix", "aes-128-gcm", 3072, 256 * (7 * 44 + 4 * 580 + 1504)),
        ("wireguard", "chacha20-poly1305", 3040, 253 * (7 * 48 + 4 * 576 + 1504) + 3 * 48 + 576),
        ("zfs", "aes-256-gcm", 32, 32 << 17),
        ("quic", "aes-128-gcm", 896, 896 * 1200),
        ("tls", "aes-128-gcm", 64, 64 * 16385),
        ("dm-crypt", "aes-256-xts", 2048, 1 << 20),
        ("dm-crypt-4k", "aes-256-xts", 256, 1 << 20),
        ("pages", "aes-256-cbc", 288, 288 * 4016),
    ],
)
def test_each_preset_runs_both_ways_and_is_listed(aesbench, rows, preset, cipher, messages, size):
    found = rows(f"{QUICK} --workload {preset.upper()} --direction both --keys 3")
    assert [row["direction"] for row in found] == ["encrypt", "decrypt"]
    for row in found:
        assert (row["status"], row["workload"], row["cipher"]) == ("ok", preset, cipher)
        assert (row["keys"], row["burst"], row["messages"]) == ("3", "32", str(messages))
        assert row["bytes"] == row["verified_bytes"] == str(size)
        assert float(row["messages_per_second"]) == pytest.approx(messages / float(row["seconds"]))
        assert float(row["latency_p50_seconds"]) > 0
        assert row["device_kind"] == "cpu"
        assert row["cycles_source"] in ("counter", "estimated")
    assert f"--workload {preset} ".encode() in aesbench("list --backend openssl").stdout


def test_every_mode_takes_a_mix_in_place_on_two_threads(rows):
    words = "--workload 17x3+580 --messages 50 --keys 7 --burst 16 --cipher all --direction both"
    found = rows(f"{QUICK} --backend native {words} --threads 2 --in-place")
    ran = {(row["cipher"], row["direction"]) for row in found if row["status"] == "ok"}
    assert len(ran) == 56
    assert {row["status"] for row in found} == {"ok", "unsupported"}
    assert {row["bytes"] for row in found} == {str(38 * 17 + 12 * 580)}


def test_a_length_of_iv_or_tag_runs_on_the_ciphers_that_take_it(rows):
    ciphers = "aes-128-gcm,aes-128-ccm,aes-128-cbc-hmac-sha256,chacha20-poly1305"

    def taken(setting):
        found = rows(f"{QUICK} --workload esp-imix --messages 32 --cipher {ciphers} {setting}")
        assert all("bytes;" in row["note"] for row in found if row["status"] != "ok")
        return [row["status"] == "ok" for row in found]

    assert taken("") == [True, True, True, True]
    assert taken("--set message.tag=12") == [True, True, True, False]
    assert taken("--set message.tag=5") == [True, False, False, False]
    assert taken("--set message.gcm_iv=16") == [True, False, True, False]


def test_the_options_multiply(aesbench):
    words = "--backend openssl --workload quic,pages --burst 1..16:x4 --keys 1,1K --dry-run"
    lines = aesbench(words).stdout.decode().splitlines()
    assert len(lines) == 12
    assert lines[-1] == "openssl:evp aes-256-cbc encrypt pages keys=1024 burst=16"


@pytest.mark.parametrize(
    ("words", "messages"),
    [("--workload esp-imix", 4096), ("--sizes 1K", 4096), ("--sizes 16 --burst 2", 65536)],
)
def test_a_sweep_over_keys_changes_only_the_keys(rows, words, messages):
    words = f"{QUICK} {words} --keys 1,4096"
    found = rows(words)
    assert [(row["keys"], int(row["messages"])) for row in found] == [
        ("1", messages),
        ("4096", messages),
    ]
    assert found[0]["bytes"] == found[1]["bytes"]
    (shard,) = rows(f"{words} --shard 1/2")
    assert (shard["keys"], shard["bytes"]) == ("1", found[0]["bytes"])


def test_more_keys_resume_with_the_larger_pass(rows):
    words = f"{QUICK} --workload esp-imix --resume --output run.csv --keys 1"
    rows(words)
    assert [row["messages"] for row in rows(f"{words},4096")] == ["4096", "4096"]
    assert len(Path("run.csv").read_text().splitlines()) == 1 + 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_keeps_its_order_in_any_encoding(rows, encoding):
    Path("a,b.csv").write_text("Größe;\r\n1.500;\r\n1.500;\r\n64;\r\n", encoding=encoding)
    whole, more = rows(f"{QUICK} --workload a,b.csv --messages 3,5")
    assert (whole["bytes"], more["bytes"]) == ("3064", "6064")
    assert whole["workload"] == f"a,b.csv@{digest_in_order(1500, 1500, 64)}"


@pytest.mark.parametrize("order", ["le", "be"])
def test_utf16_is_read_in_either_order_unless_it_is_broken(aesbench, rows, order):
    whole = "\ufeff# \U0001f511 a//b\n48\n".encode(f"utf-16-{order}")
    Path("whole.txt").write_bytes(whole)
    assert rows(f"{QUICK} --workload whole.txt")[0]["bytes"] == "48"
    for broken in (whole[:-1], whole[:8], whole[:8] + whole[10:]):
        Path("broken.txt").write_bytes(broken)
        assert b"as UTF-16" in aesbench(f"{QUICK} --workload broken.txt", status=2).stderr


@pytest.mark.parametrize(
    ("name", "heading", "size"),
    [
        ("len-proto.tsv", "list of 3 messages; shortest 74 B, longest 1514 B, mean 559.3 B", 1678),
        ("packet-list.csv", "list of 3 messages; shortest 74 B, longest 1514 B", 1678),
        ("timestamp.csv", "list of 3 messages; shortest 64 B, longest 1500 B", 2140),
        ("kib.csv", "mix of 8 messages; shortest 4 KiB, longest 64 KiB", 12 * 92 * 1024),
    ],
)
def test_the_heading_says_how_a_list_was_read(aesbench, rows, name, heading, size):
    (row,) = rows(f"{QUICK} --workload {SAMPLES / name}")
    assert int(row["bytes"]) == size
    for shape in ("", "--set message.gcm_aad=0,8"):
        table = aesbench(f"{QUICK} --workload {SAMPLES / name} {shape}").stdout.decode()
        assert table.count(f"{row['workload']}  read as a {heading}") == 1


@pytest.mark.parametrize(
    ("name", "mix", "words"),
    [
        ("sectors.csv", "4096x7+512x1", "--cipher aes-256-xts --burst 1..1024:x32"),
        ("imix-counts.csv", "44x7+580x4+1504x1", "--messages 3072"),
    ],
)
def test_a_list_with_counts_is_a_mix(rows, name, mix, words):
    listed, typed = (rows(f"{QUICK} --workload {it} {words}") for it in (SAMPLES / name, mix))
    assert [(row["messages"], row["bytes"]) for row in listed] == [
        (row["messages"], row["bytes"]) for row in typed
    ]


def test_a_mix_never_has_the_name_that_release_2_gave_its_lengths_in_order(rows):
    Path("a.csv").write_text("length,count\n64,1\n1500,1\n")
    (row,) = rows(f"{QUICK} --workload a.csv --messages 2")
    assert row["bytes"] == "1564"
    assert row["workload"] != f"a.csv@{digest_in_order(64, 1500)}"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("uniq-c.txt", "several columns need a header"),
        ("tunnel-ip-len.txt", "several columns need a header"),
        ("row-numbers.csv", "several columns need a header"),
        ("length-stats.txt", "tshark's or Wireshark's statistics"),
    ],
)
def test_a_list_that_would_take_a_guess_is_refused(aesbench, name, cause):
    assert cause in aesbench(f"--workload {SAMPLES / name}", status=2).stderr.decode()


def test_a_compressed_list_is_read_whole_or_not_at_all(aesbench, rows):
    packed = gzip.compress("\n".join(map(str, range(1, 1001))).encode())
    Path("a.gz").write_bytes(packed)
    assert rows(f"{QUICK} --workload a.gz")[0]["bytes"] == "500500"
    Path("a.gz").write_bytes(packed[:-100])
    assert b"its end is missing" in aesbench("--workload a.gz", status=2).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--workload esp-imx", "did you mean 'esp-imix'"),
        ("--workload office.pcap", "cannot read 'office.pcap'"),
        ("--workload 64x0", "a weight is zero"),
        ("--workload 8+512 --cipher aes-128-xts", "16 B to 16 MiB"),
        ("--workload 1G --burst 2^20", "not fit this machine's memory"),
        (
            "--workload quic --messages 2^24 --set message.gcm_aad=16M",
            "not fit this machine's memory",
        ),
        ("--workload quic --sizes 16", "takes the place of --sizes"),
        ("--workload quic --keys 2^21", "--keys takes counts from 1 to 1048576"),
        ("--workload quic --keys 1,024", "part of a larger number"),
        ("--workload 64x7+1,500x1", "part of a larger number"),
        ("--workload quic --burst 0", "--burst takes counts"),
        ("--workload quic --messages 2^25", "--messages takes counts from 1 to 16777216"),
        ("--workload quic --messages 4 --keys 5", "too few for 5 keys"),
        ("--sizes 64 --messages 9", "--workload 64x1"),
        ("--workload quic --set message.mtu=9000", "it is for a capture"),
        ("--workload quic --set message.mtu=1500,9000", "takes one value"),
        ("--unit packet", "unknown unit"),
        ("--cpus 0,9999", "names CPU"),
    ],
)
def test_bad_input_exits_2_with_the_cause(aesbench, words, cause):
    result = aesbench(words, status=2)
    assert cause in result.stderr.decode()
    assert result.stdout == b""


def test_a_name_that_is_not_utf8_resumes_and_another_seed_does_not(aesbench):
    name = b"gr\xf6\xdfe.txt".decode(errors="surrogateescape")
    Path(name).write_text("64\n64")
    words = f"{QUICK} --workload {name} --threads 001 --resume --output run.json"
    assert aesbench(words).stderr == aesbench(words).stderr == b""
    assert b"changed: seed" in aesbench(f"{words} --seed 2").stderr
    (row,) = json.loads(Path("run.json").read_text())["benchmarks"]
    assert row["workload"].startswith("gr\ufffd")


def test_a_workload_resumes_by_its_keys_and_burst(rows):
    words = f"{QUICK} --workload 64 --messages 8 --resume --output run.csv"
    (first,) = rows(f"{words} --keys 2 --burst 4")
    again = rows(f"{words} --keys 1,2 --burst 2,4")
    assert again[-1] == first
    assert len(Path("run.csv").read_text().splitlines()) == 1 + 4
