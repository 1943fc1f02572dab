"""`aesbench capacity`, on this machine. capacity/search_test.cpp has the search's rules."""

import csv
from pathlib import Path

import pytest

SMALL = "capacity --backend openssl,native --messages 256 --burst 32"


def counters(row):
    return dict(it.split("=") for it in row["counters"].split(";") if it)


def answers_in(path):
    rows = list(csv.DictReader(Path(path).read_text().splitlines()))
    assert {it["status"] for it in rows} == {"ok"}
    return {it["backend"]: it | counters(it) for it in rows if "answer_rank" in counters(it)}


def test_it_recommends_what_can_be_deployed_and_the_report_agrees(aesbench):
    text = aesbench(f"{SMALL} --keys 50 --rate 1kpps --p99 5s --output need.csv").stdout.decode()
    assert text.startswith("Use openssl on 1 core, in bursts of up to 32. Its p99 was ")
    assert max(map(len, text.splitlines())) <= 80
    assert "the cipher alone" in text
    answers = answers_in("need.csv")
    assert [answers[it]["answer_recommended"] for it in ("openssl", "native")] == ["1", "0"]
    assert (answers["openssl"]["keys"], answers["openssl"]["need_p99_seconds"]) == ("50", "5")
    report = aesbench("report need.csv --output need.html").stdout.decode()
    assert "use openssl:evp on 1 core, in bursts of up to 32" in " ".join(report.split())


def test_it_projects_cores_and_says_what_is_closest_if_nothing_will_do(aesbench):
    words = "capacity --backend openssl --messages 256 --burst 32 --rate 1Tbit/s --p99 1ns"
    text = aesbench(f"{words} --format markdown --output need.csv").stdout.decode()
    assert text.startswith("Nothing meets the need. The closest is openssl on ")
    (answer,) = answers_in("need.csv").values()
    assert (answer["answer_meets"], answer["answer_recommended"]) == ("0", "0")
    is_projected = int(answer["answer_cores"]) > int(answer["threads"])
    assert ("(projected)" in text) == is_projected == (answer["answer_projected"] == "1")


def test_loads_that_were_raised_to_the_same_one_give_one_row(aesbench):
    aesbench(f"{SMALL} --rate 1kpps --p99 1ns --output need.csv")
    rows = list(csv.DictReader(Path("need.csv").read_text().splitlines()))
    cases = {(it["backend"], it["threads"], it["offered_messages_per_second"]) for it in rows}
    assert len(cases) == len(rows)
    aesbench("report need.csv --output need.html")


def test_a_long_file_is_sampled_from_its_start_to_its_end(aesbench):
    Path("day.txt").write_text("16000\n" * 1000 + "100\n" * 3000)
    words = "capacity --backend native --workload day.txt --burst 32 --rate 100MB/s"
    assert b"(excerpt of " in aesbench(f"{words} --output need.csv").stdout
    (answer,) = answers_in("need.csv").values()
    assert int(answer["messages"]) < 4000
    assert int(answer["bytes"]) / int(answer["messages"]) == pytest.approx(4075, rel=0.1)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("", 2, "needs --rate"),
        ("--rate 1Mpps,2Mpps", 2, "one need at a time"),
        ("--rate 1Mpps --direction both", 2, "one need at a time"),
        ("--rate 1Mpps --p99 0us", 2, "above 0"),
        ("--rate 1Mpps --p99 50", 2, "give its unit"),
        ("--rate 1Mpps --p99 days", 2, "takes a time"),
        ("--rate 1Mpps --backend native --cipher chacha20-poly1305", 3, "no case could run"),
    ],
)
def test_a_need_that_it_cannot_answer_is_named(aesbench, words, status, cause):
    assert cause in aesbench(f"capacity {words}", status).stderr.decode()


def test_a_model_takes_no_part(aesbench, qpu):
    assert b"only real hardware" in aesbench(f"capacity {qpu} --rate 1Mpps", 3).stderr
