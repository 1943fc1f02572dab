"""No command writes over one of its inputs, or loses earlier rows."""

import os
import subprocess
from pathlib import Path

import pytest

QUICK = "--backend openssl --min-time 100us --repetitions 2"
ENC = f"enc --backend openssl --cipher aes-128-ctr --iv {'00' * 16}"
CONTENTS = "0123456789abcdef" * 2


@pytest.mark.parametrize("output", ["mine.csv", "./mine.csv", "soft.csv", "hard.csv"])
@pytest.mark.parametrize(
    "words",
    [
        "--workload mine.csv --output",
        "--workload quic,mine.csv --resume --output",
        "--backend openssl --set openssl.library=mine.csv --output",
        f"{ENC} --key {CONTENTS} --in mine.csv --out",
        f"{ENC} --key-file mine.csv --out",
        "dump --backend openssl --set openssl.library=mine.csv --output",
    ],
)
def test_an_input_is_never_the_output(aesbench, words, output):
    Path("mine.csv").write_text(CONTENTS)
    os.symlink("mine.csv", "soft.csv")
    os.link("mine.csv", "hard.csv")
    assert b"would write over 'mine.csv'" in aesbench(f"{words} {output}", 2, input=b"").stderr
    assert Path(output).read_text() == CONTENTS
    assert len(os.listdir()) == 3


@pytest.mark.parametrize("ending", ["--out mine <mine", "--in mine >>mine"])
def test_nor_through_a_redirection(aesbench, program, ending):
    Path("mine").write_text(CONTENTS)
    assert subprocess.run(f"{program} {ENC} --key {CONTENTS} {ending}", shell=True).returncode == 2
    assert Path("mine").read_text() == CONTENTS


@pytest.mark.parametrize(
    "words",
    ["--set fpga.core=mine.csv", "--workload mine.csv", "--output mine.csv", "verify mine.csv"],
)
def test_a_trace_replaces_no_other_file_of_the_command(aesbench, words):
    if b"left out" in aesbench("list --backend fpga").stdout:
        pytest.skip("this build has no fpga")
    Path("mine.csv").write_text(CONTENTS)
    said = aesbench(f"{words} --backend fpga --set fpga.trace=mine.csv", 2).stderr
    assert b"fpga.trace would write over 'mine.csv'" in said
    assert Path("mine.csv").read_text() == CONTENTS


@pytest.mark.parametrize("name", ["run.csv", "run.json", "run.md"])
def test_earlier_rows_survive_a_forgotten_resume(aesbench, name):
    assert aesbench(f"{QUICK} --sizes 16 --output {name}").stderr == b""
    for size, copy in ((32, f"{name}.previous"), (64, f"{name}.previous2")):
        earlier = Path(name).read_text()
        (line,) = aesbench(f"{QUICK} --sizes {size} --output {name}").stderr.decode().splitlines()
        assert f"{copy}'; to add to a file instead, give --resume" in line
        assert Path(copy).read_text() == earlier != Path(name).read_text()
    assert len(os.listdir()) == 3
