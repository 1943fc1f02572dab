import re
from pathlib import Path

import pytest
from aesbench.figures.x_axes import views
from aesbench.results.reading import read_all
from aesbench.results.series import group
from conftest import line, save, workload

BURSTS = (1, 4, 16, 64, 256)
# Each message gains 360 ns on the CPU, so a launch of 10 us is made up for from a burst of 28.
CARD = {"backend": "cuda", "kernel": "t", "launch": 1e-5, "rate": 1e10}


def report(aesbench, rows, more=""):
    """Each table's lines, by its title."""
    save("run.csv", rows)
    aesbench(f"report run.csv --output run.md {more}")
    sections = [text.splitlines() for text in Path("run.md").read_text().split("\n## ")[1:]]
    return {lines[0]: lines[6:] for lines in sections}


def pays(aesbench, rows, more=""):
    (answer,) = report(aesbench, rows, more)["Does offloading a workload pay?"]
    return answer


def test_the_report_answers_for_a_workload(aesbench):
    tables = report(aesbench, [workload(burst=n, **it) for it in ({}, CARD) for n in BURSTS])
    offload, fastest, figures, _ = tables.values()
    assert "Yes, from burst 64; not at 16 | openssl:evp on one" in offload[0]
    assert [text.split(" | ")[6] for text in fastest] == (
        ["openssl:evp, measured"] * 3 + ["cuda:t, measured"] * 2
    )
    assert figures[2] == (
        "| openssl:evp | aes-128-ecb encrypt | esp-imix | 1 | 16 | 2048 | measured | 1 GB/s "
        "| 2.5 Mmsg/s | 6.4 µs | 13 µs | 3 (estimated) |"
    )


@pytest.mark.parametrize(
    ("rates", "answer"),
    [
        ((2e9, 2e9), "Yes, from burst 1, the smallest compared"),
        ((1e9, 2e9), "Yes, from burst 4; too close to call at 1"),
        ((2e9, 5e8), "Only at burst 1"),
        ((5e8, 1e9), "Too close to call"),
        ((5e8, 5e8), "No, up to burst 4"),
    ],
)
def test_whether_offloading_pays(aesbench, rates, answer):
    card = [
        workload(burst=burst, **{**CARD, "launch": 1e-12, "rate": rate})
        for burst, rate in zip(BURSTS, rates, strict=False)
    ]
    assert f"| {answer} |" in pays(aesbench, [workload(burst=1), workload(burst=4), *card])


@pytest.mark.parametrize(
    "other",
    [
        {"name": "quic"},
        {"keys": 2},
        {"burst": 16},
        {"messages": 1024, "length": 800},
        {"host": "cpu=two"},
        {"settings": "message.gcm_aad=1000"},
        {"settings": "message.key_setup=inside"},
    ],
)
def test_unlike_work_is_never_ranked(aesbench, other):
    rows = [workload(cipher="aes-128-gcm", **it) for it in (other, CARD)]
    offload, fastest, *_ = report(aesbench, rows).values()
    assert "Unknown: no baseline" in offload[0]
    assert [text.endswith("| no rival |") for text in fastest] == [True, True]


@pytest.mark.parametrize(("rate", "close"), [(1.01e9, True), (1.1e9, False)])
def test_a_lead_within_the_noise_says_so(aesbench, rate, close):
    tables = report(aesbench, [workload(), workload(backend="native", rate=rate)])
    assert ("too close to call" in tables["The fastest on each workload"][0]) == close


def test_a_model_meets_its_board_or_a_named_baseline_but_never_a_paper(aesbench):
    model = workload(**{**CARD, "backend": "qpu"}, timing="simulated", spread=0)
    assert "Pi 2's Cortex-A7" in pays(aesbench, [workload(), model])
    assert "Unknown" in pays(aesbench, [workload(), model], "--baseline published:rixen")
    assert "Yes, at burst 32" in pays(aesbench, [workload(), model], "--baseline openssl")


def test_workloads_change_no_answer_about_sizes(aesbench):
    kinds = [{}, {"backend": "cuda", "kernel": "t", "fixed": 9e-5, "rate": 1e10}]
    sizes = [line(size=16 << power, **kind) for kind in kinds for power in range(0, 21, 2)]
    passes = [workload(name, **it) for name in ("esp-imix", "64x1") for it in ({}, CARD)]
    alone, together = report(aesbench, sizes), report(aesbench, sizes + passes)
    for title, rows in alone.items():
        assert together[title][: len(rows)] == rows
    assert len(together) == len(alone) + 3


def lines(tmp_path, rows, x=None):
    files = read_all([save(tmp_path / "run.csv", rows)])
    return [
        (
            axis.title,
            series.panel.removeprefix("aes-128-ecb encrypt"),
            series.label,
            series.positions,
        )
        for axis, layout in views(x, files)
        for series in group(files, layout)
    ]


@pytest.mark.parametrize("x", ["burst", None])
def test_a_plain_size_is_the_burst_of_one(tmp_path, x):
    rows = [line(size=64), workload("64x1", 32, messages=32), workload("64x1", 8, messages=8)]
    assert lines(tmp_path, rows, x) == [
        ("Messages in a burst", ": 64x1, 1 key", "openssl:evp", [1, 8, 32])
    ]


def test_a_line_over_keys_joins_only_equal_passes(tmp_path):
    rows = [line(size=64), line(size=128), workload("64x1", 1, 1024)]
    assert lines(tmp_path, rows, "keys") == [
        ("Keys", ": 64x1, burst 1", "openssl:evp (1 message)", [1]),
        ("Keys", ": 64x1, burst 1", "openssl:evp (2048 messages)", [1024]),
    ]


def test_a_pass_never_stands_on_the_size_axis(tmp_path):
    rows = [line(size=64), line(size=128), workload("64x1"), workload("128x1"), workload()]
    by_size = [
        ("Message size", "", "openssl:evp", [64, 128]),
        ("Message size", "", "openssl:evp keys=1 burst=32", [64, 128]),
    ]
    assert lines(tmp_path, rows, "size") == by_size
    assert lines(tmp_path, rows) == [
        *by_size,
        ("", ": esp-imix, 1 key, burst 32", "openssl:evp", [0]),
    ]


def test_passes_of_two_lengths_make_two_lines(tmp_path):
    rows = [workload(burst=burst, messages=n) for n in (64, 128) for burst in (1, 2)]
    assert [it[2:] for it in lines(tmp_path, rows)] == [
        ("openssl:evp (64 messages)", [1, 2]),
        ("openssl:evp (128 messages)", [1, 2]),
    ]


def test_a_setting_keeps_workloads_apart(tmp_path):
    rows = [workload(keys=keys, threads=n) for keys in (1, 2) for n in (1, 2)]
    assert lines(tmp_path, rows, "threads") == [
        ("threads", ": esp-imix, 1 key, burst 32", "openssl:evp", [1, 2]),
        ("threads", ": esp-imix, 2 keys, burst 32", "openssl:evp", [1, 2]),
    ]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("", "openssl:evp: 1 GB/s"),
        ("--unit Bits", "openssl:evp: 8 Gb/s"),
        ("--unit messages", "openssl:evp: 2.5 Mmsg/s"),
        ("--unit cycles", "openssl:evp (estimated): 3"),
        ("--y latency", "openssl:evp: 12.8 µs"),
        ("--y latency --kernel-time", "openssl:evp: 12.8 µs"),
    ],
)
def test_a_plot_shows_each_unit(aesbench, options, text):
    save("run.csv", [workload("$\\frac$@0123abcd")])
    aesbench(f"plot run.csv --output run.svg {options}")
    texts = re.findall(r">\s*([^<>]+)</text>", Path("run.svg").read_text())
    assert f"{text}, measured" in texts
    assert "aes-128-ecb encrypt: $\\frac$@0123abcd, 1 key, burst 32" in texts


def test_a_plot_says_what_it_cannot_show(aesbench):
    save("run.csv", [workload(), workload(burst=64, cycles_per_byte="")])
    assert "messages of several sizes" in aesbench("plot run.csv --output x.svg --x size", 2)
    aesbench("plot run.csv --output x.svg --unit cycles")
    assert "left out 1 row" in aesbench.stderr
    aesbench("plot run.csv --output x.svg --published all")
    assert "no published series fits" in aesbench.stderr
    assert "published" not in Path("x.svg").read_text()
