"""The man page and the completion, against each command's own help."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ["AESBENCH_PROGRAM"]
FOLDER = Path(__file__).parent
SWEEP = ""


@functools.cache
def help_of(command):
    return subprocess.check_output([PROGRAM, *command.split(), "--help"], text=True)


COMMANDS = re.findall(r"(?m)^  ([a-z]+)  ", help_of(SWEEP).partition("Subcommands:")[2])


def options_in(lines):
    return set(re.findall(r"--[a-z][a-z-]*", " ".join(lines)))


def options_of(command):
    return options_in(re.findall(r"(?m)^  (-\S+(?: \S+)*)", help_of(command)))


def choices_of(command):
    """The options whose help lists their values, as `{a,b,c}` or as `a, b or c`."""
    in_braces = r"(?m)^  (--[a-z-]+) \{(.*)\}"
    in_words = r"(?m)^  (--[a-z-]+) \S+(?: \.\.\.)?\s+(?:[\w ]+: )?((?:[a-z]+, )*[a-z]+ or [a-z]+)$"
    found = re.findall(in_braces, help_of(command)) + re.findall(in_words, help_of(command))
    return {option: set(re.split(r", ?| or ", values)) for option, values in found}


def man_page_sections():
    """The text under each command's heading. The sweep's is under OPTIONS."""
    page = (FOLDER / "aesbench.1").read_text().replace("\\-", "-")
    parts = re.findall(r"(?ms)^\.(SS \w+|SH OPTIONS)\n(.*?)(?=^\.S[HS] )", page)
    return {heading[3:].replace("OPTIONS", SWEEP): text for heading, text in parts}


def offered_after(typed):
    script = 'source "$1"; COMP_WORDS=("$2"); COMP_LINE="aesbench $3"; COMP_POINT=${#COMP_LINE}; '
    script += '_aesbench; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script, "-", FOLDER / "completion.bash", PROGRAM, typed]
    return subprocess.check_output(command, text=True).split()


def test_the_help_is_understood():
    assert {"list", "reproduce"} < set(COMMANDS)
    assert {"--strict", "--no-strict", "--changed-only"} < options_of("compare")
    assert choices_of("list") == {"--format": {"table", "json"}}
    assert choices_of("compare") == {"--format": {"table", "markdown", "csv"}}


def test_the_man_page_has_every_command():
    assert set(man_page_sections()) == {SWEEP, *COMMANDS}


@pytest.mark.parametrize("command", [SWEEP, *COMMANDS])
def test_the_man_page_has_each_commands_options_and_no_others(command):
    described = options_in(re.findall(r"(?m)^\.TP\n(.*)", man_page_sections()[command]))
    assert described | {"--help"} == options_of(command)


@pytest.mark.parametrize("command", [SWEEP, *COMMANDS])
def test_completion_offers_each_commands_options_and_their_values(command):
    assert set(offered_after(f"{command} --")) == options_of(command)
    choices = choices_of(command)
    assert {it: set(offered_after(f"{command} {it} ")) for it in choices} == choices


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ver", "verify"),
        ("--workload quic,esp", "quic,esp-imix"),
        ("--cipher cha", "chacha20-poly1305"),
        ("--cipher aes-128-gcm-", "aes-128-gcm-siv"),
        ("enc --dec", "--decrypt"),
        ("table --format l", "latex"),
        ("--direction b", "both"),
        ("reproduce w", "wang-chu"),
        ("--backend openssl:n", "no-aes"),
        ("--cipher aes-128-ecb,aes-256-x", "aes-128-ecb,aes-256-xts"),
    ],
)
def test_completion(typed, offered):
    assert offered_after(typed) == [offered]
