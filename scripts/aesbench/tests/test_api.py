"""The package, as a Python program uses it."""

import csv
import re
import textwrap
from pathlib import Path

import aesbench
import matplotlib
import pandas
import pytest
from matplotlib.figure import Figure

HERE = Path(__file__).parent
QUICK = {"min_time": "100us", "repetitions": 2}


def test_a_sweep_gives_every_column_of_its_file(tmp_path):
    file = tmp_path / "a run.csv"
    settings = {"message.gcm_aad": [0, 13]}
    options = {
        "sizes": range(16, 33, 16),
        "cipher": "aes-128-gcm",
        "in_place": True,
        "exact": False,
    }
    rows = aesbench.sweep(backend="openssl", output=file, set=settings, **options, **QUICK)
    assert rows == aesbench.read(file)
    ours, theirs = pandas.DataFrame(rows), pandas.read_csv(file)
    assert sorted(ours.columns) == sorted(theirs.columns)
    assert list(ours.bytes) == [16, 16, 32, 32]
    assert list(ours.bytes_per_second) == pytest.approx(list(theirs.bytes_per_second))
    assert ours.iterations.dtype == theirs.iterations.dtype
    assert list(ours.samples) == list(theirs.samples)
    assert all("in_place=on" in text for text in ours.settings)


def test_values_may_be_as_python_has_them():
    rows = aesbench.sweep(
        backend="openssl", sizes=[1.6e3], set={"message.in_place": [False, True]}, **QUICK
    )
    found = [(row["bytes"], "in_place=on" in row["settings"]) for row in rows]
    assert found == [(1600, False), (1600, True)]


@pytest.mark.parametrize("nothing", [[], ""])
def test_an_empty_value_is_named(nothing):
    with pytest.raises(aesbench.Error, match="`output` is empty"):
        aesbench.sweep(backend="openssl", sizes=16, output=nothing, **QUICK)


@pytest.mark.parametrize("release", ["1", "1.1"])
def test_each_release_opens_whole(release):
    with (HERE / f"release-{release}.csv").open() as file:
        stored = list(csv.DictReader(file))
    for row, cells in zip(aesbench.read(HERE / f"release-{release}.csv"), stored, strict=True):
        for name, cell in cells.items():
            assert row[name] in (cell, None if cell == "" else cell) or row[name] == float(cell)
    assert aesbench.read(HERE / f"release-{release}.json")[0]["date"]


@pytest.mark.parametrize("release", ["release-1.1", "release-1.2"])
def test_both_forms_of_a_release_give_the_same_rows(release):
    assert aesbench.read(HERE / f"{release}.csv") == aesbench.read(HERE / f"{release}.json")


@pytest.mark.parametrize("name", ["release-1.2.csv", "release-1.2-capacity.csv"])
def test_every_cell_of_release_1_2_is_read(name):
    stored = csv.DictReader((HERE / name).read_text().splitlines())
    for cells, row in zip(stored, aesbench.read(HERE / name), strict=True):
        for column, cell in cells.items():
            is_number = isinstance(row[column], int | float)
            assert row[column] == float(cell) if is_number else (row[column] or "") == cell, column


def test_errors_carry_the_commands_message_and_status():
    with pytest.raises(aesbench.Error, match="^unknown backend 'opnessl'.*'openssl'") as caught:
        aesbench.sweep(backend="opnessl")
    assert caught.value.status == 2
    with pytest.raises(aesbench.SweepError, match="plugin is unavailable") as caught:
        aesbench.sweep(backend=["openssl", "plugin"], sizes=16, **QUICK)
    assert [row["status"] for row in caught.value.rows] == ["ok", "unavailable"]
    with pytest.raises(aesbench.Error, match="No such file"):
        aesbench.read("absent.csv")
    with pytest.raises(aesbench.Error, match="--colour"):
        aesbench.plot(HERE / "release-1.csv", colour="red")
    with pytest.raises(aesbench.Error, match="`backend` is missing"):
        aesbench.plot([{"bytes": 16}])


def test_rows_a_frame_and_a_file_give_the_same_figure_and_leave_the_style_alone():
    file = HERE / "release-1.csv"
    style = dict(matplotlib.rcParams)
    rows = aesbench.read(file)
    figures = [
        aesbench.plot(source, y="latency") for source in (file, rows, pandas.DataFrame(rows))
    ]
    points = [[line.get_xydata().tolist() for line in it.axes[0].lines] for it in figures]
    assert isinstance(figures[0], Figure)
    assert points[0] == points[1] == points[2] != []
    assert dict(matplotlib.rcParams) == style


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    manual = (HERE.parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"    import aesbench.*\n(?:    .*\n|\n)+", manual)
    code = "".join(map(textwrap.dedent, examples))
    monkeypatch.chdir(tmp_path)
    try:
        exec(code.replace("16..1M", "16..4K"))
    except aesbench.SweepError as error:
        if "left out" not in str(error):
            raise
        pytest.skip("this build has no qpu")
    assert Path("latency.pdf").read_bytes().startswith(b"%PDF")


def test_the_header_is_found_in_a_checkout_too():
    assert (aesbench.include_dir() / "aesbench/plugin.h").is_file()
