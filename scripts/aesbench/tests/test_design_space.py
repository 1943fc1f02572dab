"""`table`, and the options of `plot` for settings."""

import csv
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import line, save, workload

TABLE = "table run.csv --rows cores --columns warps"


def shape(cores, warps, isa="paper", **more):
    """Each core and warp adds 1 MB/s, and `zbkc` triples it."""
    speed = cores * warps * (3 if isa == "zbkc" else 1)
    model = {"timing": "simulated", "spread": 0, "counters": f"stalls={cores - 2}", **more}
    settings = f"vortex.cores={cores};vortex.isa={isa};vortex.warps={warps}"
    return line("vortex", "t", rate=speed * 1e6, settings=settings, clock_hz=2e8, **model)


@pytest.fixture
def space(aesbench):
    save(
        "run.csv", [shape(c, w, isa) for isa in ("paper", "zbkc") for c in (16, 2) for w in (2, 4)]
    )


def cells(text):
    return [re.split(r"\s{2,}", it.strip()) for it in text.split("\n\n")[1].splitlines()]


def svg_texts(name="x.svg"):
    return re.findall(r">\s*([^<>]+)</text>", Path(name).read_text())


def test_what_else_varies_goes_down_the_side(aesbench, space):
    text = aesbench(f"{TABLE} --speedup Cores=2,vortex.warps=2,isa=PAPER")
    assert "in MB/s (simulated): aes-128-ecb, encrypt, 1 KiB, vortex:t." in text
    assert cells(text) == [
        ["isa", "cores", "warps=2", "warps=4"],
        ["paper", "2", "4.00", "8.00 (2.0x)"],
        ["paper", "16", "32.0 (8.0x)", "64.0 (16x)"],
        ["zbkc", "2", "12.0 (3.0x)", "24.0 (6.0x)"],
        ["zbkc", "16", "96.0 (24x)", "192 (48x)"],
    ]


def test_less_time_is_a_speed_up_and_csv_keeps_every_digit(aesbench, space):
    text = aesbench(f"{TABLE} --value seconds --speedup isa=paper --where cores=2 --format csv")
    _, zbkc = csv.DictReader(text.splitlines())
    assert float(zbkc["warps=4"]) == 1024 / 24e6
    assert float(zbkc["warps=4 speed-up"]) == pytest.approx(3)
    assert zbkc["warps=4 timing"] == "simulated"


@pytest.mark.parametrize(
    ("value", "speed_up"),
    [("seconds", 4), ("kernel_seconds", 4), ("cpu_seconds", 1), ("joules", 1)],
)
def test_more_threads_save_time_but_no_cpu_time_or_energy(aesbench, value, speed_up):
    save("run.csv", [line(threads=count, joules=1e-5) for count in (1, 4)])
    text = aesbench(f"table run.csv --value {value} --speedup threads=1 --format csv")
    _, four = csv.DictReader(text.splitlines())
    assert float(four[f"{value} speed-up"]) == pytest.approx(speed_up)


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_replaced_file_keeps_its_permissions(aesbench, space, mode):
    table = Path("table.md")
    table.touch()
    table.chmod(mode)
    aesbench(f"{TABLE} --output table.md")
    assert table.read_text()
    assert table.stat().st_mode & 0o777 == mode


def test_a_pipe_is_written_and_not_replaced(aesbench, space):
    os.mkfifo("pipe.txt")
    with open(os.open("pipe.txt", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        printed = aesbench(f"{TABLE} --output pipe.txt")
        assert pipe.read() == printed


def test_each_cell_says_how_it_was_found(aesbench):
    rows = [line(), line("qpu", timing="simulated"), line("gl", timing="emulated")]
    rows += [line("fpga", timing="extrapolated"), line("cuda", status="failed")]
    save("run.csv", rows)
    text = aesbench("table run.csv --columns kernel")
    assert cells(text)[1] == ["1.00", "*1.00", "!1.00", "~1.00", "failed"]
    assert "* simulated; ! emulated; ~ extrapolated" in " ".join(text.split())


def test_a_lone_column_names_its_unit_and_a_speed_up_has_its_interval(aesbench):
    save("run.csv", [line(rate=2e8), line("native", "aesni", rate=6e8)])
    assert cells(aesbench("table run.csv --speedup kernel=OpenSSL")) == [
        ["kernel", "MB/s"],
        ["openssl:evp", "200"],
        ["native:aesni", "600 (3.00x, 2.96 to 3.04)"],
    ]


def test_two_runs_are_never_averaged_and_a_wide_table_fits_the_page(aesbench):
    for name, rate in (("run.csv", 1e9), ("b.csv", 2e9)):
        save(name, [workload(burst=n, rate=rate) for n in range(1, 31)])
    text = aesbench("table run.csv b.csv --columns burst")
    assert max(map(len, text.splitlines())) <= 100
    assert (text.count("1.00"), text.count("2.00"), text.count("burst=30")) == (30, 30, 1)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("table run.csv --rows core", "did you mean 'vortex.cores'"),
        (f"{TABLE} --value stall", "did you mean 'stalls'"),
        (f"{TABLE} --value joules", "no row has `joules`"),
        (f"{TABLE} --speedup cores=3", "unknown value of cores '3'"),
        (f"{TABLE} --speedup cores=2 --value stalls", "has no speed-up"),
        (f"{TABLE} --columns cores", "only once"),
        (f"{TABLE} --output run.csv", "holds the results"),
        ("plot run.csv --output x.svg --heatmap cores", "two settings"),
        ("plot run.csv --output x.svg --figure-size 300x200", "1.5 to 30 inches"),
    ],
)
def test_bad_input_names_the_cause(aesbench, space, words, complaint):
    before = Path("run.csv").read_text()
    assert complaint in aesbench(words, 2)
    assert Path("run.csv").read_text() == before


def test_users_text_stays_text_in_latex_markdown_and_csv(aesbench):
    hostile = ["[1]*", "=\\typeout{RAN}\\end{tabular}", "$a_b^c$ & 5% #1 ~ <|> \"`--''", "é µ þ 中"]
    save("run.csv", [line(settings=f"openssl.library={name}") for name in hostile])
    table = "table run.csv --rows library --columns kernel --value seconds"
    assert "\\$a\\_b^c\\$ \\& 5% \\#1 \\~ \\<\\|\\>" in aesbench(f"{table} --format markdown")
    assert "\n'=\\typeout" in aesbench(f"{table} --format csv --output table.tex")
    Path("paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\showoutput"
        "\\begin{document}\\input{table}\\end{document}"
    )
    latex = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=batchmode", "paper"]
    result = subprocess.run(latex, capture_output=True)
    log = Path("paper.log").read_text(errors="replace")
    assert result.returncode == 0, log[-2000:]
    assert "Missing character" not in log and "\nRAN" not in log
    # The letters that TeX really set.
    printed = "".join(re.findall(r"^\.+\\O\w+/\S+ (\S)$", log, re.MULTILINE))
    for words in ("[1]*", "=\\typeout", "$ab^c$&5%#1~<|>\"`--''", "(U+4E2D)"):
        assert words in printed


def test_a_heat_map_fills_one_column_of_a_paper(aesbench, space):
    aesbench(f"{TABLE} --figure x.svg --figure-size column")
    assert 'width="237.6pt"' in Path("x.svg").read_text()
    assert {"isa=zbkc", "cores", "warps", "4.00", "192"} <= set(svg_texts())
    aesbench("plot run.csv --heatmap cores,isa --y stalls --output x.svg")
    assert {"warps=4", "zbkc", "0", "14"} <= set(svg_texts())


@pytest.mark.parametrize(("y", "tick"), [("counters.stalls", "14"), ("Clock_Hz", "200,000,000")])
def test_any_column_or_counter_can_be_the_y_axis(aesbench, space, y, tick):
    aesbench(f"plot run.csv --x cores --y {y} --where isa=zbkc --figure-size 9x7cm --output x.svg")
    assert tick in svg_texts()
    assert "paper" not in Path("x.svg").read_text()
    assert 'width="255.11811pt"' in Path("x.svg").read_text()


@pytest.mark.parametrize("rates", [(100e6, 101e6, 102e6), (10e6, 20e6, 120e6)])
def test_a_settings_axis_starts_from_zero(aesbench, rates):
    pairs = zip((1, 2, 12), rates, strict=True)
    save("run.csv", [line(settings=f"qpu.qpus={n}", rate=rate) for n, rate in pairs])
    aesbench("plot run.csv --x qpus --output x.svg")
    assert {"0", "20 MB/s", "40 MB/s", "60 MB/s", "80 MB/s"} <= set(svg_texts())


def test_a_series_keeps_its_colour_where_one_panel_was_disturbed(aesbench):
    kinds = ({}, {"cipher": "aes-128-ctr", "counters": "contended=1"})
    save("run.csv", [line(size=size, **kind) for kind in kinds for size in (16, 32)])
    aesbench("plot run.csv --output x.svg")
    assert "openssl:evp (contended)" in svg_texts()
    colours = set(re.findall(r"stroke: (#\w{6})", Path("x.svg").read_text()))
    assert colours - {"#000000", "#555555", "#dddddd"} == {"#0072b2"}


@pytest.fixture
def libraries(aesbench):
    kinds = (("openssl", 1e9), ("native", 2e9))
    save("run.csv", [line(it, size=size, rate=rate) for it, rate in kinds for size in (16, 64)])


def test_backends_stand_side_by_side(aesbench, libraries):
    text = aesbench("table run.csv --rows size --columns backend --speedup backend=openssl")
    assert "over openssl, with its 95% interval." in " ".join(text.split())
    assert cells(text)[:2] == [
        ["size", "openssl", "native"],
        ["16 B", "1.00", "2.00 (2.00x, 1.97 to 2.03)"],
    ]


@pytest.mark.parametrize(
    ("base", "cause"),
    [
        ("backend=openssl", "backend is not among the rows or columns"),
        ("cipher=aes-128-ecb", "no other cell has a counterpart at aes-128-ecb"),
    ],
)
def test_no_cell_is_silently_its_own_base(aesbench, libraries, base, cause):
    message = aesbench(f"table run.csv --rows size --speedup {base} --format csv", 2)
    assert f"{cause}; name the cell by kernel, size" in message


def test_a_total_says_how_long_its_pass_is(aesbench):
    save("run.csv", [workload(burst=1), workload(burst=4096, messages=4096)])
    assert "seconds for a pass of 2048 to 4096 messages" in aesbench(
        "table run.csv --value seconds"
    )
    assert "pass" not in aesbench("table run.csv")


@pytest.mark.parametrize(("status", "why"), [("ok", "did not record it"), ("failed", "only `ok`")])
def test_an_empty_column_says_why(aesbench, status, why):
    save("run.csv", [line(status=status)])
    assert why in aesbench("table run.csv --value joules", 2)
