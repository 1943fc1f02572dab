"""How fpga.core finds a design's files. Most come to the example, which is built once."""

import csv
import os

import pytest
from test_user_core import EXAMPLE, run

pytestmark = pytest.mark.usefixtures("cache")
CORE = EXAMPLE.read_text().replace("8'h1b", "`LOW_BITS")
INCLUDING = '`include "field.svh"\n' + CORE
RIGHT, WRONG = "`define LOW_BITS 8'h1b\n", "`define LOW_BITS 8'h1d\n"
WITH_A_PART = EXAMPLE.read_text().replace("reg counts;", "reg counts; part its_part();")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def attempt(folder, core, more=""):
    return run(f"--backend fpga:core --sizes 16 --format csv {more}", core, cwd=folder)


def row_of(folder, core):
    done = attempt(folder, core)
    assert done.returncode == 0, done.stdout + done.stderr
    (row,) = csv.DictReader(done.stdout.splitlines())
    return row


@pytest.mark.parametrize(
    "files",
    [
        {"rtl/core.sv": INCLUDING, "include/field.svh": RIGHT},
        {"core.sv": INCLUDING, "a/field.svh": RIGHT, "b/field.svh": RIGHT},
        {"core.v": CORE, "defines.v": RIGHT},
        {"core.v": CORE, "global.vh": RIGHT, "unused.vh": "not Verilog"},
        {"core.v": f"`ifndef LOW_BITS\n{WRONG}`endif\n{CORE}", "defines.v": RIGHT},
        {
            "core.sv": INCLUDING,
            "field.svh": "`define LOW_BITS `LATE\n",
            "z.v": "`define LATE 8'h1b",
        },
        {"core.v": CORE, "a.v": f"// {WRONG}/* {WRONG} */", "defines.v": RIGHT},
    ],
)
def test_a_folder_is_read_in_an_order_that_works(tmp_path, files):
    write(tmp_path / "mine", files)
    assert row_of(tmp_path, "mine")["status"] == "ok"


@pytest.mark.parametrize(
    "lists",
    [
        {"mine/core.f": "\ufeff// mine\r\n+incdir+none+include # both\r\n/* a */ rtl/core.sv\r\n"},
        {"mine/core.f": "-Wall --top-module fpga_core -Imine/include mine/rtl/core.sv"},
        {"mine/core.f": '-y ${MINE}/include "$(MINE)/rtl/core.sv"'},
        {"mine/core.f": "-F rtl/more.f", "mine/rtl/more.f": "-I../include core.sv"},
    ],
)
def test_a_list_names_the_files(tmp_path, monkeypatch, lists):
    monkeypatch.setenv("MINE", str(tmp_path / "mine"))
    files = {"rtl/core.sv": INCLUDING, "include/field.svh": RIGHT, "old/field.svh": WRONG}
    write(tmp_path / "mine", files)
    write(tmp_path, lists)
    assert row_of(tmp_path, "mine/core.f")["status"] == "ok"


def test_a_list_defines_macros(tmp_path):
    write(tmp_path, {"core.v": CORE, "CORE.F": "+define+LOW_BITS=8'h1b core.v"})
    assert row_of(tmp_path, "CORE.F")["status"] == "ok"


def test_a_file_that_is_found_by_its_modules_name_counts_in_the_digest(tmp_path):
    write(tmp_path, {"rtl/core.v": WITH_A_PART, "rtl/part.v": "module part; endmodule"})
    assert row_of(tmp_path, "rtl/core.v")["status"] == "ok"
    write(tmp_path, {"rtl/part.v": "module part; broken endmodule"})
    assert "part.v:1" in attempt(tmp_path, "rtl/core.v").stderr


@pytest.mark.parametrize(
    ("core", "files", "complaint"),
    [
        (".", {"core.v": INCLUDING, "a/field.svh": RIGHT, "b/field.svh": WRONG}, "could mean"),
        (".", {"core.v": CORE, "a.v": RIGHT, "b.v": WRONG}, "define `LOW_BITS differently"),
        ("a/x.f", {"a/x.f": "core.v", "a/core.v": CORE, "core.v": CORE}, "fit both"),
        ("x.f", {"x.f": "none.v"}, "none.v': No such file"),
        ("x.f", {"x.f": "--Mdir . core.v"}, "cannot take the option --Mdir"),
        ("x.f", {"x.f": "$NO_SUCH_VARIABLE/core.v"}, "$NO_SUCH_VARIABLE is not set"),
        ("x.f", {"x.f": "core.v -y"}, "-y lacks its value"),
        ("x.f", {"x.f": "-f x.f"}, "includes itself"),
        ("x.f", {"x.f": "// nothing"}, "names no source file"),
    ],
)
def test_what_would_be_a_guess_is_refused(tmp_path, core, files, complaint):
    write(tmp_path, files)
    done = attempt(tmp_path, core)
    assert done.returncode == 2 and complaint in done.stderr, done.stderr


@pytest.mark.parametrize(
    "trace",
    ["x.f", "empty.f", "core.v", "empty.vh", "parts/part.v", "lib.v", "rom.hex", "soft", "hard"],
)
def test_a_trace_never_replaces_a_file_of_the_core(tmp_path, trace):
    files = {
        "x.f": "-f empty.f -y parts -v lib.v core.v",
        "core.v": '`include "empty.vh"\n' + WITH_A_PART,
        "parts/part.v": "module part; endmodule",
        "rom.hex": "63 7c",
    } | dict.fromkeys(["empty.f", "empty.vh", "lib.v"], "")
    write(tmp_path, files)
    os.symlink("empty.vh", tmp_path / "soft")
    os.link(tmp_path / "empty.vh", tmp_path / "hard")
    done = run(f"--backend fpga --sizes 16 --set fpga.trace={trace}", "x.f", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and "fpga.trace" in done.stderr
    assert {name: (tmp_path / name).read_text() for name in [*files, "hard"]} == files | {
        "hard": ""
    }
