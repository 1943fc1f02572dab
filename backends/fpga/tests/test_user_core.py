"""fpga.core, as a user meets it."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ["AESBENCH_PROGRAM"]
EXAMPLE = Path(__file__).resolve().parents[3] / "examples/fpga_core.v"
pytestmark = pytest.mark.usefixtures("cache")


def run(words, core=None, **options):
    command = [PROGRAM, *words.split(), *(["--set", f"fpga.core={core}"] if core else [])]
    return subprocess.run(command, capture_output=True, text=True, **options)


def sweep(words, core):
    return list(csv.DictReader(run(f"{words} --format csv", core).stdout.splitlines()))


def edited(folder, old, new):
    text = EXAMPLE.read_text()
    assert old in text
    (folder / "mine.v").write_text(text.replace(old, new))
    return folder / "mine.v"


def test_the_example_runs_beside_ours():
    ours, theirs = sweep("--backend fpga --cipher aes-128-ctr --sizes 1600", EXAMPLE)
    assert (ours["kernel"], ours["settings"], ours["cycles"]) == ("pipelined", "", "111")
    assert (theirs["kernel"], theirs["status"], theirs["cycles"]) == ("core", "ok", "1202")
    assert "core_sha256=" in theirs["versions"] and "core_sha256=" not in ours["versions"]


def test_its_bursts_overlap():
    words = "--backend fpga:core --workload 44 --cipher aes-128-ctr --burst 4 --messages 256"
    alone, deep = sweep(f"{words} --depth 1,8", EXAMPLE)
    assert (alone["status"], deep["status"], deep["depth"]) == ("ok", "ok", "8")
    assert float(deep["seconds"]) < 0.8 * float(alone["seconds"])


def test_it_verifies_and_what_it_refuses_is_unsupported():
    done = run("verify --backend fpga:core", EXAMPLE)
    assert done.returncode == 0, done.stdout + done.stderr
    ciphers = "aes-128-gcm,aes-256-ctr,aes-128-ctr"
    words = f"--backend fpga:core --workload 44 --messages 600 --keys 300 --cipher {ciphers}"
    rows = sweep(words, EXAMPLE)
    assert [row["status"] for row in rows] == ["unsupported", "unsupported", "ok"]


def test_the_same_design_is_built_once_whatever_its_name_comments_and_line_ends(cache, tmp_path):
    (first,) = sweep("--backend fpga:core --sizes 16", EXAMPLE)
    built = {file: file.stat().st_mtime_ns for file in cache.iterdir()}
    copy = tmp_path / "My Core.V"
    copy.write_bytes(EXAMPLE.read_bytes().replace(b"// AES.", b"// Mine.").replace(b"\n", b"\r\n"))
    (second,) = sweep("--backend fpga:core --sizes 16", copy)
    assert (second["status"], second["versions"]) == ("ok", first["versions"])
    assert {file: file.stat().st_mtime_ns for file in cache.iterdir()} == built


def test_a_folder_with_the_ports_of_aes_stream_and_an_include(tmp_path):
    (tmp_path / "parts").mkdir()
    text = run("dump --backend fpga:iterative --cipher aes-128-ecb").stdout
    text = text.replace("UNROLLED = 1", "UNROLLED = `FORM").replace("FULL = 1", "FULL = 0")
    (tmp_path / "parts/aes.sv").write_text('`include "form.vh"\n' + text)
    (tmp_path / "form.vh").write_text("`define FORM 0\n")
    assert "name yours with --set fpga.top=" in run("--backend fpga --sizes 16", tmp_path).stderr
    words = "--backend fpga:iterative --set fpga.top=aes_stream --sizes 160 --cipher "
    ours, theirs, _, too_long, _, gcm = sweep(
        words + "aes-128-cbc,aes-256-cbc,aes-128-gcm", tmp_path
    )
    assert (theirs["status"], theirs["seconds"]) == ("ok", ours["seconds"])
    assert (too_long["status"], gcm["status"]) == ("unsupported", "unsupported")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("reg counts;", "reg counts", "mine.v:91:3: syntax error"),
        ("m_axis_tlast", "ends", "lacks the port m_axis_tlast"),
        ("[ 15:0] s_axis_tkeep", "[7:0] s_axis_tkeep", "s_axis_tkeep is an input of 8 bits"),
        ("output wire refused", "inout wire refused", "refused is an inout"),
        ("reg counts;", "reg counts; helper part();", "module: 'helper'"),
        ("reg counts;", "reg counts; initial forever counts = 0;", "Infinite loop"),
        (
            "reg counts;",
            'reg counts; import "DPI-C" function int mine(); initial $display(mine());',
            "undefined reference to `mine'",
        ),
    ],
)
def test_a_design_that_cannot_be_built_is_bad_input(old, new, complaint, tmp_path, cache):
    done = run("--backend fpga --sizes 16", edited(tmp_path, old, new))
    assert done.returncode == 2 and complaint in done.stderr
    assert not list(cache.glob("building-*"))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("if (last_round) state <= SEND;", "", "the core hung: no output beat"),
        ("SEND: if (m_axis_tready) state", "SEND: state", "m_axis_tvalid fell before"),
        (
            "state == SEND;",
            "state == SEND && m_axis_tready;",
            "waits for m_axis_tvalid: the core hung",
        ),
        (
            "block ^ mask;",
            "m_axis_tready ? block ^ mask : 0;",
            "changed while m_axis_tready was low",
        ),
        ("KEY: if (s_axis_tvalid)", "KEY: if (1)", "fails when both streams pause"),
        ("8'h1b", "8'h1d", "wrong output at byte 0"),
        (
            "default: ;",
            'default: ; endcase case (state) SEND: begin $display("x,y"); $finish; end',
            "$finish",
        ),
    ],
)
def test_a_fault_fails_its_row_alone(old, new, complaint, tmp_path):
    ours, theirs = sweep("--backend fpga --sizes 64", edited(tmp_path, old, new))
    assert (ours["status"], theirs["status"]) == ("ok", "failed")
    assert complaint in theirs["note"]


def test_an_endless_loop_fails_its_case_and_a_long_simulation_does_not(tmp_path):
    loop = "SEND: begin while (counts) $fflush; if (m_axis_tready) state <= "
    loop += "m_axis_tlast ? HEADER : TEXT; end"
    core = edited(tmp_path, "SEND: if (m_axis_tready) state <= m_axis_tlast ? HEADER : TEXT;", loop)
    words = "--backend fpga:core --cipher aes-128-ecb,aes-128-ctr --sizes 8M --time-limit 1"
    result = run(f"{words} --format csv", core)
    ecb, ctr = csv.DictReader(result.stdout.splitlines())
    assert (result.returncode, ecb["status"], ctr["status"]) == (1, "ok", "failed")
    assert "fpga:core aes-128-ctr encrypt 8 MiB fpga.core=mine.v hung" in result.stderr


def test_a_folder_with_packages_that_use_each_other_and_a_hidden_copy(tmp_path):
    edited(tmp_path, "8'h1b", "aes_pkg::POLYNOMIAL")
    (tmp_path / "aes_pkg.sv").write_text(
        "package aes_pkg;\n  localparam [7:0] POLYNOMIAL = field_pkg::LOW_BITS;\nendpackage\n"
    )
    (tmp_path / "field_pkg.sv").write_text(
        "  package\tfield_pkg;\r\n  localparam [7:0] LOW_BITS = 8'h1b;\r\nendpackage\r\n"
    )
    (tmp_path / ".history").mkdir()
    (tmp_path / ".history/mine.v").write_text("module half_written (")
    (row,) = sweep("--backend fpga:core --sizes 16", tmp_path)
    assert row["status"] == "ok"


def test_a_core_with_few_slots_and_no_ragged_beats_still_runs_the_rest(tmp_path):
    lacking = "s_axis_tdata[114:106] > 3 || long_key) state"
    core = edited(tmp_path, "long_key) state", lacking)
    core.write_text(core.read_text().replace("{s_axis_tkeep, s_axis", "{16'hffff, s_axis"))
    words = "--backend fpga:core --workload 64 --messages 32 --cipher aes-128-ctr --keys 8"
    enough, resident, reloaded = sweep(words + " --set fpga.slots=4,8,6", core)
    assert (enough["status"], resident["status"]) == ("ok", "unsupported")
    assert "fewer than 8 key slots, set fpga.slots" in resident["note"]
    assert "fewer than 6 key slots, set fpga.slots" in reloaded["note"]


def test_what_verilator_would_misread_is_named(tmp_path):
    (tmp_path / "$HOME.v").write_text(EXAMPLE.read_text())
    (tmp_path / "wide.v").write_text(EXAMPLE.read_text(), encoding="utf-16")
    words = "--backend fpga --sizes 16"
    assert "would read the $" in run(words, tmp_path / "$HOME.v").stderr
    assert "UTF-16" in run(words, tmp_path / "wide.v").stderr
    assert "not a valid module" in run(words + " --set fpga.top=--help", EXAMPLE).stderr


def test_a_missing_file_setting_or_tool_is_named(tmp_path):
    assert "No such file" in run("--backend fpga --sizes 16", tmp_path / "none.v").stderr
    assert "no .v or .sv file" in run("--backend fpga --sizes 16", tmp_path).stderr
    for words in ("fpga:core", "fpga --set fpga.top=mine"):
        done = run(f"--sizes 16 --backend {words}")
        assert done.returncode == 3 and "add --set fpga.core=" in done.stdout + done.stderr
    done = run("--backend fpga:core --sizes 16", EXAMPLE, env=os.environ | {"PATH": str(tmp_path)})
    assert done.returncode == 3 and "cannot run verilator" in done.stdout + done.stderr


def test_list_probes_the_core_that_is_given():
    def core_is_available(core):
        (backend,) = json.loads(run("list --backend fpga --format json", core).stdout)["backends"]
        return {kernel["name"]: kernel["available"] for kernel in backend["kernels"]}["core"]

    assert core_is_available(EXAMPLE)
    assert not core_is_available(None)


def test_dumpvars_is_named_with_its_replacement(tmp_path):
    dump = f'initial begin $dumpfile("{tmp_path}/own.vcd"); $dumpvars; end'
    core = edited(tmp_path, "reg counts;", f"reg counts; {dump}")
    (row,) = sweep("--backend fpga:core --sizes 16", core)
    assert "$dumpvars; remove it, and use --set fpga.trace" in row["note"]


def test_its_waveform_is_saved(tmp_path):
    sweep(f"--backend fpga:core --sizes 16 --set fpga.trace={tmp_path}/wave.vcd", EXAMPLE)
    assert "round_key" in (tmp_path / "wave.vcd").read_text()
