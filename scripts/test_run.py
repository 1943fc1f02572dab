"""What scripts/run shows, with stand-ins for apt and CMake."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent

# Each is as talkative as the real one, and fails when $FAILING names its step.
TOOLS = {
    "dpkg-query": "[ -f installed ] && echo installed",
    "apt-cache": 'echo "g++ | 12 | Packages"',
    "sudo": 'exec "$@"',
    "apt-get": """case $* in *" install "*) ;; *) exit ;; esac
        [ -z "$ASK" ] || { printf Password: >/dev/tty; sleep 0.1; echo typed >/dev/tty; }
        seq -f 'Unpacking %g' 100
        [ "$FAILING" != install ] && touch installed""",
    "cmake": """if [ "$1" = -S ]; then
          seq -f 'Looking for %g' 100
          echo '-- Leaving out gl: install libegl-dev'
          [ "$FAILING" != configure ] && touch build/build.ninja
        elif [ -f build/aesbench ]; then
          printf '[0/2] Re-checking globbed directories...\\nninja: no work to do.\\n'
        else
          seq -f '[%g/100] Building' 100
          [ "$FAILING" != build ] && ln -s /bin/echo build/aesbench
        fi""",
}


@pytest.fixture
def run(tmp_path):
    for folder in ("scripts", "harness", "bin"):
        (tmp_path / folder).mkdir()
    for name in ("run", "common.sh", "packages.txt"):
        shutil.copy(SCRIPTS / name, tmp_path / "scripts")
    (tmp_path / "harness/packages.txt").touch()
    for name, body in TOOLS.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    def run(command="scripts/run hello", **variables):
        variables |= {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "TERM": "xterm"}
        return subprocess.run(
            command,
            shell=True,
            cwd=tmp_path,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )

    return run


def test_a_first_run_says_three_lines_and_a_second_says_nothing(run):
    first = run()
    assert [line.split()[1] for line in first.stderr.splitlines()] == [
        b"installing",
        b"building",
        b"leaving",
    ]
    assert b"leaving out gl;" in first.stderr
    second = run()
    assert (first.stdout, second.stdout, second.stderr) == (b"hello\n", b"hello\n", b"")


@pytest.mark.parametrize(
    ("step", "line", "status"),
    [("install", b"Unpacking ", 0), ("configure", b"Looking for ", 1), ("build", b"] Building", 1)],
)
def test_a_step_that_fails_shows_its_whole_log_and_no_other(run, step, line, status):
    result = run(FAILING=step)
    assert (result.returncode, result.stderr.count(line)) == (status, 100)
    assert len(result.stderr.splitlines()) < 110
    assert result.stdout == (b"" if status else b"hello\n")


def test_a_terminal_gets_a_progress_line_that_spares_a_prompt_and_is_erased(run):
    sent = run("script --quiet --return --command 'scripts/run hello' /dev/null", ASK="1").stdout
    assert b"[57/100] Building" in sent
    left_on_screen = [line.rpartition(b"\r\x1b[K")[2] for line in sent.split(b"\r\n")]
    assert left_on_screen[1] == b"Password:typed"
    assert left_on_screen[4:] == [b"hello", b""]
