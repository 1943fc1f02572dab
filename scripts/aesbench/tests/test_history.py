"""Labels, dates, and where a rate stepped."""

from pathlib import Path

import aesbench
import pytest
from aesbench.findings import history
from aesbench.results.reading import read_all
from conftest import charts_in, line, save

MODEL = {"timing": "simulated", "spread": 0}


def runs(rates, labelled=True, **more):
    """One a day, in GB/s. The labels' own order is the reverse of the dates'."""
    return [
        line(
            rate=rate * 1e9,
            date=f"2025-03-{day + 1:02}T02:00:00Z",
            label=f"v{30 - day}" * labelled,
            **more,
        )
        for day, rate in enumerate(rates)
    ]


def steps(tmp_path, rows):
    timeline = history.Timeline(read_all([save(tmp_path / "run.csv", rows)]), "label")
    found = (step for series in timeline.lines() for step in history.steps_in(series))
    return [(step.position, step.change) for step in found]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (runs([1, 1, 1, 0.8, 0.8, 0.8, 1, 1]), [(3, "-20%"), (6, "+25%")]),
        (runs([1, 1, 1, 0.8, 0.8])[::-1], [(3, "-20%")]),
        (runs([1, 1, 0.7, 1, 1, 1]), []),  # one bad night
        (runs([1, 1, 0.96, 0.96]), []),
        (runs([1, 1, 0.8, 0.8], spread=0.3), []),
        (runs([1, 1.1, 0.9, 1.08, 0.92, 0.9, 1.1, 1.12]), []),  # a machine that scatters
        (runs([1, 1, 0.999, 1], **MODEL), [(2, "-0.10%"), (3, "+0.10%")]),
        (runs([1, 1, 1, 1])[:2] + runs([0.5] * 4, counters="contended=1")[2:], []),
        (runs([1, 1, 1, 1])[:2] + runs([0.5] * 4, host="cpu=other")[2:], []),
        (
            runs([1] * 4, versions="library_sha256=a")[:2]
            + runs([0.5] * 4, versions="library_sha256=b")[2:],
            [(2, "-50%")],
        ),
    ],
)
def test_a_step_is_a_change_that_lasts(tmp_path, rows, expected):
    assert steps(tmp_path, rows) == expected


def test_a_report_of_labels_opens_with_the_step_and_answers_from_the_latest_run(command):
    save("run.csv", [*runs([2, 2, 1, 1]), *runs([1.5] * 4, backend="steady")])
    text = command("report run.csv --output run.html")
    assert "The rate of openssl:evp fell by 50% at v28, from 2 GB/s to 1 GB/s" in text
    assert (
        "steady:evp is fastest, with 1.5 GB/s at 1 KiB. That is 1.50x the rate of openssl:evp"
        in text
    )
    chart = charts_in("run.html")[0][0]
    assert chart["x"]["names"] == ["v30", "v29", "v28", "v27"]
    assert [mark[4] for mark in chart["lines"][0]["marks"]] == ["", "", "-50%", ""]
    assert "openssl:evp (v29)" in command("report run.csv --trend none --output run.md")


def test_a_kernel_that_fails_in_its_latest_run_is_not_recommended(command):
    save("run.csv", [*runs([2, 2]), *runs([2] * 3, status="failed")[2:]])
    text = command("report run.csv --output run.md")
    assert "openssl:evp failed 1 case" in text and "reaches" not in text


def test_runs_without_labels_go_by_date(command):
    rows = runs([1, 1, 2], labelled=False)
    for day, row in enumerate(rows):
        save(f"{day}.csv", [row])
    text = command("report 2.csv 0.csv 1.csv --output run.md")
    assert "rose by 100% at 2025-03-03 02:00 UTC" in text and "no later run confirms it" in text
    assert "When: 2025-03-01 02:00 UTC to 2025-03-03 02:00 UTC" in Path("run.md").read_text()
    save("run.csv", rows)
    assert "rose by 100%" in command("report run.csv --trend date --output run.md")
    axes = aesbench.plot(aesbench.read("0.csv", "1.csv", "2.csv"), x="date").axes[0]
    assert [text.get_text() for text in axes.texts] == ["+100%"]


@pytest.mark.parametrize(
    ("rows", "axis", "complaint"),
    [
        (runs([2], labelled=False), "label", "no row has a label"),
        ([line(label="v30", rate=2e9)], "label", "have the label 'v30'"),
        ([line(date="1/3/25")], "date", "has '1/3/25'"),
    ],
)
def test_runs_are_never_pooled_or_placed_by_guess(command, rows, axis, complaint):
    save("a.csv", runs([1], labelled=bool(rows[0].get("label"))))
    save("b.csv", rows)
    assert complaint in command(f"plot a.csv b.csv --x {axis} --output x.svg", 2)
    assert complaint in command(f"report a.csv b.csv --trend {axis} --output x.md", 2)


def test_a_table_has_a_line_for_each_label(command):
    save("run.csv", [line(label="1.9"), line(label="1.10", rate=2e9)])
    assert command("table run.csv").endswith("label GB/s 1.9 1.00 1.10 2.00")
