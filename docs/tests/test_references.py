"""Whatever the manual links to or names is there."""

import re
import subprocess
import sys

import pytest
from manual import PAGES, PROGRAM, ROOT


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", PAGES[page].read_text()):
        file, _, anchor = link.partition("#")
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES)
def test_paths_exist(page):
    folders = "backends|benchmarks|cmake|docs|examples|harness|packaging|provider|results|scripts"
    for path in re.findall(rf"(?<=[` ])(?:{folders})/[\w./*-]*[\w/*]", PAGES[page].read_text()):
        assert "NAME" in path or list(ROOT.glob(path.rstrip("/"))) or path == "results/", path


def test_the_readme_lists_every_page():
    readme = PAGES["README.md"].read_text()
    in_docs = [path.name for path in ROOT.glob("docs/*.md")]
    assert [page for page in in_docs if f"(docs/{page})" not in readme] == []


def test_the_program_the_package_and_the_manual_have_the_same_columns():
    words = "--backend openssl --sizes 16 --repetitions 1 --min-time 1ms --format csv"
    header = subprocess.check_output([PROGRAM, *words.split()], text=True).partition("\n")[0]
    written = header.split(",")

    table = PAGES["results.md"].read_text().partition("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    assert re.findall(r"`(\w+)`", " ".join(first_cells)) == written

    code = "from aesbench.results.columns import WANTED; print(*WANTED)"
    read = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "scripts", text=True)
    assert sorted(read.split()) == sorted(written)
