import csv
from pathlib import Path

import pytest
from aesbench.errors import CommandError
from aesbench.results.reading import read
from conftest import line, save, workload
from hypothesis import given, settings
from hypothesis import strategies as st

RATE = 1194567890.1234567


def damaged(folder, row, **cells):
    (row,) = read(save(folder / "x.csv", [{**row, **cells}]))
    return row


@pytest.mark.parametrize(
    "cells",
    [
        {"bytes_per_second": "1.19E+09"},
        {"bytes_per_second": "1190000000"},
        {"bytes_per_second": "1E+09"},
        {"seconds": "0.0007"},
        {"seconds": "0.0007", "bytes_per_second": "1.19E+09"},
        {"kernel_bytes_per_second": "1.19E+09", "messages_per_second": "2.99E+06"},
        {"kernel_seconds": "0.00"},
    ],
)
def test_a_rounded_figure_is_restored(tmp_path, cells):
    row = damaged(tmp_path, workload(rate=RATE), **cells)
    figures = row.rate, row.kernel_bytes_per_second, 400 * row.messages_per_second
    assert (*figures, row.bytes / row.seconds) == pytest.approx([RATE] * 4, rel=1e-12)


@pytest.mark.parametrize(
    "column",
    [
        "bytes_per_second",
        "ci_low",
        "ci_high",
        "kernel_bytes_per_second",
        "messages_per_second",
        "cycles_per_byte",
        "seconds",
        "kernel_seconds",
        "cpu_seconds",
        "latency_p50_seconds",
        "latency_p99_seconds",
        "joules",
    ],
)
def test_a_lost_decimal_point_is_refused(tmp_path, column):
    row = workload(rate=RATE, length=10**7, burst=1024, joules=1234.56789)
    with pytest.raises(CommandError, match=f"x.csv:2: .*`{column}`"):
        damaged(tmp_path, row, **{column: f"{row[column]:.6f}".replace(".", "")})


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        ({"bytes": 2048}, "given `bytes` 2048"),
        ({"threads": 2}, "`threads` 2"),
        ({"ci_high": RATE / 2}, "`ci_high` .* does not fit"),
        ({"seconds": "9E-07", "bytes_per_second": "1.2E+09"}, "has lost digits"),
    ],
)
def test_a_row_that_contradicts_itself_is_refused(tmp_path, cells, complaint):
    with pytest.raises(CommandError, match=complaint):
        damaged(tmp_path, line(rate=RATE), **cells)


def test_a_truly_wide_interval_stands(tmp_path):
    assert damaged(tmp_path, line(), ci_low=1e5, ci_high=1e13).ci_high == 1e13
    assert damaged(tmp_path, line(), ci_high=1e12, samples="1.024e-9;1e-6").ci_high == 1e12


def rounded(path, digits, columns=None):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        for name in columns or FIGURES:
            row[name] = row[name] and f"{float(row[name]):.{digits - 1}E}"
    return rows


FIGURES = ["seconds", "bytes_per_second", "ci_low", "ci_high"]
FIGURES += ["kernel_seconds", "kernel_bytes_per_second"]
RESULTS = Path(__file__).parents[3] / "results"


@settings(max_examples=25, derandomize=True, database=None, deadline=None)
@given(digits=st.integers(3, 15), columns=st.sets(st.sampled_from(FIGURES), min_size=1))
def test_real_rows_survive_any_rounding(tmp_path_factory, digits, columns):
    original = RESULTS / "reference/zen5.csv"
    saved = save(tmp_path_factory.mktemp("saved") / "x.csv", rounded(original, digits, columns))
    for before, after in zip(read(original), read(saved), strict=True):
        assert after.rate == pytest.approx(before.rate, rel=10 ** (1 - digits) + 1e-9)
        assert after.on_cpu == before.on_cpu


def test_rounding_gives_a_model_no_false_verdict(aesbench):
    save("rounded.csv", rounded(RESULTS / "baseline.csv", 3))
    aesbench(f"compare {RESULTS / 'baseline.csv'} rounded.csv --exact --strict")
