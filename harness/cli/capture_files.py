"""Makes packets, frames and capture files for the tests."""

import struct
from collections.abc import Callable, Iterable

TCP, UDP, ESP = 6, 17, 50
_ADDRESSES = bytes.fromhex("021222324252 021222324253")
ARP = _ADDRESSES + b"\x08\x06" + bytes(46)


def ipv4(payload: bytes, protocol: int = 253, fragment: int = 0, hops: int = 64) -> bytes:
    """Past 64 KiB its length is zero, as under Linux's BIG TCP."""
    length = 20 + len(payload) if len(payload) < 65516 else 0
    header = struct.pack(">BBHHHBBH", 0x45, 0, length, 1, fragment, hops, protocol, hops)
    return header + bytes([192, 0, 2, 1, 192, 0, 2, 2]) + payload


def ipv6(payload: bytes, protocol: int = 253) -> bytes:
    length = len(payload) if len(payload) < 65536 else 0
    address = b"\x20\x01\x0d\xb8" + bytes(11)
    header = struct.pack(">IHBB", 6 << 28, length, protocol, 64)
    return header + address + b"\1" + address + b"\2" + payload


def tcp(data_bytes: int, option_bytes: int = 0) -> bytes:
    header = struct.pack(">HHIIBBHI", 40000, 5001, 1, 1, (20 + option_bytes) * 4, 0x10, 512, 0)
    return header + b"\1" * option_bytes + bytes(data_bytes)


def udp(payload: bytes, port: int = 5001) -> bytes:
    return struct.pack(">4H", 40000, port, 8 + len(payload), 0) + payload


def esp(encrypted_bytes: int, spi: int = 0x1000) -> bytes:
    return struct.pack(">II", spi, 1) + bytes(8 + encrypted_bytes + 16)


def _by_version(packet: bytes, of_ipv4: bytes, of_ipv6: bytes) -> bytes:
    return of_ipv4 if packet[0] >> 4 == 4 else of_ipv6


def _typed(packet: bytes) -> bytes:
    return _by_version(packet, b"\x08\x00", b"\x86\xdd") + packet


def _ppp(packet: bytes) -> bytes:
    return _by_version(packet, b"\0\x21", b"\0\x57") + packet


def _pppoe(packet: bytes) -> bytes:
    return struct.pack(">HHH", 0x1100, 7, len(packet) + 2) + _ppp(packet)


def _nflog(packet: bytes) -> bytes:
    prefix = struct.pack("<HH", 7, 10) + b"in\0\0"
    family = _by_version(packet, b"\2", b"\x0a")
    payload = struct.pack("<HH", 4 + len(packet), 9) + packet + bytes(-len(packet) % 4)
    return family + bytes(3) + prefix + payload


def ethernet(packet: bytes) -> bytes:
    return (_ADDRESSES + _typed(packet)).ljust(60, b"\0")


def cooked2(packet: bytes, interface: int = 1) -> bytes:
    return _typed(packet)[:2] + struct.pack(">HIHBB8x", 0, interface, 1, 0, 6) + packet


_LABELS = b"\x88\x47" + b"\0\1\0\x40" + b"\0\2\1\x40"
_SNAP = b"\xaa\xaa\3\0\0\0"
_RADIOTAP_WITH_PADDING = b"\0\0\x09\0\2\0\0\0\x20"

# For each kind of link: its number in a capture, and how it wraps a packet.
LINKS: dict[str, tuple[int, Callable[[bytes], bytes]]] = {
    "ethernet": (1, ethernet),
    "vlan": (1, lambda ip: _ADDRESSES + b"\x88\xa8\0\1\x81\0\0\2" + _typed(ip)),
    "pppoe in a vlan": (1, lambda ip: _ADDRESSES + b"\x81\0\0\2\x88\x64" + _pppoe(ip)),
    "mpls": (1, lambda ip: _ADDRESSES + _LABELS + ip),
    "pseudowire": (1, lambda ip: _ADDRESSES + _LABELS + bytes(4) + ethernet(ip)),
    "raw": (101, lambda ip: ip),
    "cooked": (113, lambda ip: b"\0\0\0\1\0\6" + bytes(8) + _typed(ip)),
    "cooked2": (276, cooked2),
    "loopback": (0, lambda ip: _by_version(ip, b"\2", b"\x18") + bytes(3) + ip),
    "nflog": (239, _nflog),
    "ppp": (9, lambda ip: b"\xff\3" + _ppp(ip)),
    "short ppp": (9, lambda ip: _ppp(ip)[1:]),
    "pppoe alone": (51, _pppoe),
    "cisco hdlc": (104, lambda ip: b"\x0f\0" + _typed(ip)),
    "wifi": (105, lambda ip: b"\x08\1" + bytes(22) + _SNAP + _typed(ip)),
    "wifi bridge": (105, lambda ip: b"\x88\x83" + bytes(34) + _SNAP + _typed(ip)),
    "radiotap": (
        127,
        lambda ip: _RADIOTAP_WITH_PADDING + b"\x88\1" + bytes(26) + _SNAP + _typed(ip),
    ),
}


def pcap(frames: Iterable[bytes], link: int = 1, snap: int = 262144, order: str = "<") -> bytes:
    data = struct.pack(f"{order}IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap, link)
    for frame in frames:
        data += struct.pack(f"{order}IIII", 0, 0, len(frame[:snap]), len(frame)) + frame[:snap]
    return data


def block(kind: int, body: bytes, order: str = "<") -> bytes:
    body += bytes(-len(body) % 4)
    length = struct.pack(f"{order}I", len(body) + 12)
    return struct.pack(f"{order}I", kind) + length + body + length


def pcapng(interfaces: list[tuple[int, int, list[bytes]]], order: str = "<") -> bytes:
    """Each interface has a link type, a snap length and its frames."""
    data = block(0x0A0D0D0A, struct.pack(f"{order}IHHq", 0x1A2B3C4D, 1, 0, -1), order)
    for link, snap, _ in interfaces:
        data += block(1, struct.pack(f"{order}HHI", link, 0, snap), order)
    for index, (_, snap, frames) in enumerate(interfaces):
        for frame in frames:
            header = struct.pack(f"{order}5I", index, 0, 0, len(frame[:snap]), len(frame))
            data += block(6, header + frame[:snap], order)
    return data
