"""Captures as people take them. A row's digest covers every length, in order."""

import csv
import gzip
import hashlib
import struct
import subprocess
from pathlib import Path

import pytest
from capture_files import (
    ARP,
    ESP,
    LINKS,
    TCP,
    UDP,
    block,
    cooked2,
    esp,
    ethernet,
    ipv4,
    ipv6,
    pcap,
    pcapng,
    tcp,
    udp,
)

QUICK = "--backend openssl --min-time 100us --repetitions 2 --format csv"
SAMPLES = Path(__file__).parents[1] / "workload/samples"
PACKETS = [ipv4(bytes(20)), ipv6(bytes(537)), ipv4(bytes(1480)), ipv4(bytes(42))]
LENGTHS = [44, 580, 1504, 64]
MORE_FRAGMENTS = 0x2000


def wrapped(ip_bytes):
    return (ip_bytes + 2 + 3) // 4 * 4


@pytest.fixture
def check(aesbench):
    """Holds a capture to its lengths, and gives the row's note."""
    if b"for captures, install" in aesbench("list --backend openssl").stdout:
        pytest.skip("this build has no libpcap")

    def run(content, lengths, words=""):
        output = aesbench(f"{QUICK} --workload /dev/stdin {words}", input=content).stdout
        (row,) = csv.DictReader(output.decode().splitlines())
        assert (row["status"], int(row["messages"]), int(row["bytes"])) == (
            "ok",
            len(lengths),
            sum(lengths),
        ), row["note"]
        digest = hashlib.sha256(struct.pack(f"<{len(lengths)}Q", *lengths)).hexdigest()
        assert row["workload"] == f"stdin@{digest[:8]}"
        return row["note"]

    return run


def tshark(content, *fields):
    Path("oracle").write_bytes(content)
    command = ["tshark", "-n", "-r", "oracle", "-T", "fields", *(f"-e{it}" for it in fields)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return [line.split("\t") for line in lines]


def test_every_link_gives_the_lengths_that_tshark_finds(check):
    interfaces = [
        (link, 2000 + n, [wrap(ipv4(bytes(30 + 70 * n))), wrap(ipv6(bytes(1 + 80 * n)))])
        for n, (link, wrap) in enumerate(LINKS.values())
    ]
    samples = [(SAMPLES / "two-snaplens.pcapng").read_bytes()]
    other_order = pcapng([(1, 64, [ARP, ethernet(ipv4(bytes(777)))])], order=">")
    frame = ethernet(ipv4(bytes(333)))
    simple_packet = block(3, struct.pack(">I", len(frame)) + frame[:64], order=">")
    content = b"".join([pcapng(interfaces), *samples, other_order, simple_packet])

    found = tshark(content, "ip.len", "ipv6.plen")
    lengths = [wrapped(int(v4) if v4 else 40 + int(v6)) for v4, v6 in found if v4 or v6]
    assert len(lengths) == 2 * len(LINKS) + 3 + 2
    assert "left out 1 frame without an IP packet" in check(content, lengths)


def test_offloading_and_esp_start_from_the_lengths_that_tshark_finds(check):
    packets = [ipv4(tcp(30000, 12), TCP), ipv6(tcp(5000), TCP), ipv4(udp(esp(580), 4500), UDP)]
    content = pcap(map(ethernet, packets), snap=96)
    lengths = []
    for v6, header, data, datagram, spi in tshark(
        content, "ipv6.plen", "tcp.hdr_len", "tcp.len", "udp.length", "esp.spi"
    ):
        if spi:
            lengths.append(int(datagram) - 8 - 8 - 8 - 16)
            continue
        headers = (40 if v6 else 20) + int(header)
        segments = range(int(data), 0, headers - 1500)
        lengths += [wrapped(min(1500, headers + left)) for left in segments]
    assert len(lengths) == 21 + 4 + 1
    check(content, lengths)


@pytest.mark.parametrize("link", LINKS)
def test_every_link_is_read_from_pcap_too(check, link):
    number, wrap = LINKS[link]
    check(pcap(map(wrap, PACKETS), number, snap=64), LENGTHS)


@pytest.mark.parametrize(
    ("name", "lengths", "note"),
    [
        ("offloaded.pcap", [1504] * 10 + [44], "cut 1 offloaded packet to an MTU of 1500 B"),
        ("esp.pcap", [44, 580, 1504], "the ESP in 3 packets has 8 B of IV"),
        ("two-snaplens.pcapng", [44, 104, 204], ""),
        ("pppoe.pcap", [44, 104, 204], ""),
        ("nflog.pcap", [44, 104, 204], ""),
    ],
)
def test_each_sample_plain_and_compressed(check, name, lengths, note):
    content = (SAMPLES / name).read_bytes()
    assert note in check(content, lengths)
    assert note in check(gzip.compress(content), lengths)


VXLAN = b"\x08" + bytes(7)
JUMBO = struct.pack(">BBBBI", TCP, 0, 0xC2, 4, 8 + 20 + 72000)


@pytest.mark.parametrize(
    ("packet", "mtu", "on_the_wire"),
    [
        (ipv4(tcp(14600), TCP), 9000, [9000, 40 + 14600 - 8960]),
        (ipv4(tcp(1461), TCP), 1500, [1500, 41]),
        (ipv4(tcp(73000), TCP), 1500, [1500] * 50),
        (ipv6(JUMBO + tcp(72000), 0), 1500, [1500] * 50),
        (ipv4(udp(bytes(3000)), UDP), 1500, [1500, 1500, 28 + 56]),
        (ipv6(udp(bytes(3000)), UDP), 1500, [1500, 1500, 48 + 96]),
        (ipv4(udp(VXLAN + ethernet(ipv4(tcp(2820), TCP)), 4789), UDP), 1500, [1500] * 2),
        (ipv4(b"\x20\0\x08\0" + bytes(4) + ipv4(tcp(2864), TCP), 47), 1500, [1500] * 2),
        (ipv6(ipv4(tcp(2840), TCP), 4), 1500, [1500] * 2),
        # A full packet in a tunnel, on a network with room for it.
        (ipv4(udp(VXLAN + ethernet(ipv4(tcp(1460), TCP)), 4789), UDP), 1500, [1550]),
        (ipv4(udp(bytes(8) + ipv4(tcp(1460), TCP), 2152), UDP), 1500, [1536]),
        # Nothing offloads ICMP, so this wire did carry it.
        (ipv4(bytes(4000), 1), 1500, [4020]),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_an_offloaded_packet_gives_those_of_the_wire(check, packet, mtu, on_the_wire):
    content = pcap([ethernet(packet)], snap=128)
    check(content, list(map(wrapped, on_the_wire)), f"--set message.mtu={mtu}")


@pytest.mark.parametrize("first_byte", [b"\x00", b"\x4c", b"\x6c"])
def test_a_pseudowire_needs_no_control_word_whatever_its_addresses(check, first_byte):
    label = bytes(12) + b"\x88\x47\x00\x01\x01\x40"
    address = first_byte + b"\x5e\x0c\x12\x34\x56"
    check(pcap([label + address + ethernet(packet)[6:] for packet in PACKETS]), LENGTHS)


def test_esp_gives_what_was_encrypted_however_it_travels(check):
    alone, in_udp = esp(1504), udp(esp(3000), 4500)
    ike, keep_alive = udp(bytes(4 + 28), 4500), udp(b"\xff", 4500)
    packets = [
        ipv6(esp(44), ESP),
        ipv4(udp(esp(580), 4500), UDP),
        ipv4(alone[:1480], ESP, MORE_FRAGMENTS),
        ipv4(alone[1480:], ESP, 1480 // 8),
        ipv6(struct.pack(">BBHI", ESP, 0, 1, 9) + alone[:1448], 44),
        ipv6(struct.pack(">BBHI", ESP, 0, 1448, 9) + alone[1448:], 44),
        ipv4(in_udp[:1480], UDP, MORE_FRAGMENTS),
        ipv4(in_udp[1480:2960], UDP, MORE_FRAGMENTS + 1480 // 8),
        ipv4(in_udp[2960:], UDP, 2960 // 8),
        ipv4(ike, UDP),
        ipv4(keep_alive, UDP),
    ]
    check(pcap(packets, link=101, snap=96), [44, 580, 1504, 1504, 3000, wrapped(60), wrapped(29)])


def test_a_packet_on_two_interfaces_counts_once(check):
    sent, routed = ipv4(tcp(536), TCP), ipv4(tcp(536), TCP, hops=63)
    seen = [(sent, 1), (routed, 2), (sent, 1), (routed, 2), (PACKETS[0], 2)]
    note = check(pcap([cooked2(*it) for it in seen], link=276), [580, 580, 44])
    assert "left out 2 packets already seen on another interface" in note
    check(pcapng([(1, 96, [ethernet(sent)] * 2), (101, 999, [routed] * 2)]), [580, 580])
    check(pcap([ethernet(sent), ethernet(routed)]), [580, 580])


WHOLE = {"pcap": pcap(PACKETS, link=101), "pcapng": pcapng([(101, 9999, PACKETS)])}


@pytest.mark.parametrize("form", WHOLE)
def test_a_file_that_is_cut_short_gives_its_whole_frames(check, form):
    assert check(WHOLE[form], LENGTHS).count("cut short") == 0
    for lost in (5, 70):
        assert "cut short" in check(WHOLE[form][:-lost], LENGTHS[:3])
    assert "cut short" in check(gzip.compress(WHOLE[form], 0)[:-20], LENGTHS[:3])
    check(WHOLE[form] + bytes(4096), LENGTHS)


def test_the_note_says_what_was_left_out_or_inferred(check):
    note = check(pcap([ARP, ethernet(PACKETS[2]), ARP], snap=14, order=">"), [1504])
    assert "left out 2 frames without an IP packet" in note
    assert "for 1 packet with no IP length" in note
    encrypted = b"\x08\x41" + bytes(99)
    note = check(pcapng([(220, 99, [ARP]), (105, 99, [encrypted]), (101, 99, PACKETS)]), LENGTHS)
    assert "1 Wi-Fi frame with encrypted" in note
    assert "1 frame of a link type that aesbench does not read (number 220)" in note


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (pcap([]), "holds no packets"),
        (pcap([ARP]), "no IPv4 or IPv6 packet"),
        (pcap([])[:10], "truncated"),
        (pcap([ARP], snap=8), "too short to show a type"),
        (pcap([ARP], link=220), "does not read (number 220)"),
        (pcap([]) + struct.pack("<4I", 0, 0, 1 << 30, 1 << 30) + ARP, "frame 1: invalid"),
        (WHOLE["pcapng"][:-1] + b"\1", "block 6 is damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "unknown file format"),
        (gzip.compress(WHOLE["pcap"])[:-8] + bytes(8), "compressed data is damaged"),
        (b"\x28\xb5\x2f\xfd" + bytes(50), "is compressed, and not with gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_capture_is_refused_with_the_cause(check, aesbench, content, cause):
    Path("bad.pcap").write_bytes(content)
    said = aesbench("--workload bad.pcap", status=2).stderr.decode()
    assert cause in said
    assert "bad.pcap" in said
