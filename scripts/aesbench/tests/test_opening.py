"""What a report opens with, in which unit, and what it says of threads and sectors."""

import re
from pathlib import Path

import pytest
from conftest import charts_in, line, save, workload

XTS = {"cipher": "aes-256-xts"}


def page_of(command, rows, more=""):
    save("run.csv", rows)
    command(f"report run.csv --output run.md {more}")
    return Path("run.md").read_text()


def bursts(backend, *rates):
    return [
        workload(burst=n, backend=backend, rate=it) for n, it in zip((1, 8, 64), rates, strict=True)
    ]


def test_it_opens_with_a_library_that_can_be_deployed_and_its_shortest_good_burst(command):
    rows = [*bursts("native", *[9e9] * 3), *bursts("a", 1e9, 4e9, 4.1e9), *bursts("b", *[2e9] * 3)]
    assert page_of(command, rows).splitlines()[2:9] == [
        "**For esp-imix in aes-128-ecb encryption, use a:evp in bursts of 8.**",
        "",
        "- 4 GB/s on one core at burst 8 (measured).",
        "- 2.00x the rate of b:evp.",
        "- 1.6 µs for a burst, at p99.",
        "",
        "native:evp reaches 9 GB/s, but aesbench's own code cannot be deployed.",
    ]
    command("report run.csv --output run.html")
    (lead,), below = charts_in("run.html")
    assert lead["title"].startswith("Rate against burst")
    assert [chart["section"] for chart in below] == ["Median latency against rate"]


def test_it_says_when_where_and_how(command):
    facts = {
        "date": "2025-03-01T02:00:00Z",
        "versions": "method=1;openssl=3.0.19;seed=7",
        "settings": "message.in_place=on",
        "samples": "1;1;1",
    }
    page = page_of(command, [workload(keys=5000, burst=n, **facts) for n in (1, 8)])
    for words in (
        "When: 2025-03-01 02:00 UTC",
        "Machine: one, 2 CPUs",
        "Software: openssl 3.0.19\n",
    ):
        assert words in page
    options = re.search("Options: (.*)", page)[1].split("; ")
    assert {"keys 5000", "burst 1, 8", "repetitions 3", "seed 7", "message.in\\_place on"} < {
        *options
    }


@pytest.mark.parametrize(("unit", "rate"), [("bits", "8 Gb/s"), ("messages", "2.5 Mmsg/s")])
def test_every_rate_is_in_the_unit_that_was_asked_for(command, unit, rate):
    rows = [
        workload(cipher=cipher, burst=n, threads=threads, **kind)
        for cipher in ("aes-128-gcm", "chacha20-poly1305")
        for n in (1, 8)
        for threads, kind in ((1, {}), (2, {}), (1, {"backend": "cuda", "launch": 1e-5}))
    ]
    page = page_of(command, [*rows, line(size=400), line(size=800)], f"--unit {unit}")
    assert rate in page and "B/s" not in page
    command(f"report run.csv --output run.html --unit {unit}")
    assert "B/s" not in str(charts_in("run.html"))
    assert rate.split()[1] in command(f"table run.csv --unit {unit} --where size=400")


def test_a_tables_times_have_a_unit_that_suits_them(command):
    save("run.csv", [line(size=size) for size in (16, 16_000_000)])
    assert command("table run.csv --value seconds").endswith("16.0 ns 16000000 B 16.0 ms")
    assert "8000000000.0" in command("table run.csv --unit bits --format csv")
    assert "--unit is for a rate" in command("table run.csv --value seconds --unit bits", 2)


def test_threads_are_scaling_and_no_rivals(command):
    shares = ((1, 1), (2, 0.9), (4, 0.4))
    rows = [workload(threads=n, rate=it * 1e9, versions="usable_cpus=2") for n, it in shares]
    page = page_of(command, rows)
    assert "the rate of openssl:evp" not in page
    assert "- 1.8 GB/s on 2 cores at burst 32 (measured).\n- 900 MB/s for each core.\n- 90%" in page
    assert "to 1.6 GB/s on 2 cores (4 threads) (measured). That is 800 MB/s for each core" in page


@pytest.mark.parametrize(
    ("rate", "sentence"),
    [
        (
            2e9,
            "use sectors of 4 KiB: openssl:evp encrypts at 2 GB/s (2.00x the rate with 512 B) "
            "and decrypts",
        ),
        (0.5e9, "use sectors of 512 B"),
        (1.04e9, "sectors of 4 KiB have no clear lead over 512 B"),
    ],
)
def test_one_sentence_chooses_the_sector(command, rate, sentence):
    rows = [
        workload(name, length=length, rate=its, direction=direction, **XTS)
        for direction in ("encrypt", "decrypt")
        for name, length, its in (("dm-crypt", 512, 1e9), ("dm-crypt-4k", 4096, rate))
    ]
    assert f"- For aes-256-xts, {sentence}" in page_of(command, rows)


def test_a_plain_size_has_the_sectors_of_its_setting(command):
    short = line(size=8192, settings="message.xts_unit=512", **XTS)
    assert "use sectors of 4 KiB" in page_of(command, [short, line(size=8192, rate=2e9, **XTS)])
