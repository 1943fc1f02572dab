import csv
import io
from pathlib import Path

import pytest
from analysis import numbers
from analysis.errors import CommandError
from analysis.reading import parse, read
from conftest import line, save
from hypothesis import given, settings
from hypothesis import strategies as st


def test_csv_and_json_from_the_program_read_alike(aesbench):
    Path("run.csv").write_text(
        aesbench("--backend openssl --sizes 16,1K --format csv --output run.json")
    )
    assert len(read(Path("run.csv"))) == 2
    assert read(Path("run.csv")) == read(Path("run.json"))


def test_every_stored_result_opens():
    results = Path(__file__).parents[3] / "results"
    files = [
        results / "baseline.csv",
        *results.glob("reference/*.csv"),
        Path(__file__).with_name("format-1.csv"),
    ]
    for file in files:
        assert len(read(file)) == len(file.read_text().splitlines()) - 1


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(
    separator=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    order=st.randoms(),
)
def test_a_spreadsheet_changes_nothing(tmp_path_factory, separator, mark, end, order):
    rows = [line(size=size, note='a;b,"c"') for size in (16, 4096)]
    columns = [*rows[0], "my column"]
    order.shuffle(columns)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end)
    writer.writerows([["Run 7, on Friday"], [], [name.upper() for name in columns]])
    for row in rows:
        cells = [row.get(name, "x") for name in columns]
        writer.writerows([[str(cell).replace(".", mark) for cell in cells], [""] * len(cells)])
    folder = tmp_path_factory.mktemp("saved")
    (folder / "untidy.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
    assert read(folder / "untidy.csv") == read(save(folder / "clean.csv", rows))


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("1.024", ",", 1024),
        ("1.024", ".", 1.024),
        ("1,048,576", None, 1048576),
        ("1.234,5", None, 1234.5),
        ("1 024", None, 1024),
        ("3,5E-08", None, 3.5e-8),
        ("0.125", None, 0.125),
    ],
)
def test_numbers(cell, mark, value):
    assert numbers.real(cell, mark) == value


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 2}, "x.csv:2: format 2"),
        ({"bytes": "1.34E+08"}, "x.csv:2: `bytes` '1.34E\\+08' has lost digits"),
        ({"seconds": "0.00"}, "too few decimals"),
        ({"seconds": "nan"}, "`seconds` 'nan' is not a number"),
        ({"status": "fine"}, "`status` 'fine'"),
        ({"timing": ""}, "needs a known timing"),
    ],
)
def test_a_bad_cell_is_named_with_its_line(tmp_path, change, complaint):
    with pytest.raises(CommandError, match=complaint):
        read(save(tmp_path / "x.csv", [line(**change)]))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (" \n", "is empty"),
        ("a,b\n", "no header"),
        ("{", "not valid JSON"),
        ("{}", "no list of"),
        ("format,backend,bytes\n1,x,2", "`kernel` is missing"),
        ("backend,bytes\nx", "x:2: 1 cells"),
    ],
)
def test_a_bad_file_is_named(text, complaint):
    with pytest.raises(CommandError, match=complaint):
        parse(text, "x")
