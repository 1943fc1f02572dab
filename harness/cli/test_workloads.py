import csv
import json
import struct
import subprocess
from pathlib import Path

import pytest

QUICK = "--backend openssl --min-time 100us --repetitions 2"


@pytest.fixture
def rows(aesbench):
    def run(words, **options):
        text = aesbench(f"{words} --format csv", **options).stdout.decode()
        return list(csv.DictReader(text.splitlines()))

    return run


def ipv4(length):
    return struct.pack(">BBH", 0x45, 0, length).ljust(length, b"\xaa")


def ipv6(length):
    return struct.pack(">IHB", 6 << 28, length - 40, 17).ljust(length, b"\xaa")


def ether_type(packet):
    return b"\x08\x00" if packet[0] >> 4 == 4 else b"\x86\xdd"


# For each kind of link: its number in a capture, and how it wraps a packet.
LINKS = {
    "ethernet": (1, lambda ip: (bytes(12) + ether_type(ip) + ip).ljust(60, b"\0")),
    "vlan": (1, lambda ip: bytes(12) + b"\x88\xa8\0\1\x81\0\0\2" + ether_type(ip) + ip),
    "raw": (101, lambda ip: ip),
    "cooked": (113, lambda ip: bytes(14) + ether_type(ip) + ip),
    "cooked2": (276, lambda ip: ether_type(ip) + bytes(18) + ip),
    "loopback": (0, lambda ip: b"\2\0\0\0" + ip),
}
PACKETS = [ipv4(40), ipv6(577), ipv4(1500), ipv4(62)]
ESP_LENGTHS = [44, 580, 1504, 64]
ARP = bytes(12) + b"\x08\x06" + bytes(46)


def pcap(frames, link=1, snap=65535, order="<"):
    data = struct.pack(f"{order}IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap, link)
    for frame in frames:
        data += struct.pack(f"{order}IIII", 0, 0, len(frame[:snap]), len(frame)) + frame[:snap]
    return data


def pcapng(frames, link=1, snap=65535):
    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)

    data = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    data += block(1, struct.pack("<HHI", link, 0, snap))
    for frame in frames:
        data += block(6, struct.pack("<5I", 0, 0, 0, len(frame[:snap]), len(frame)) + frame[:snap])
    return data


@pytest.fixture
def captures(aesbench):
    if b"for captures, install" in aesbench("list --backend openssl").stdout:
        pytest.skip("this build has no libpcap")


@pytest.mark.parametrize(
    ("preset", "cipher", "messages", "size"),
    [
        ("esp-imix", "aes-128-gcm", 3072, 256 * (7 * 44 + 4 * 580 + 1504)),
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
    found = rows(f"{QUICK} {words} --threads 2 --in-place")
    assert [row["status"] for row in found] == ["ok"] * 40
    assert {row["bytes"] for row in found} == {str(38 * 17 + 12 * 580)}


def test_the_options_multiply(aesbench):
    words = "--backend openssl --workload quic,pages --burst 1..16:x4 --keys 1,1K --dry-run"
    lines = aesbench(words).stdout.decode().splitlines()
    assert len(lines) == 12
    assert lines[-1] == "openssl:evp aes-256-cbc encrypt pages keys=1024 burst=16"


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(("write", "snap"), [(pcap, 65535), (pcap, 32), (pcapng, 96)])
def test_a_capture_gives_the_lengths_as_sent(captures, rows, link, write, snap):
    number, wrap = LINKS[link]
    Path("office").write_bytes(write(map(wrap, PACKETS), number, snap))
    Path("list").write_text("\n".join(map(str, ESP_LENGTHS)))
    capture, listed = rows(f"{QUICK} --workload office,list --burst 3")
    assert (capture["status"], capture["messages"]) == ("ok", "4")
    assert capture["bytes"] == str(sum(ESP_LENGTHS))
    assert capture["workload"] == listed["workload"].replace("list", "office")


def test_a_capture_says_what_it_left_out_or_inferred(captures, rows):
    frames = [ARP, LINKS["ethernet"][1](ipv4(1500)), ARP]
    Path("a.pcap").write_bytes(pcap(frames, snap=14, order=">"))
    (row,) = rows(f"{QUICK} --workload a.pcap")
    assert row["bytes"] == "1504"
    assert "left out 2 frame(s) that are not IP; 1 packet(s) show no IP length" in row["note"]


def test_a_capture_may_come_through_a_pipe(captures, rows):
    (row,) = rows(f"{QUICK} --workload /dev/stdin", input=pcap(PACKETS, link=101))
    assert row["bytes"] == str(sum(ESP_LENGTHS))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (pcap([]), "holds no packets"),
        (pcap([ARP]), "no IPv4 or IPv6 packet"),
        (pcap(PACKETS, link=101)[:-5], "frame 4: truncated"),
        (pcapng(PACKETS, link=101)[:-5], "frame 4: truncated"),
        (pcap([])[:10], "truncated"),
        (pcap([ARP], snap=8), "the snap length cut off"),
        (pcap([ARP], link=105), "link type is 802.11"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "unknown file format"),
        (b"\x1f\x8b\x08\0" + bytes(50), "is compressed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_capture_is_refused_with_the_cause(captures, aesbench, content, cause):
    Path("bad.pcap").write_bytes(content)
    said = aesbench("--workload bad.pcap", status=2).stderr.decode()
    assert cause in said
    assert "'bad.pcap'" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_list_keeps_its_order_in_any_encoding(rows, encoding):
    Path("a,b.csv").write_text("Größe;Anzahl\r\n1.500;2\r\n64;3\r\n", encoding=encoding)
    whole, cut = rows(f"{QUICK} --workload a,b.csv --messages 5,7")
    assert (whole["bytes"], cut["bytes"]) == ("3192", "6192")
    lengths = struct.pack("<5Q", 1500, 1500, 64, 64, 64)
    digest = subprocess.run(["sha256sum"], input=lengths, capture_output=True, check=True).stdout
    assert whole["workload"] == f"a,b.csv@{digest[:8].decode()}"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--workload esp-imx", "did you mean 'esp-imix'"),
        ("--workload office.pcap", "cannot read 'office.pcap'"),
        ("--workload 64x0", "a weight is zero"),
        ("--workload 8+512 --cipher aes-128-xts", "16 B to 16 MiB"),
        ("--workload 1G --burst 2^20", "past this machine's memory"),
        ("--workload quic --messages 2^24 --set message.gcm_aad=16M", "past this machine's memory"),
        ("--workload quic --sizes 16", "takes the place of --sizes"),
        ("--workload quic --keys 2^21", "--keys takes counts from 1 to 1048576"),
        ("--workload quic --keys 1,024", "part of a larger number"),
        ("--workload 64x7+1,500x1", "part of a larger number"),
        ("--workload quic --burst 0", "--burst takes counts"),
        ("--workload quic --messages 2^25", "--messages takes counts from 1 to 16777216"),
        ("--workload quic --messages 4 --keys 5", "too few for 5 keys"),
        ("--sizes 64 --messages 9", "--workload 64x1"),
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
    Path(name).write_text("64 2")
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
