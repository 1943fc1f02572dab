"""Bursts in flight. A backend that finishes in the call is the baseline for every depth."""

import csv
import io
from pathlib import Path

import aesbench as package
import pytest
from aesbench.results.reading import read
from conftest import line, save, workload

HERE = Path(__file__).parent
QUICK = "--min-time 100us --repetitions 2"


def cpu(**more):
    return workload(**{"rate": 1e9, "depth": 1, **more})


def card(depth, **more):
    """A burst of 12,800 bytes takes 3.2 us, and bursts in flight share a launch of 25.6 us."""
    row = workload(backend="card", kernel="k", rate=4e9, launch=25.6e-6 / depth, depth=depth)
    waits = {name: depth * row[name] for name in ("latency_p50_seconds", "latency_p99_seconds")}
    return row | waits | more


@pytest.fixture
def run(aesbench):
    """The card has 4/9 of the CPU's rate at depth 1, 4/5 at 2, and twice its rate at 8."""
    return save("run.csv", [cpu(), card(1), card(2), card(8)])


def cells(text):
    return list(csv.DictReader(io.StringIO(text)))


def first_table(column):
    """That column of the report's first table, which is on offloading, by accelerator."""
    section = Path("report.md").read_text().split("\n## ")[1]
    header, _, *lines = (
        [cell.strip() for cell in text.split("|")] for text in section.splitlines() if "|" in text
    )
    return {its[1]: its[header.index(column)] for its in lines}


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_backend_that_finishes_in_the_call_runs_once(aesbench, suffix):
    aesbench(f"--backend openssl --workload 64x1 --depth 4,8 {QUICK} --output run.{suffix}")
    assert [row["depth"] for row in package.read(f"run.{suffix}")] == [1]


def test_the_column_follows_those_of_release_2(aesbench):
    earlier = (HERE / "release-1.1.csv").read_text().splitlines()[0]
    text = aesbench(f"--backend openssl --sizes 16 {QUICK} --format csv")
    assert text.startswith(f"{earlier},depth")


@pytest.mark.parametrize("name", ["release-1", "release-1.1"])
@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_older_rows_have_depth_1(aesbench, name, suffix):
    stored = HERE / f"{name}.{suffix}"
    assert {row.depth for row in read(stored)} == {1}
    Path(stored.name).write_bytes(stored.read_bytes())
    aesbench(f"--backend openssl --sizes 48 {QUICK} --output {stored.name} --resume")
    *kept, _ = package.read(stored.name)
    assert kept == package.read(stored)


def test_resume_takes_only_a_row_of_the_same_depth(aesbench):
    sweep = f"--backend openssl --workload 64x1 {QUICK} --output run.csv"
    (row,) = cells(aesbench(f"{sweep} --format csv"))
    assert aesbench(f"{sweep} --resume --dry-run") == ""
    save("run.csv", [row | {"depth": 8}], lineterminator="\n")
    aesbench(f"{sweep} --resume")
    assert [row.depth for row in read(Path("run.csv"))] == [8, 1]


def test_the_report_sets_each_depth_against_the_cpu(aesbench, run):
    said = " ".join(aesbench(f"report {run} --output report.md").split())
    assert (
        "card:k depth=8 is fastest, with 2 GB/s at burst 32. That is 2.00x the rate of openssl"
        in said
    )
    assert "offloading to card:k depth=8 (measured) pay, against openssl:evp" in said
    assert "With 8 in flight, a burst then takes 51 µs" in said
    pays = {name: verdict.split(",")[0] for name, verdict in first_table("Pays?").items()}
    assert pays == {"card:k": "No", "card:k depth=2": "No", "card:k depth=8": "Yes"}


def test_a_cpu_with_bursts_in_flight_is_no_baseline(aesbench):
    save("run.csv", [cpu(), cpu(backend="pool", rate=9e9, depth=8), card(8)])
    said = " ".join(aesbench("report run.csv --output report.html").split())
    assert "against openssl:evp on one, 2 CPUs, as measured? Yes" in said


def test_only_depth_1_gives_the_providers_min_bytes(aesbench):
    sizes = (1024, 1 << 20)
    rows = [line(size=size, depth=1) for size in sizes]
    rows += [line("card", "k", size, 1e-5, 4e9, depth=depth) for depth in (1, 8) for size in sizes]
    aesbench(f"report {save('run.csv', rows)} --output report.md")
    # 10 us / (1 ns - 0.25 ns), in whole blocks
    assert first_table(r"min\_bytes") == {"card:k": "13344", "card:k depth=8": "n/a"}


def test_a_latency_that_was_not_taken_counts_the_bursts_in_flight(tmp_path):
    rows = [card(8, latency_p50_seconds="", latency_p99_seconds="")]
    assert read(save(tmp_path / "x.csv", rows))[0].latency == pytest.approx(51.2e-6)


def speed_ups(aesbench, words):
    found = cells(aesbench(f"table {words} --rows kernel,depth --format csv"))
    ratios = {(it["kernel"], it["depth"]): it["bytes_per_second speed-up"] for it in found}
    return {place: round(float(ratio), 2) for place, ratio in ratios.items() if ratio}


def test_a_speed_up_over_the_cpu_holds_at_every_depth(aesbench, run):
    over_cpu = {("openssl:evp", "1"): 1, ("card:k", "8"): 2}
    assert speed_ups(aesbench, f"{run} --speedup kernel=openssl --where depth=8") == over_cpu
    over_cpu |= {("card:k", "1"): 0.44, ("card:k", "2"): 0.8}
    assert speed_ups(aesbench, f"{run} --speedup kernel=openssl") == over_cpu
    assert speed_ups(aesbench, f"{run} --speedup depth=1")["card:k", "8"] == 4.5
    across = aesbench(f"table {run} --columns depth --speedup kernel=openssl")
    assert "2000 (2.00x" in across


def test_a_device_is_no_base_for_a_depth_that_it_did_not_run(aesbench):
    save("run.csv", [card(1), card(2), card(2, backend="other"), card(8, backend="other")])
    found = speed_ups(aesbench, "run.csv --speedup kernel=card")
    assert found["other:k", "2"] == 1
    assert ("other:k", "8") not in found


@pytest.mark.parametrize("options", [{"x": "depth"}, {}])
def test_the_plot_draws_the_cpu_as_a_level_line(run, options):
    (axes,) = package.plot(run, **options).axes
    assert axes.get_xlabel() == "Bursts in flight"
    point, level, curve = axes.lines
    assert list(point.get_xdata()) == [1]
    assert level.get_transform() == axes.get_yaxis_transform()  # from one side to the other
    assert list(level.get_ydata()) == pytest.approx([1e9, 1e9])
    assert list(curve.get_xdata()) == [1, 2, 8]
    assert list(curve.get_ydata()) == pytest.approx([4e9 / 9, 0.8e9, 2e9])


def test_along_another_axis_each_depth_is_a_line(run):
    (legend,) = package.plot(run, x="burst").legends
    labels = [text.get_text() for text in legend.get_texts()]
    assert labels == ["openssl:evp", "card:k", "card:k depth=2", "card:k depth=8"]


def test_a_plot_along_depth_needs_more_than_depth_1(aesbench):
    save("run.csv", [cpu(), card(1)])
    assert "a sweep with --depth" in aesbench("plot run.csv --x depth --output x.png", 2)


def test_compare_pairs_equal_depths_only(aesbench):
    older = {name: cell for name, cell in card(1).items() if name != "depth"}
    save("old.csv", [older])
    save("new.csv", [card(8), card(1)])
    found = cells(aesbench("compare old.csv new.csv --format csv"))
    assert [("depth=8" in it["case"], it["verdict"]) for it in found] == [
        (False, "same"),
        (True, "new"),
    ]
    save("new.csv", [card(8)])
    found = cells(aesbench("compare old.csv new.csv --format csv", 4))
    assert [it["verdict"] for it in found] == ["vanished", "new"]


def test_the_gate_judges_each_depth(aesbench):
    slower = card(2) | {"depth": 8}
    for side, rows in (("old", [card(1), card(8)]), ("new", [card(1), slower])):
        Path(side).write_text(f"#!/bin/sh\ncat {save(f'{side}.csv', rows)}\n")
        Path(side).chmod(0o755)
    found = cells(aesbench("gate --baseline ./old --candidate ./new --format csv", 4))
    assert [it["gate"] for it in found] == ["pass", "regression"]
