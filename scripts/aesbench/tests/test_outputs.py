"""What the commands write: never over results, and without users' folders."""

from pathlib import Path

import pytest
from conftest import line, save


@pytest.mark.parametrize(
    ("words", "name", "link"),
    [
        ("report run.csv --output", "page.html", Path.symlink_to),
        ("report other.csv --baseline run.csv --output", "page.md", Path.hardlink_to),
        ("plot run.csv --output", "plot.svg", Path.symlink_to),
        ("table run.csv --figure", "table.pdf", Path.symlink_to),
        ("table run.csv --output", "run.csv", None),
        ("table other.csv --output", "run.csv", None),
    ],
)
def test_no_command_writes_over_results(aesbench, words, name, link):
    before = save("run.csv", [line()]).read_bytes()
    save("other.csv", [line()])
    if link:
        link(Path(name), "run.csv")
    assert f"'{name}' holds the results" in aesbench(f"{words} {name}", 2)
    assert Path("run.csv").read_bytes() == before


def test_a_table_replaces_an_earlier_table(aesbench):
    save("run.csv", [line(), line("native")])
    for _ in range(2):
        aesbench("table run.csv --rows backend --value bytes --output table.csv")


def test_the_folders_in_rows_of_release_2_stay_private(aesbench):
    def running(path, **more):
        return line("plugin", settings=f"plugin.library=/home/ann/{path}", **more)

    failed = running("bad.so", status="failed", note="cannot load '/home/ann/bad.so'")
    save("run.csv", [running("old/x.so"), running("new/x.so"), failed])
    for words, name in (("report", "page.html"), ("table", "table.tex"), ("plot", "plot.svg")):
        written = aesbench(f"{words} run.csv --output {name}") + Path(name).read_text()
        assert "new/x.so" in written
        assert "/ann" not in written
    assert "new" not in aesbench("table run.csv --where library=/home/ann/old/x.so")
