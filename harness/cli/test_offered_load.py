"""--rate, --arrivals, --keys flows, disk traces and --label. queue/ tests the loop's arithmetic."""

import csv
import gzip
import json
import struct
from pathlib import Path

import pytest
from capture_files import ESP, TCP, UDP, block, esp, ethernet, ipv4, ipv6, pcapng, tcp, udp

BRIEF = "--min-time 1ms --repetitions 2"
SAMPLES = Path(__file__).parents[1] / "workload/samples"
MORE_FRAGMENTS = 0x2000


@pytest.fixture
def rows(aesbench):
    def run(words):
        output = aesbench(f"{words} {BRIEF} --format csv").stdout.decode()
        return list(csv.DictReader(output.splitlines()))

    return run


def counters(row):
    return {
        name: float(value) for name, value in (it.split("=") for it in row["counters"].split(";"))
    }


def test_every_backend_carries_a_load_on_verified_output(rows):
    work = "--workload 48x3+100x1 --messages 12 --burst 4 --keys 2 --cipher aes-128-ctr"
    plain = rows(f"--backend all {work}")
    loaded = rows(f"--backend all {work} --rate 5kpps")
    assert [(it["status"], it["timing"]) for it in loaded] == [
        (it["status"], it["timing"]) for it in plain
    ]
    assert all(it["verified_bytes"] == it["bytes"] for it in loaded if it["status"] == "ok")
    assert {it["offered_messages_per_second"] for it in loaded} == {"5000"}


@pytest.mark.parametrize(
    "words", ["--in-place", "--set message.key_setup=inside", "--threads 2", "--keys 5"]
)
def test_a_load_goes_with_the_other_options(rows, words):
    work = "--backend openssl --sizes 64 --messages 64 --cipher aes-128-gcm --direction both"
    assert [it["status"] for it in rows(f"{work} --rate 64Mbit/s {words}")] == ["ok", "ok"]


def test_a_model_gives_the_same_row_each_time_and_alone_its_own_latency(rows, qpu):
    work = f"{qpu} --workload 64x1 --messages 20 --burst 4 --cipher aes-128-ctr"
    first, second = (rows(f"{work} --rate 3kpps")[0] | {"date": ""} for _ in range(2))
    assert first == second
    (alone,) = rows(f"{qpu} --workload 64x1 --messages 20 --burst 1")
    (idle,) = rows(f"{qpu} --workload 64x1 --messages 20 --burst 1 --rate 1pps --arrivals even")
    mean = counters(idle)["latency_mean_seconds"]
    assert mean == pytest.approx(float(alone["seconds"]) / 20, rel=1e-6)
    assert idle["settings"].endswith(";arrivals=even")


def test_the_table_says_what_could_not_keep_up(aesbench, qpu):
    table = aesbench(f"{qpu} --workload 64x1 --messages 40 --burst 1 --rate 10pps,1Gbit/s").stdout
    assert table.count(b"saturated") == 1
    assert b"rate=1Gbit/s" in table


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--rate 10G", "it has no unit"),
        ("--rate 10gb/s", "bits or bytes"),
        ("--arrivals even", "needs --rate"),
        ("--rate 1Mpps --arrivals poison", "poisson"),
        ("--arrivals recorded", "esp-imix has none"),
        ("--rate 5kIOPS", "requests of a disk trace"),
        ("--keys flows", "needs a capture"),
        (f"--label {'x' * 201}", "up to 200 bytes"),
    ],
)
def test_a_bad_option_is_named(aesbench, words, cause):
    assert cause in aesbench(f"--backend native --workload esp-imix {words}", 2).stderr.decode()


def timed_pcapng(ticks, options=b""):
    data = pcapng([]) + block(1, struct.pack("<HHI", 1, 0, 0) + options)
    frame = ethernet(ipv4(bytes(42)))
    for tick in ticks:
        header = struct.pack("<5I", 0, tick >> 32, tick % 2**32, len(frame), len(frame))
        data += block(6, header + frame)
    return data


def timed_pcap(microseconds):
    data = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)
    frame = ethernet(ipv4(bytes(42)))
    for time in microseconds:
        data += struct.pack("<4I", time // 10**6, time % 10**6, len(frame), len(frame)) + frame
    return data


# Three packets at once and then two alone: four gaps in 40 ms.
MICROSECONDS = [1_700_000_000_990_000 + it for it in (0, 0, 0, 20_000, 40_000)]
IN_NANOSECONDS = struct.pack("<HHB3x", 9, 1, 9)


@pytest.mark.parametrize(
    "capture",
    [
        timed_pcap(MICROSECONDS),
        timed_pcapng(MICROSECONDS),
        timed_pcapng(reversed(MICROSECONDS)),
        timed_pcapng([1000 * it for it in MICROSECONDS], IN_NANOSECONDS),
    ],
    ids=["pcap", "pcapng", "out of order", "nanoseconds"],
)
def test_a_capture_arrives_at_its_own_times_or_scaled(aesbench, rows, qpu, capture):
    if b"for captures, install" in aesbench("list --backend openssl").stdout:
        pytest.skip("this build has no libpcap")
    Path("times.cap").write_bytes(capture)
    work = f"{qpu} --workload times.cap --cipher aes-128-ctr --arrivals recorded"
    for words, rate in [("", 100), ("--rate 10pps", 10)]:
        (row,) = rows(f"{work} {words}")
        assert float(row["offered_messages_per_second"]) == pytest.approx(rate)
        assert float(row["seconds"]) == pytest.approx(5 / rate, rel=0.05)
        assert counters(row)["mean_burst"] == pytest.approx(5 / 3)


def flows_of(rows, packets, words=""):
    Path("flows.pcapng").write_bytes(pcapng([(1, 65535, [ethernet(it) for it in packets])]))
    (row,) = rows(f"--backend openssl --workload flows.pcapng --keys flows {words}")
    assert (row["status"], row["settings"]) == ("ok", "keyed_by=flows")
    return int(row["keys"])


def test_each_flow_gets_a_key(rows):
    by_spi = [ipv4(esp(40, spi=7), ESP), ipv6(esp(80, spi=7), ESP), ipv4(esp(40, spi=8), ESP)]
    assert flows_of(rows, by_spi) == 2
    assert flows_of(rows, [*by_spi, ipv4(udp(esp(40, spi=8), 4500), UDP)]) == 2
    by_ports = [ipv4(udp(b"a", 1), UDP), ipv4(udp(b"bb", 1), UDP), ipv4(udp(b"a", 2), UDP)]
    assert flows_of(rows, [*by_ports, ipv6(udp(b"a", 1), UDP), ipv4(tcp(4000), TCP)]) == 4
    assert flows_of(rows, by_ports, "--messages 2") == 1
    fragments = [ipv4(udp(bytes(8), 1), UDP, MORE_FRAGMENTS), ipv4(b"anything", UDP, 2)]
    assert flows_of(rows, by_ports + fragments) == 2


def test_a_busy_flow_keeps_its_key(rows, aesbench):
    if b"simulated" not in aesbench("list --backend fpga").stdout:
        pytest.skip("it needs a model that pays for each change of key")
    packets = [ipv4(esp(64, spi=1 + at // 20), ESP) for at in range(40)]
    Path("two.pcapng").write_bytes(pcapng([(1, 65535, [ethernet(it) for it in packets])]))
    by_flow, dealt = rows(
        "--backend fpga:lite --workload two.pcapng --keys flows,2 --cipher aes-128-ecb"
    )
    assert by_flow["keys"] == dealt["keys"] == "2"
    assert float(by_flow["seconds"]) < float(dealt["seconds"])


IOLOG = (SAMPLES / "disk.iolog").read_text()
BLKPARSE = (SAMPLES / "blkparse.txt").read_text()
VERSION_2 = """fio version 2 iolog
/my disk add
/my disk read 0 4096
/my disk wait 1000 0
/my disk write 8192 16384
/my disk wait 2000 0
/my disk write 65536 512
"""


@pytest.mark.parametrize(
    "content",
    [
        IOLOG.encode(),
        VERSION_2.encode(),
        BLKPARSE.encode(),
        gzip.compress(BLKPARSE.encode()),
        BLKPARSE.replace("\n", "\r\n").encode("utf-16"),
        ("Monday's run\n\n" + IOLOG.upper().replace(" ", "\t")).encode(),
    ],
    ids=["iolog", "version 2", "blkparse", "gzip", "utf-16", "title and tabs"],
)
def test_every_form_of_one_trace_gives_the_same_workload(rows, content):
    Path("trace").write_bytes(content)
    (row,) = rows("--backend openssl --workload ./trace --arrivals recorded")
    assert [row[it] for it in ("status", "cipher", "bytes", "messages", "burst")] == [
        "ok",
        "aes-256-xts",
        "20992",
        "41",
        "32",
    ]
    assert row["workload"] == "trace@6776ecfe"
    # Its three requests come 1.5 ms apart on average.
    assert float(row["offered_messages_per_second"]) == pytest.approx(41 / 4.5e-3)
    assert counters(row)["mean_burst"] == pytest.approx(41 / 3)


def test_each_request_is_one_burst(rows, qpu):
    (trace,) = rows(f"{qpu} --workload {SAMPLES}/disk.iolog")
    alone = [
        rows(f"{qpu} --workload dm-crypt --burst {it} --messages {it}")[0] for it in (8, 32, 1)
    ]
    assert float(trace["seconds"]) == pytest.approx(sum(float(it["seconds"]) for it in alone), 0.01)


def test_a_long_trace_is_extrapolated_within_two_percent(rows, qpu):
    lines = [f"{at} f write 0 {512 * (1 + at * 37 % 64)}" for at in range(150)]
    Path("long.iolog").write_text("\n".join(["fio version 3 iolog", *lines]))
    (scaled,), (exact,) = (rows(f"{qpu} --workload long.iolog {it}") for it in ("", "--exact"))
    assert (scaled["timing"], exact["timing"]) == ("extrapolated", "simulated")
    assert float(scaled["seconds"]) == pytest.approx(float(exact["seconds"]), rel=0.02)


def test_a_trace_takes_another_sector_size_and_a_limit_on_its_bursts(rows):
    work = f"--backend openssl --workload {SAMPLES}/disk.iolog"
    (large,) = rows(f"{work} --set message.xts_unit=4096")
    assert (large["messages"], large["burst"]) == ("6", "4")
    assert "rounded 1 request up" in large["note"]
    (limited,) = rows(f"{work} --burst 16 --rate 50kpps --arrivals even")
    assert counters(limited)["mean_burst"] == pytest.approx(41 / 4)
    (by_requests,) = rows(f"{work} --rate 3kIOPS")
    assert float(by_requests["offered_messages_per_second"]) == pytest.approx(41_000)
    assert "first 2 of 3 requests" in rows(f"{work} --messages 40")[0]["note"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (IOLOG.replace("16384", "16k"), "trace:5: the length '16k'"),
        (IOLOG.replace("write", "wrote"), "no action 'wrote'"),
        (IOLOG.replace("version 3", "version 4"), "trace:1: expected the heading"),
        (IOLOG.replace("16384", "9" * 15), "past the limit"),
        ("fio version 3 iolog\n1 f add\n", "no read and no write"),
        (BLKPARSE.replace("0.004000000", "soon"), "trace:13: this is not an event"),
        ("\x07tae" + "\0" * 44, "run blkparse on it"),
    ],
)
def test_a_damaged_trace_is_refused_with_its_line(aesbench, content, cause):
    Path("trace").write_text(content)
    assert cause in aesbench("--backend openssl --workload ./trace", 2).stderr.decode()


def test_a_new_label_adds_to_a_file_and_the_same_one_resumes_it(aesbench):
    for label in ("v1", "=v2", "=v2", ""):
        given = f"--label {label}" if label else ""
        aesbench(f"--backend native --sizes 16 {BRIEF} --output log.json --resume {given}")
    stored = json.loads(Path("log.json").read_text())["benchmarks"]
    assert [it["label"] for it in stored] == ["v1", "=v2"]
