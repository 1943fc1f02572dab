import os
import shutil
from pathlib import Path

import pytest
from conftest import line, paced, save, workload
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

SIZES = [16 << power for power in range(0, 21, 2)]
HOSTILE = "<img src=x onerror=document.title=1></script>|$\\frac$"


@pytest.fixture
def results(aesbench):
    """The card is 90 us behind at first and gains 0.9 ns a byte, so it is even at 100,000 bytes."""
    model = {"timing": "simulated", "spread": 0}
    kinds = [
        {"spread": 0},
        {
            "backend": "cuda",
            "kernel": "t",
            "fixed": 90e-6,
            "rate": 1e10,
            "spread": 0,
            "device": HOSTILE,
        },
        {"backend": "qpu", "kernel": "f", "fixed": 2e-4, "rate": 9e7, **model},
        {"backend": "vortex", "kernel": HOSTILE, "fixed": 1e-5, "rate": 5e11, **model},
        {"backend": "gl", "kernel": "c", "fixed": 1e-9, "rate": 1e12, "timing": "emulated"},
    ]
    save("run.csv", [line(size=size, **kind) for kind in kinds for size in SIZES])


def sections(aesbench, more=""):
    aesbench(f"report run.csv --output run.md {more}")
    return Path("run.md").read_text().split("\n## ")[1:]


def test_the_report_leads_with_the_answers(aesbench, results):
    pays, fastest, *_ = sections(aesbench)
    cuda, qpu, vortex = pays.splitlines()[-3:]
    for answer in (
        "Yes, from about 98 KiB",
        "90 µs",
        "| 99% |",
        "| 100000 |",
        "openssl:evp on one",
    ):
        assert answer in cuda
    assert "Rixen 2019: OpenSSL on the ARM core" in qpu
    assert "a stand-in for the host of Vortex's card" in vortex
    assert "| 16 B to 64 KiB | openssl:evp, measured" in fastest
    assert "| 256 KiB to 16 MiB | cuda:t, measured" in fastest
    assert "gl:c" not in pays + fastest
    assert "<img" not in pays.replace("\\<", "")


def test_the_report_says_where_the_time_goes(aesbench):
    counters = "launch_seconds=1e-5;copy_seconds=3e-5"
    save("run.csv", [line(size=1000, fixed=1e-4, counters=counters)])
    assert "| 101 µs | 10 µs | 30 µs | 41 µs | 20 µs |" in sections(aesbench)[2]


def test_a_baseline_can_be_named(aesbench, results):
    assert "No, up to 16 MiB" in sections(aesbench, "--baseline OpenSSL")[0].splitlines()[-2]
    assert sections(aesbench, "--baseline published:rixen")[0].count("Rixen 2019") == 3
    assert "did you mean 'cuda:t'" in aesbench("report run.csv --output x.md --baseline cuda:y", 2)


def test_shards_join_and_reruns_stay_apart(aesbench):
    for name, size in (("a.csv", 16), ("b.csv", 32), ("c.csv", 16)):
        save(name, [line(size=size)])
    aesbench("report a.csv b.csv --output joined.md")
    aesbench("report a.csv c.csv --output apart.md")
    assert (
        "| openssl:evp | aes-128-ecb encrypt | chip | measured | 16 B to 32 B"
        in Path("joined.md").read_text()
    )
    assert "openssl:evp (c.csv)" in Path("apart.md").read_text()


def test_a_users_program_is_shown_as_theirs(aesbench):
    shutil.copy(Path(__file__).with_name("release-1.csv"), "run.csv")
    page = "".join(sections(aesbench))
    assert "| qpu user's program aes\\_qpu.qasm | aes-128-ecb encrypt | simulated |" in page
    assert "| qpu:ttable" not in page.replace("| qpu:ttable cannot", "")
    assert "TMU" not in page
    Path("run.csv").write_text(Path("run.csv").read_text().replace("qpu.program=aes_qpu.qasm", ""))
    assert "TMU" in "".join(sections(aesbench))


def test_sizes_are_ranked_only_on_like_work(aesbench):
    gcm = {"cipher": "aes-128-gcm"}
    card = line("cuda", fixed=1e-9, rate=1e10, **gcm)
    save("run.csv", [line(settings="message.gcm_aad=65536", rate=1e7, **gcm), card])
    pays, fastest, *_ = sections(aesbench)
    assert "Unknown: no baseline" in pays
    assert fastest.count("no rival") == 2


def test_a_verdict_names_what_makes_it_unsure(aesbench):
    card = line("cuda", fixed=1e-9, rate=1e10, spread=0)
    save("run.csv", [line(counters="throttled=1"), card])
    assert "(unsure: one sample, throttled)" in sections(aesbench)[0]


def test_a_lead_that_does_not_last_is_not_denied(aesbench):
    card = [line("cuda", size=16, fixed=1e-9, rate=1e10), line("cuda", fixed=1e-9, rate=1e8)]
    save("run.csv", [line(size=16), line(), *card])
    assert "Not at 1 KiB, though it does at 16 B" in sections(aesbench)[0]


def test_shards_under_different_masks_stay_apart(aesbench):
    for name, size, versions in (("a", 16, ""), ("b", 32, "x_mask=unset"), ("run", 64, "x_mask=0")):
        save(f"{name}.csv", [line(size=size, versions=versions)])
    series = sections(aesbench, "a.csv b.csv")[-1]
    assert "| openssl:evp | aes-128-ecb encrypt | chip | measured | 16 B to 32 B" in series
    assert "| openssl:evp x\\_mask=0 | aes-128-ecb encrypt | chip | measured | 64 B" in series


@pytest.mark.parametrize(("width", "least_chart"), [(375, 300), (1280, 900)])
def test_the_page_works_offline_on_a_phone_and_a_desk(aesbench, results, width, least_chart):
    cases = [(burst, keys) for burst in (1, 32) for keys in (1, 2)]
    save("more.csv", [workload(f"{HOSTILE}@0123abcd", *it, rate=1e9 / it[1]) for it in cases])
    aesbench("report run.csv more.csv --output run.html")
    save("load.csv", [paced(gbits, 1e-6 * gbits, label=HOSTILE) for gbits in (1, 2, 4)])
    runs = [line(rate=1e9 if at < 2 else 7e8, label=f"{at}{HOSTILE}") for at in range(4)]
    save("trend.csv", runs)
    aesbench("report load.csv trend.csv --output more.html")
    options = webdriver.ChromeOptions()
    for flag in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
    ):
        options.add_argument(flag)
    options.add_experimental_option(
        "mobileEmulation", {"deviceMetrics": {"width": width, "height": 700, "touch": False}}
    )
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as page:
        page.get(Path("run.html").absolute().as_uri())

        def accelerators():
            cells = page.find_elements("css selector", "section.table:first-of-type td:first-child")
            return [cell.text.split(":")[0] for cell in cells if cell.is_displayed()]

        def texts(selector):
            return [node.text for node in page.find_elements("css selector", selector)]

        def colours(label):
            marks = f"document.querySelectorAll('text[data-tip^=\"{label}\"]')"
            return set(page.execute_script(f"return [...{marks}].map(m => m.getAttribute('fill'))"))

        assert page.execute_script("return document.documentElement.scrollWidth") <= width
        assert page.title == "aesbench report"
        assert page.find_elements("tag name", "img") == []
        page.execute_script(
            "arguments[0].click()", page.find_element("xpath", "//button[.='Peak rate']")
        )
        assert accelerators() == ["qpu", "cuda", "vortex"]
        assert texts("article h2") == [
            f"{HOSTILE}@0123abcd: aes-128-ecb encrypt",
            "Single messages: aes-128-ecb encrypt",
        ]
        assert texts("#charts h2") == [
            "Rate against size",  # for the emulated series, which no answer's chart has
            "Rate against burst",
            "Rate against keys",
            "Median latency against rate",
            "Where the time goes, in shares",
        ]
        # The first answer and its chart come before any table, and fill the width.
        chart = page.find_element("css selector", "header svg").rect
        assert chart["y"] < page.find_element("tag name", "table").rect["y"]
        assert least_chart < chart["width"] <= width
        before = colours("cuda:t")
        assert len(before) == 1 and before != colours("openssl:evp")
        page.find_element("id", "text").send_keys("CUDA")
        assert accelerators() == ["cuda"]
        assert colours("cuda:t") == before
        mark = page.find_elements("css selector", "#charts text[data-tip]")[-1]
        page.execute_script("arguments[0].scrollIntoView({block: 'center'})", mark)
        webdriver.ActionChains(page).move_to_element(mark).perform()
        assert "16 MiB: 9.49 GB/s" in page.find_element("id", "tip").text

        page.get(Path("more.html").absolute().as_uri())
        assert page.execute_script("return document.documentElement.scrollWidth") <= width
        assert texts("h1") == [f"The rate of openssl:evp fell by 30% at 2{HOSTILE}"]
        assert "-30%" in texts("header svg text")
        assert {"4 Gbit/s", "Offered load"} <= set(texts("article svg text"))
        assert page.find_elements("tag name", "img") == []
        assert page.get_log("browser") == []


def test_a_plot_labels_its_series_and_timings(aesbench, results):
    aesbench("plot run.csv --output run.svg --published rixen --y latency")
    picture = Path("run.svg").read_text()
    for text in ("cuda:t", "simulated", "emulated", "published", "4 KiB", "1 ms", "$\\frac$"):
        assert f"{text}<" in picture


@pytest.mark.parametrize(("name", "magic"), [("x.PNG", b"\x89PNG"), ("x.pdf", b"%PDF")])
def test_a_setting_can_be_the_x_axis(aesbench, name, magic):
    save("run.csv", [line(settings=f"qpu.qpus={n}", rate=n * 1e6) for n in (1, 2, 12)])
    aesbench(f"plot run.csv --x qpus --output {name}")
    assert Path(name).read_bytes().startswith(magic)


def test_a_failure_keeps_the_earlier_picture(aesbench):
    Path("x.png").write_text("earlier")
    Path("empty.csv").touch()
    assert "empty.csv: the file is empty" in aesbench("plot empty.csv --output x.png", 2)
    assert Path("x.png").read_text() == "earlier"
    assert sorted(os.listdir()) == ["empty.csv", "x.png"]


def test_two_runs_in_one_file_are_refused(aesbench):
    save("run.csv", [line(), line(rate=2e9)])
    assert "two rows for openssl:evp" in aesbench("report run.csv --output x.md", 2)
