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
    argument = r"\S+(?: \[\w+\])?(?: +\.\.\.)?"  # newer versions of CLI11 bracket the default
    in_words = rf"(?m)^  (--[a-z-]+) {argument}\s+(?:[\w ]+: )?((?:[a-z]+, )*[a-z]+ or [a-z]+)$"
    found = re.findall(in_braces, help_of(command)) + re.findall(in_words, help_of(command))
    return {option: set(re.split(r", ?| or ", values)) for option, values in found}


def install_man_page(program, prefix, **environment):
    """What CMake said, and the page as `man` shows it, if there is one."""
    script = prefix / "install.cmake"
    script.write_text(f'include("{FOLDER}/ManPage.cmake")\ninstall_man_page("{program}" man1)')
    command = ["cmake", f"-DCMAKE_INSTALL_PREFIX={prefix}", "-P", script]
    said = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    ).stderr
    page = prefix / "man1/aesbench.1"
    if not page.exists():
        return said, None
    command = ["groff", "-man", "-Tascii", "-P-cbou", "-rLL=300n", "-ww", page]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert shown.stderr == ""
    return said, shown.stdout


def sections_of(page):
    """The text under each command's heading. The sweep's is under OPTIONS."""
    parts = re.findall(r"(?ms)^(?:OPTIONS|   ([a-z]+))\n(.*?)(?=^(?:   )?\w)", page)
    return dict(parts)


@pytest.fixture(scope="module")
def man_page(tmp_path_factory):
    said, page = install_man_page(PROGRAM, tmp_path_factory.mktemp("man"))
    assert said == ""
    return page


def offered_after(typed):
    script = 'source "$1"; COMP_WORDS=("$2"); COMP_LINE="aesbench $3"; COMP_POINT=${#COMP_LINE}; '
    script += '_aesbench; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script, "-", FOLDER / "completion.bash", PROGRAM, typed]
    return subprocess.check_output(command, text=True).split()


def test_completion_offers_the_commands():
    assert offered_after("") == COMMANDS


def test_the_help_is_understood():
    assert {"list", "reproduce"} < set(COMMANDS)
    assert {"--strict", "--no-strict", "--changed-only"} < options_of("compare")
    assert choices_of("list") == {"--format": {"table", "json"}}
    assert choices_of("compare") == {"--format": {"table", "markdown", "csv"}}


def test_the_help_has_three_examples_that_the_program_takes():
    examples = re.findall(r"(?m)^  aesbench(.*)", help_of(SWEEP).partition("Examples:")[2])
    assert len(examples) == 3
    for words in filter(None, examples):
        subprocess.check_output([PROGRAM, *words.split(), "--dry-run"])
    assert "Examples:" not in help_of("list")


def test_the_man_page_has_every_command_and_what_no_help_says(man_page):
    assert set(sections_of(man_page)) == {SWEEP, *COMMANDS}
    assert {"EXAMPLES", "EXIT STATUS", "ENVIRONMENT"} < set(man_page.splitlines())


@pytest.mark.parametrize("command", [SWEEP, *COMMANDS])
def test_the_man_page_has_each_word_of_each_help(command, man_page):
    def words(text):
        return " ".join(text.lower().replace(":", "").split())

    shown = sections_of(man_page)[command] if command else man_page
    said = help_of(command) if command else help_of(SWEEP).partition("\n\n")[2]
    assert words(said) in words(shown)


def test_without_python_the_man_page_points_to_the_help(tmp_path):
    said, page = install_man_page(PROGRAM, tmp_path, AESBENCH_PYTHON="/nowhere")
    assert "will lack the options of plot" in said
    assert "aesbench plot --help" in sections_of(page)["plot"]
    assert "--key-file" in sections_of(page)["enc"]


def test_a_program_that_cannot_run_here_is_installed_without_a_man_page(tmp_path):
    said, page = install_man_page(f"missing-emulator;{PROGRAM}", tmp_path)
    assert "Leaving out the man page" in said
    assert page is None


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
        ("list openssl:n", "no-aes"),
        ("--set message.xts", "message.xts_unit="),
        ("reproduce w", "wang-chu"),
        ("--backend openssl:n", "no-aes"),
        ("--cipher aes-128-ecb,aes-256-x", "aes-128-ecb,aes-256-xts"),
    ],
)
def test_completion(typed, offered):
    assert offered_after(typed) == [offered]
