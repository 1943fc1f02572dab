"""Rows with an offered load, and the answer of `capacity`."""

from pathlib import Path

import aesbench
import pytest
from aesbench.commands import gate
from aesbench.results.reading import read
from conftest import charts_in, paced, save, workload

MODEL = {"timing": "simulated", "spread": 0}
GATEWAY = {"cipher": "aes-128-gcm", "keys": 5000}


def answer(backend, rank, cores, headroom, *flags, gbits=10, **more):
    """For 10 Gbit/s of 400-byte packets, within 50 us."""
    figures = {"rank": rank, "cores": cores, "headroom": headroom}
    figures |= {it: int(it in flags) for it in ("meets", "projected", "recommended", "noise")}
    figures["deployable"] = int(backend != "native")
    counters = "need_messages_per_second=3125000;need_p99_seconds=5e-05;"
    counters += ";".join(f"answer_{name}={value}" for name, value in figures.items())
    return paced(gbits, backend=backend, counters=counters, **GATEWAY, **more)


def test_a_capacity_report_needs_no_arithmetic(command):
    rows = [
        workload(backend="slow", rate=9e9, **GATEWAY),  # a probe of the search
        answer("slow", 3, 4, 0.25, "meets", "projected", gbits=5, threads=2, p99=44e-6),
        answer("quick", 2, 2, 0.4, "meets", "recommended", threads=2, burst=8, p99=12e-6),
        answer("native", 1, 1, 1.5, "meets"),
        answer("tiny", 4, 2, -0.7, carried=3, threads=2),
        paced(2.5, backend="slow", threads=2, **GATEWAY),
    ]
    save("run.csv", rows)
    text = command("report run.csv --output run.md")
    line = "For 10 Gbit/s within 50 µs, use quick:evp on 2 cores, in bursts of up to 8."
    assert text.endswith(line) and "fastest" not in text
    page = Path("run.md").read_text()
    assert page.startswith(f"# aesbench report\n\n**{line}**")
    for words in (
        "12 µs latency at p99 (measured); the limit is 50 µs",
        "40% headroom: it carries at most 14 Gbit/s",
        "The need is 10 Gbit/s (3.12 million packets a second)",
        "also met by slow:evp on 4 cores (projected)",
        "the cipher alone",
        "| slow:evp | meets the need | 4 (projected) | 44 µs | 25% | 12.5 Gbit/s |",
        "| tiny:evp | cannot keep up | 2 | saturated | 0% | 3 Gbit/s |",
    ):
        assert words in page
    assert page.count("\n## ") == 1

    command("report run.csv --output run.html")
    (lead,), (under_load,) = charts_in("run.html")
    assert [sum(bar["parts"]) for bar in lead["bars"]] == pytest.approx([1, 2, 4, 0])
    tails, medians = under_load["lines"]
    assert [mark[0] for mark in tails["marks"]] == pytest.approx([5e9, 10e9])  # on all 4 cores
    assert {mark[3] for mark in tails["marks"] + medians["marks"]} == {"projected"}


@pytest.mark.parametrize(
    ("flags", "cause"), [(["noise"], "because this machine"), ([], "was not the cause")]
)
def test_without_a_recommendation_it_names_the_closest_and_the_cause(command, flags, cause):
    save("run.csv", [answer("native", 1, 1, 2, "meets"), answer("near", 2, 1, 1, *flags, p99=8e-5)])
    text = command("report run.csv --output run.md")
    assert "library met the need of 10 Gbit/s within 50 µs. The closest is near:evp" in text
    assert cause in text


def test_a_library_that_failed_elsewhere_is_not_recommended(command):
    save("run.csv", [answer("quick", 1, 1, 2, "meets", "recommended")])
    save("other.csv", [workload(backend="quick", status="failed")])
    text = command("report run.csv other.csv --output run.md")
    assert "Nothing can be recommended" in text and "use quick" not in text


def test_loads_are_ranked_by_latency_and_never_by_rate(command):
    rows = [
        *(paced(gbits, 1e-6 * gbits, backend="a") for gbits in (2, 20)),
        *(paced(gbits, 3e-6 * gbits, backend="b") for gbits in (2, 20)),
        paced(20, carried=7, backend="c"),
        workload(backend="card", launch=1e-6),
    ]
    save("run.csv", rows)
    text = command("report run.csv --output run.html")
    assert "At 20 Gbit/s, the highest load that was carried, a:evp burst=32 has the lowest" in text
    assert "p99, at 20 µs, and a p50 of 5 µs (measured). b:evp burst=32 has 60 µs." in text
    assert "c:evp burst=32 could not keep up with 20 Gbit/s" in text
    assert "Unknown: no baseline" in text and "fastest" not in text
    tails, medians, *_ = charts_in("run.html")[0][0]["lines"]
    assert [mark[1] for mark in tails["marks"] + medians["marks"]] == pytest.approx(
        [2e-6, 20e-6, 0.5e-6, 5e-6]
    )
    save("board.csv", rows[:2])
    assert "it has none" in command("report run.csv --baseline board.csv --output run.md", 2)


def test_a_row_that_lost_its_load_does_not_pass_for_a_slow_one(command):
    save("run.csv", [paced() | {"offered_messages_per_second": ""}])
    assert "needs `offered_messages_per_second`" in command("report run.csv --output run.md", 2)


def test_a_table_gives_no_speed_up_of_a_load(command):
    rows = [paced(2, 4e-6), paced(8, 16e-6), paced(9, carried=8.5), workload()]
    save("run.csv", [*rows, paced(2, 2e-6, settings="arrivals=even")])
    latency = "table run.csv --value latency_p99_seconds --rows arrivals --columns rate"
    text = command(f"{latency} --speedup rate=2Gbit/s")
    assert text.endswith("poisson 4.00 16.0 (0.25x) saturated - - - - - 25.6 even 2.00 - - -")
    assert "@2.00" in command("table run.csv --unit bits --where rate=2Gbit/s")
    assert "no other cell" in command("table run.csv --rows rate --speedup rate=-,arrivals=-", 2)
    assert "just that load" in command(
        "table run.csv --where rate=2Gbit/s --speedup arrivals=even", 2
    )


def test_a_plot_of_loads_has_both_percentiles(tmp_path):
    rows = [paced(2, 4e-6), paced(8, 16e-6), paced(9, carried=8.5), workload()]
    figure = aesbench.plot(save(tmp_path / "run.csv", rows))
    tails, medians = (line.get_xydata().flatten().tolist() for line in figure.axes[0].lines)
    assert tails == pytest.approx([2.5e8, 4e-6, 1e9, 16e-6])
    assert medians == pytest.approx([2.5e8, 1e-6, 1e9, 4e-6])
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["p99", "p50"]
    assert "saturated at 9 Gbit/s" in figure.axes[0].get_title().replace("\n", " ")


@pytest.mark.parametrize(
    ("old", "new", "verdict", "status"),
    [
        (paced(), paced(p99=50e-6), "1 slower", 4),
        (paced(), paced(p99=21e-6), "1 inconclusive", 0),
        (paced(), paced(carried=3.99), "no longer keeps up", 4),
        (paced(carried=3), paced(), "1 faster", 0),
        (paced(carried=3), paced(carried=1), "neither side kept up", 0),
        (paced(**MODEL), paced(**MODEL), "1 same", 0),
        (paced(**MODEL), paced(**MODEL) | {"latency_p99_seconds": 21e-6}, "p99 latency", 4),
        (paced(carried=3, **MODEL), paced(carried=3, **MODEL), "1 same", 0),
        (paced(carried=3, **MODEL), paced(carried=2, **MODEL), "1 slower", 4),
        (paced(4), paced(8), "1 vanished, 1 new", 4),
        (workload(), paced(), "1 vanished, 1 new", 4),
        (workload(label="before"), workload(label="after"), "1 same", 0),
    ],
)
def test_compare_judges_a_load_by_its_latency(command, old, new, verdict, status):
    save("old.csv", [old])
    save("new.csv", [new])
    assert verdict in command("compare old.csv new.csv --no-strict", status)


@pytest.mark.parametrize(
    ("new", "verdict"),
    [(paced(), "same"), (paced(p99=24e-6), "slower"), (paced(carried=3.99), "slower")],
)
def test_so_does_the_gate(tmp_path, new, verdict):
    (old,), (new,) = (read(save(tmp_path / "run.csv", [row])) for row in (paced(), new))
    assert gate.judge([(old, new)] * 10, threshold=0.05, risk=0.01).verdict == verdict


def test_a_real_sweep_takes_a_rate_arrivals_and_a_label(command):
    rows = aesbench.sweep(
        backend="openssl",
        workload="esp-imix",
        rate=["50Mbit/s", "100Mbit/s"],
        arrivals="even",
        label="=v1, too",
        min_time="10ms",
        repetitions=2,
        output="run.csv",
    )
    offered = [8 * it["offered_messages_per_second"] * it["bytes"] / it["messages"] for it in rows]
    assert offered == pytest.approx([50e6, 100e6])
    assert {(row["label"], row["settings"]) for row in rows} == {("=v1, too", "arrivals=even")}
    assert "Latency under load" in command("report run.csv --output run.html")
