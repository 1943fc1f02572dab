"""Runs the manual's commands as they are printed, a page at a time, in a copy of a checkout."""

import os
import re
import shutil
import subprocess

import pytest
from manual import (
    PAGES,
    PROGRAM,
    ROOT,
    blocks,
    has_the_manuals_vortex_compiler,
    on_one_line,
    rows_in,
)

# Blocks that are not commands, by how they begin or by the words that lead to them.
LISTINGS = (
    "options -> plan",
    "find_package(",
    "#include <aesbench/plugin.h>",
    "openssl_conf = init",
    "import aesbench",
    "length,count",
    '{"clmadd"',
    "INLINE uint32_t clmadd(",
)
OUTPUT_LEADS = ("It prints:", "Part of it:", "empty root:")

NOT_RUN = {
    "scripts/test": "this is it",
    "scripts/portable": "the stages `arm64` and `portable` run it",
    "scripts/release": "it takes half an hour; the stages `portable` and `installs` run its parts",
    "scripts/sysroot": "the ARM stages run these",
    "cmake -B build-arm64": "the ARM stages run these",
    "cmake --build build-arm64": "the ARM stages run these",
    "cpack": "the test `packaging` runs it",
    "scripts/gpu-archive": "the test `cuda_first_run` runs it",
    "tar -xf aesbench-gpu-check": "the test `cuda_first_run` runs it",
    "sudo apt-get": "the stage `installs` runs it",
    "python3 -m venv": "the stage `installs` runs it",
    "aesbench verify --backend linux": "the test `linux_machine` runs it",
    "aesbench --backend linux": "the test `linux_machine` runs it",
    "aesbench report engine.csv": "the test `linux_machine` runs it",
    "sudo scripts/pi-check": "it needs a Pi",
    "scripts/synthesize": "it takes an hour",
    "benchmarks/peers": "speed is never a test",
    "python3 benchmarks/": "speed is never a test",
    "cmake --build build --target aesbench-bare-loop": "speed is never a test",
}

# Each is slow as printed, or stands for something of the reader's.
CHANGED = {
    "scripts/run --without vortex,fpga,cuda": "aesbench",
    "scripts/run --with dpdk": "aesbench",
    "scripts/run": "aesbench",
    "--output zen5.csv": "--sizes 16,1K --output zen5.csv",
    "--messages 3072,262144 --repetitions 21 ": "",
    "profile --": "profile --backend native --",
    "--keys 5000 --rate": "--backend openssl --burst 32 --keys 50 --rate",
    "--workload dm-crypt-4k --rate": "--workload dm-crypt-4k --messages 16 --rate",
    "16..2^27": "16..1K",
    "16..2^20": "16..1K",
    "16..1M": "16..1K",
    "16..2^26:x4,2^27": "16",
    "qpu:packed --set": "qpu:packed --sizes 16 --set",
    "workers=0,1 --workload esp-imix": "workers=0,1 --workload esp-imix --messages 128",
    "--sizes 1M,16M": "--sizes 1K",
    "--sizes 2MiB": "--sizes 64",
    "--sizes 2M ": "--sizes 64 ",
    "--sizes 1MiB": "--sizes 64",
    "--sizes 128K": "--sizes 64",
    "--sizes 6MiB --set qpu.NAME=VALUE...": "--sizes 64 --set qpu.l2_clocks=24",
    "gl:all --sizes 1M": "gl:all --sizes 1K",
    "--burst 4096": "--burst 4 --messages 64",
    "--burst 1..4096:x4": "--burst 1,4 --messages 8",
    "--burst 1..1024:x4": "--burst 4 --messages 256",
    "--burst 32,1024": "--burst 32 --messages 1024",
    "64x7+576x4+1500x1": "64x7+576x4+1500x1 --messages 12",
    "vortex --workload esp-imix,dm-crypt": "vortex --messages 64 --workload esp-imix,dm-crypt",
    "vortex:all --exact": "vortex:all --sizes 16 --exact",
    "verify --backend all": "verify --backend all --cipher aes-192-ecb",
    "reproduce rixen": "reproduce zynq",
    "--sizes 16..1G:x16": "--sizes 16,4K --set cuda.device=host",
    "--burst 32..2^20:x32": "--burst 32 --messages 1024 --set cuda.device=host",
    "K=/usr/share/aesbench/vortex": "K=backends/vortex/kernels",
    "fpga:core --set fpga.core=rtl": "fpga:core --cipher aes-128-ctr --set fpga.core=rtl",
}

# Stands in for the program on the PATH. It makes measuring brief, which may leave a gate undecided.
BRIEF_PROGRAM = """#!/bin/bash
case $1 in
  --*) exec {program} "$@" --repetitions 2 --min-time 1ms ;;
  gate) exec {program} gate --max-pairs 10 --no-strict "${{@:2}}" --min-time 100us ;;
  *) exec {program} "$@" ;;
esac
"""


def is_output(lead):
    return lead.endswith(OUTPUT_LEADS)


def commands_in(block):
    lines = re.sub(r"\s*\\\n\s*", " ", block).splitlines()
    if lines[0].startswith("$ "):  # a transcript
        return [lines[0].removeprefix("$ ")]
    return [line for line in lines if line]


def command_blocks(page):
    return [
        commands_in(block)
        for lead, block in blocks(page)
        if not is_output(lead) and not block.startswith(LISTINGS)
    ]


def shortened(command):
    for printed, instead in CHANGED.items():
        command = command.replace(printed, instead)
    return command


def add_the_readers_files(page, folder):
    if page in ("cpu.md", "ci.md"):
        (libcrypto,) = re.findall(r"/\S+/libcrypto\S+", subprocess.getoutput(f"ldd {PROGRAM}"))
        for build in ("old", "new"):
            (folder / build).mkdir()
            shutil.copy(libcrypto, folder / build / "libcrypto.so")
    if page == "plugin.md":
        (source,) = [block for _, block in blocks(page) if block.startswith("#include")]
        (folder / "mine.c").write_text(source)
        (folder / "old.so").symlink_to("mine.so")
    if page == "fpga.md":
        example = (ROOT / "examples/fpga_core.v").read_text()
        (folder / "rtl").mkdir()
        (folder / "rtl/mine.v").write_text(re.sub(r"(?m)^module \w+", "module my_aes", example))


@pytest.fixture
def shell(tmp_path):
    for name in ("README.md", "backends", "examples", "results"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "build").symlink_to(PROGRAM.parent)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/aesbench").write_text(BRIEF_PROGRAM.format(program=PROGRAM))
    (tmp_path / "bin/aesbench").chmod(0o755)
    environment = os.environ | {
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "CPATH": str(ROOT / "harness/include"),
        "SLURM_ARRAY_TASK_ID": "1",
    }

    def run(script, status=0):
        result = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status, f"{script}\n{result.stdout}{result.stderr}"
        return result.stdout

    return run


def assert_it_catches_a_slower_candidate(gate, shell):
    """As printed, its two sides are alike and it passes. It must not pass whatever they are."""
    against_slowed = f" --candidate {ROOT}/docs/tests/slowed.py --format csv -- "
    rows = rows_in(shell(gate.replace(" -- ", against_slowed), status=4))
    assert {(row["gate"], row["finding"]) for row in rows} == {("regression", "slower")}


@pytest.mark.parametrize("page", [page for page in PAGES if command_blocks(page)])
def test_the_commands_run_and_print_what_is_shown(page, shell, tmp_path):
    add_the_readers_files(page, tmp_path)
    printed = ""
    for lead, block in blocks(page):
        if lead.endswith("It prints:"):
            if "vortex" in block and not has_the_manuals_vortex_compiler():
                continue
            for paragraph in block.split("\n\n"):
                assert on_one_line(paragraph) in on_one_line(printed)
        elif not is_output(lead) and not block.startswith(LISTINGS):
            commands = [it for it in commands_in(block) if not it.startswith(tuple(NOT_RUN))]
            printed = shell("\n".join(map(shortened, commands)))
            for gate in (it for it in commands if it.startswith("aesbench gate")):
                assert_it_catches_a_slower_candidate(shortened(gate), shell)


def test_a_transcript_is_what_a_terminal_shows(shell):
    (block,) = [block for page in PAGES for _, block in blocks(page) if block.startswith("$ ")]
    command, _, shown = block.removeprefix("$ ").partition("\n")
    # A terminal's progress line is erased before each piece of output.
    lines = shell(f"script --quiet --return --command '{command}' /dev/null").split("\n")
    seen = on_one_line(" ".join(lines))
    assert [line for line in shown.splitlines() if on_one_line(line) not in seen] == []


def test_sweeps_within_the_prose_are_valid(shell):
    text = on_one_line(" ".join(path.read_text() for path in PAGES.values()))
    sweeps = re.findall(r"`(aesbench --[^`]+)`", text)
    assert sweeps
    shell("\n".join(f"{sweep} --dry-run" for sweep in sweeps))


@pytest.mark.parametrize("page", PAGES)
def test_no_block_is_overlooked(page):
    text = PAGES[page].read_text()
    assert "```" not in text
    seen = sum(bool(line) for _, block in blocks(page) for line in block.splitlines())
    assert seen == len(re.findall(r"^    ", text, re.MULTILINE))


def test_each_exception_here_is_still_needed():
    commands = [it for page in PAGES for block in command_blocks(page) for it in block]
    assert [it for it in NOT_RUN if not any(line.startswith(it) for line in commands)] == []
    assert [it for it in CHANGED if not any(it in line for line in commands)] == []
