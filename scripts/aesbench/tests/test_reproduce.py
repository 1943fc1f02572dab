import csv
import dataclasses
import io
import os
from collections import Counter
from pathlib import Path

import pytest
from aesbench import published
from aesbench.papers import adams, pilkington, rixen, wang_chu, zynq
from aesbench.papers.experiment import Bench
from aesbench.results import columns
from conftest import line

PROGRAM = os.environ["AESBENCH_PROGRAM"]
RESULTS = Path(__file__).parents[3] / "results"
PAPERS = {
    "rixen": rixen,
    "wang-chu": wang_chu,
    "pilkington": pilkington,
    "adams": adams,
    "zynq": zynq,
}

# For each paper: how many lines have a published figure; and one line, with the sweep that must
# answer it, its size, the paper's figure, and ours from a sweep that answers as answer() does.
EXPECTED = {
    "rixen": (83, "Table 7.4: naive, 3 QPUs", "qpu:naive", "qpu.qpus=3", 10**6, 1779000, 3e6),
    "wang-chu": (40, "Table 5: T-tables", "cuda:constant", "", 1202, 1561608, 3e6),
    "pilkington": (2, "Table 4: fragment", "gl:fragment", "", 1 << 20, 1500000, 3e6),
    "adams": (
        44,
        "aes-256-cbc encrypt, native, instr",
        "vortex:native",
        "",
        2 << 20,
        1012945000,
        48,
    ),
    "zynq": (3, "one core, cycles a block", "fpga:lite", "fpga.cores=1", 1 << 16, 12, 3),
}


@pytest.fixture(autouse=True)
def tables(monkeypatch, tmp_path):
    """The published files by name, for a test to change."""
    texts = {path.name: path.read_text() for path in RESULTS.glob("published*")}
    monkeypatch.setattr(published, "text_of", texts.__getitem__)
    (tmp_path / "aesbench").touch(mode=0o755)  # never run, and with no other program beside it
    monkeypatch.setenv("AESBENCH_PROGRAM", str(tmp_path / "aesbench"))
    published.all_series.cache_clear()
    yield texts
    published.all_series.cache_clear()


def answer(sweep, size, figure):
    backend, _, kernel = sweep.kernel.partition(":")
    cipher, direction = sweep.work.split()
    cells = line(backend, kernel or "best", size, rate=figure * 1e6, spread=0, timing="simulated")
    cells.update(cipher=cipher, direction=direction, settings=";".join(sweep.settings), cycles=99)
    cells.update(counters=f"instructions={figure};latency_cycles={figure}")
    return columns.row_of({name: str(cell) for name, cell in cells.items()}, ".")


def reproduced(paper, damage=lambda row: [row]):
    """The chosen case gives 3, damaged; every other case gives 7."""
    _, start, kernel, setting, chosen_size, *_ = EXPECTED[paper]

    def run(sweep):
        for size in sweep.sizes:
            chosen = (sweep.kernel, size) == (kernel, chosen_size)
            if chosen and setting in ("", *sweep.settings):
                yield from damage(answer(sweep, size, 3))
            else:
                yield answer(sweep, size, 7)

    bench = Bench(run)
    lines = PAPERS[paper].reproduce(bench).lines
    return lines, next((it for it in lines if it.experiment.startswith(start)), None), bench


def rewrite(tables, name, change):
    rows = change(list(csv.DictReader(tables[name].splitlines())))
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    tables[name] = text.getvalue()
    published.all_series.cache_clear()


@pytest.mark.parametrize("paper", PAPERS)
def test_each_figure_meets_the_row_of_its_own_case(paper):
    count, *_, theirs, ours = EXPECTED[paper]
    lines, chosen, bench = reproduced(paper)
    assert (chosen.published, chosen.ours) == (theirs, pytest.approx(ours))
    assert sum(it.published is not None for it in lines) == count
    assert len({it.experiment for it in lines}) == len(lines)
    assert not bench.any_failed


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.parametrize(
    "wrong",
    [
        None,
        "twice",
        {"kernel": "other"},
        {"backend": "other"},
        {"cipher": "aes-192-ofb"},
        {"bytes": 17},
        {"settings": "x.y=1"},
    ],
)
def test_a_wrong_or_missing_row_is_a_failure_and_never_a_figure(paper, wrong):
    def damage(row):
        if isinstance(wrong, dict):
            return [dataclasses.replace(row, **wrong)]
        return [row, row] if wrong else []

    _, chosen, bench = reproduced(paper, damage)
    assert chosen.cells()[2:4] == ["", ""]
    assert f"failed: the sweep gave {2 if wrong == 'twice' else 0} rows" in chosen.remarks
    assert bench.any_failed


@pytest.mark.parametrize("paper", PAPERS)
def test_the_prose_and_order_of_the_published_rows_change_no_figure(paper, tables):
    def figures():
        lines, *_ = reproduced(paper)
        return Counter((it.published, it.ours, it.best, it.remarks) for it in lines)

    def reworded(rows):
        prose = {"source", "table", "platform", "series"} & set(rows[0])
        return [{**row, **dict.fromkeys(prose, "x")} for row in reversed(rows)]

    before = figures()
    for name in ("published.csv", "published-counts.csv"):
        rewrite(tables, name, reworded)
    assert figures() == before


@pytest.mark.parametrize("paper", PAPERS)
def test_a_missing_published_row_shifts_no_other(paper, tables):
    def figures():
        lines, *_ = reproduced(paper)
        return {it.experiment: (it.published, it.ours) for it in lines if it.published}

    def without_the_first(rows):
        first = next((row for row in rows if row["paper"] == paper), None)
        return [row for row in rows if row is not first]

    before = figures()
    for name in ("published.csv", "published-counts.csv"):
        rewrite(tables, name, without_the_first)
    assert figures().items() < before.items()


def test_each_published_row_meets_ours_or_says_why_not(aesbench, monkeypatch):
    monkeypatch.setenv("AESBENCH_PROGRAM", PROGRAM)
    rows = list(csv.DictReader(aesbench("reproduce wang-chu --format csv").splitlines()))
    assert len(rows) == 40
    assert rows[19]["published"] == "224 MB/s"
    for row in rows:
        assert ("different hardware" if row["ours"] else "hardware absent") in row["remarks"]
    assert Path("reproduced/wang-chu-throughput.png").exists()
