import csv
import io
import json
import os
import resource
import subprocess
import tracemalloc
from pathlib import Path

import pytest
from aesbench.errors import CommandError
from aesbench.results import json_records, numbers, source
from aesbench.results.reading import parse, read
from conftest import line, save, workload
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


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_release_1_opens_with_the_newer_columns_filled_in(suffix):
    rows = read(Path(__file__).with_name(f"release-1.{suffix}"))
    assert [row.status for row in rows] == ["ok"] * 5 + ["unsupported"] * 3
    assert {row.load for row in rows} == {("", 1024, 1, 1, 1, None)}
    openssl, _, _, fpga, *_ = rows
    assert (openssl.on_cpu, fpga.on_cpu) == (True, False)
    assert openssl.messages_per_second == pytest.approx(4713041828.37 / 1024)
    assert (openssl.latency_p50_seconds, openssl.cycles_per_byte) == (None, None)
    assert (fpga.cycles_per_byte, fpga.cycles_source) == (75 / 1024, "model")


def test_an_older_boards_cycles_came_from_its_counter(tmp_path):
    (row,) = read(save(tmp_path / "x.csv", [line(fixed=1e-5, cycles=2048)]))
    assert (row.cycles_per_byte, row.cycles_source) == (2, "counter")


def test_release_1_pairs_with_this_program(aesbench):
    aesbench("--backend openssl --sizes 1K --repetitions 2 --output new.csv")
    (new,) = read(Path("new.csv"))
    assert new.case == read(Path(__file__).with_name("release-1.json"))[0].case


def test_old_and_new_rows_can_share_a_file(tmp_path):
    rows = line(), {**line(), **workload()}
    old, new = (save(tmp_path / "x.csv", [row]).read_text() for row in rows)
    assert [row.workload for row in parse(old + new, "x")] == ["", "esp-imix"]
    assert [row.workload for row in parse(new + old.partition("\n")[2], "x")] == ["esp-imix", ""]


def test_a_row_that_was_cut_off_is_not_taken_for_an_older_one(tmp_path):
    text = save(tmp_path / "x.csv", [{**line(), **workload()}]).read_text()
    with pytest.raises(CommandError, match="x:2: .* but this row has"):
        parse(text[: text.index(",esp-imix")], "x")


def test_an_ambiguous_number_waits_for_the_decimal_mark(tmp_path):
    rows = [{**line(status="failed", size=1), "bytes": "1,024"}, line()]
    rows[0].update({name: "" for name, cell in rows[0].items() if isinstance(cell, float)})
    assert [row.bytes for row in read(save(tmp_path / "x.csv", rows))] == [1024, 1024]
    with pytest.raises(CommandError, match="x.csv:2: `bytes` '1,024' could have a decimal"):
        read(save(tmp_path / "x.csv", rows[:1]))


@pytest.mark.parametrize("indent", [None, 1])
def test_json_reads_alike_wherever_its_pieces_end(tmp_path, monkeypatch, indent):
    rows = [workload(burst=burst, note='"}] é') for burst in (1, 2, 4)]
    text = json.dumps({"size": 1234567, "benchmarks": rows, "context": {}}, indent=indent)
    expected = read(save(tmp_path / "x.csv", rows))
    monkeypatch.setattr(json_records, "_READ_AHEAD", 1)
    for length in range(1, 40):
        monkeypatch.setattr(source, "MAX_ROW_BYTES", length)
        assert parse(text, "x") == expected


def test_limits_of_size(aesbench, monkeypatch):
    with open("huge.csv", "w") as file:
        file.truncate(2**30 + 1)
    assert "huge.csv: past the limit of 1 GiB" in aesbench("compare huge.csv huge.csv", 2)
    assert "past the limit of 16 MiB" in aesbench("compare /dev/zero /dev/zero", 2)
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 100)
    with pytest.raises(CommandError, match="past the limit"):
        parse("\n" * 101, "a pipe")


def test_running_out_of_memory_is_one_line():
    """Each row has a note of its own to keep."""
    row = line(note="%d" + "x" * 100_000)
    header, cells = ",".join(row), ",".join(map(str, row.values()))
    feed = 'echo "$1"; for n in $(seq 100000); do printf "$2\\n" $n || break; done'
    with subprocess.Popen(["sh", "-c", feed, "sh", header, cells], stdout=subprocess.PIPE) as rows:
        result = subprocess.run(
            [os.environ["AESBENCH_PROGRAM"], "compare", "/dev/stdin", "/dev/stdin"],
            stdin=rows.stdout,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20)),
        )
    assert result.returncode == 2
    assert result.stderr.startswith("aesbench: out of memory;")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_what_is_not_needed_of_a_file_is_not_kept(tmp_path, suffix):
    rows = [line(size=size, remarks="x" * 100_000) for size in range(1, 301)]
    path = save(tmp_path / f"x.{suffix}", rows)
    if suffix == "json":
        path.write_text(json.dumps({"benchmarks": rows}, indent=1))
    tracemalloc.start()
    count = len(read(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 300
    assert peak < path.stat().st_size / 3


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(
    separator=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    order=st.randoms(),
)
def test_a_spreadsheet_changes_nothing(tmp_path_factory, separator, mark, end, order):
    rows = [workload(name, note='a;b,"c"') for name in ("64x7+576x4", "Office@0123abcd")]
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
        ({"direction": "encrypt."}, "`direction` 'encrypt.' is not one of"),
        ({"timing": ""}, "needs a known timing"),
        ({"workload": "quic"}, "a workload's row needs `keys`"),
        ({"burst": 32}, "needs its `workload`"),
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
        ("backend,bytes\nx", "x:2: the header has 2 cells"),
        ('\n{"benchmarks":\n[\n{"a" 1}]}\n', "x:4: not valid JSON"),
        ('{"benchmarks": [1]}', "benchmark 1 is not an object"),
        ('{"benchmarks": []}{"benchmarks": []}', "more text after the end"),
        pytest.param('{"a":' + "[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_named(text, complaint):
    with pytest.raises(CommandError, match=complaint):
        parse(text, "x")
