"""What the report says, and against which baseline."""

import re
from pathlib import Path

import pytest
from aesbench.results.ratio import Ratio
from aesbench.text import units
from conftest import line, save, workload

SIZES = [16 << power for power in range(0, 21, 2)]
MODEL = {"timing": "simulated", "spread": 0}
XTS = {"cipher": "aes-256-xts"}
PI_3 = {"backend": "qpu", "settings": "qpu.board=pi3", **MODEL}
# A burst of n sectors takes 1 ms + n * 5.12 us. The Pi 3's 46.5 MB/s is passed at n = 170.
DISK = [
    workload("dm-crypt", n, length=512, launch=1e-3, rate=1e8, **PI_3, **XTS)
    for n in (64, 128, 256, 2048)
]


def said(aesbench, rows, more=""):
    save("run.csv", rows)
    return " ".join(aesbench(f"report run.csv --output run.md {more}").split())


def test_it_says_what_is_fastest_and_which_burst_is_enough(aesbench):
    ours = [
        workload(burst=n, backend="native", rate=r) for n, r in ((1, 5e8), (8, 2.9e9), (64, 3e9))
    ]
    text = said(aesbench, [*ours, *(workload(burst=n) for n in (1, 8, 64))])
    assert "native:evp is fastest, with 3 GB/s at burst 64. That is 3.00x the rate of" in text
    assert "openssl:evp (95% interval: 2.96 to 3.04)." in text
    assert "At the other end, openssl:evp is fastest, with 1 GB/s at burst 1" in text
    assert "Burst 8 is enough for native:evp to come near its peak, and takes 1.1 µs" in text
    page = Path("run.md").read_text()
    assert page.index("is fastest") < page.index("|")


def test_no_winner_is_named_while_any_interval_spans_a_tie(aesbench):
    """The runner-up is clearly behind, but the third is too noisy to rule out."""
    rates = (("a", 1e9, 0.001), ("b", 0.95e9, 0.001), ("c", 0.9e9, 0.2))
    text = said(aesbench, [line(name, rate=rate, spread=spread) for name, rate, spread in rates])
    assert "a:evp and c:evp are too close to call" in text
    assert "fastest" not in text
    assert "| A tie: a:evp and c:evp (measured) |" in Path("run.md").read_text()


def test_a_run_without_figures_says_so(aesbench):
    rows = [line(status="failed"), line("gl", timing="emulated")]
    assert "No case has figures that can be ranked" in said(aesbench, rows)


def test_xts_units_are_never_ranked_together(aesbench):
    kinds = (("a", ""), ("b", "message.xts_unit=512"), ("c", "message.xts_unit=4096"))
    rows = [
        line(it, settings=unit, rate=(at + 1) * 1e9, **XTS) for at, (it, unit) in enumerate(kinds)
    ]
    usual, short = said(aesbench, rows).split("Single messages: aes-256-xts encrypt xts_unit=512")
    assert "3.00x the rate of a:evp" in usual and "b:evp" not in usual
    assert "b:evp xts_unit=512 reaches 2 GB/s" in short


def test_a_disk_meets_the_bulk_rate_of_its_boards_cpu(aesbench):
    text = said(aesbench, DISK)
    assert (
        "Yes, from burst 256 at the latest. At burst 256 it reaches 56.7 MB/s, which is 1.2x"
        in text
    )
    assert "A call then takes 2.3 ms, while the baseline takes 11 µs for a message" in text
    assert (
        "It saves 92% of the host's CPU time. Its lead peaks at 2.0x, with 91.3 MB/s at burst 2048."
        in text
    )
    for words in ("lelegard/aesbench", "a Pi 3's Cortex-A53", "46.5 MB/s", "may pay sooner"):
        assert words in text


@pytest.mark.parametrize(
    ("settings", "choice", "cpu", "rate"),
    [
        ("qpu.board=pi0", "", "a Pi Zero's ARM1176", "22 MB/s"),
        ("", "", "a Pi 2's Cortex-A7", "21.7 MB/s"),
        ("qpu.board=pi3", "", "a Pi 3's Cortex-A53", "49 MB/s"),
        ("qpu.board=pi3", "--baseline published:pi4", "a Pi 4's Cortex-A72", "50.8 MB/s"),
        ("", "--baseline Published:Xeon-6348", "a Xeon Gold 6348", "1.64 GB/s"),
    ],
)
@pytest.mark.parametrize("make", [line, workload])
def test_a_pi_meets_its_own_cpu_unless_another_is_named(
    aesbench, make, settings, choice, cpu, rate
):
    row = make(backend="qpu", cipher="aes-128-cbc", settings=settings, **MODEL)
    text = said(aesbench, [row], choice)
    assert f"against OpenSSL on {cpu}" in text
    assert f"That rate is {rate}" in text


def test_an_unknown_published_cpu_gets_the_names_of_the_known_ones(aesbench):
    save("run.csv", DISK)
    assert "published:pi3" in aesbench("report run.csv --baseline published:pi33 --output x.md", 2)


def fpga(**more):
    return [line("fpga", size=n, fixed=3e-6, rate=1.5e9, **MODEL, **more) for n in SIZES]


def test_the_fpga_meets_aes_instructions_with_the_papers_plain_c_beside(aesbench):
    """3 us + n / 1500 MB/s is level with 1170 MB/s at 15,955 B, and with 11.4 MB/s at 35 B."""
    text = said(aesbench, fpga())
    assert "Yes, from about 16 KiB, judging by the CPU's rate in another cipher" in text
    assert "its rate in aes-128-ctr encrypt stands in" in text
    assert "In this cipher the CPU may be faster" in text
    assert "Yes, from about 35 B, against Zynq HLS report: plain C" in text


@pytest.mark.parametrize(
    ("cipher", "verdict", "source"),
    [
        ("aes-128-ctr", "16 KiB at the latest", "libgcrypt, commit ff2a647d"),
        (
            "aes-128-gcm",
            "2.6 KiB, judging by the CPU's rate in another cipher",
            "ThomasKaiser/sbc-bench",
        ),
    ],
)
def test_the_fpga_meets_the_same_cipher_if_that_was_published(aesbench, cipher, verdict, source):
    text = said(aesbench, fpga(cipher=cipher))
    assert f"Yes, from about {verdict}" in text
    assert source in text


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ({"cipher": "aes-192-ctr", **MODEL}, "its rate in aes-128-xts encrypt stands in"),
        ({"host": "cpu=ARM (implementer 0x41 part 0xd08);features=neon", **XTS}, "is 35.4 MB/s"),
        ({"host": "cpu=ARM (implementer 0x41 part 0xd08);features=aes neon"}, "Unknown"),
    ],
)
def test_the_nearest_published_cpu_is_found(aesbench, kind, words):
    assert words in said(aesbench, [line("qpu", fixed=1e-3, **kind)])


def test_a_file_from_the_board_is_a_baseline(aesbench):
    board = {"length": 512, "rate": 3e7, "host": "cpu=mine", **XTS}
    save("Pi.CSV", [workload("dm-crypt", n, **board) for n in (64, 128)])
    text = said(aesbench, DISK, "--baseline Pi.CSV")
    assert "Yes, from burst 128; not at 64" in text
    assert "against openssl:evp on mine, as measured?" in text
    assert "needs measured rows" in aesbench("report Pi.CSV --baseline run.csv --output x.md", 2)
    assert "'gone.csv': No such" in aesbench("report run.csv --baseline gone.csv --output x.md", 2)


def test_the_reference_run_shows_no_false_digits(aesbench):
    aesbench(f"report {Path(__file__).parents[3]}/results/reference/zen5.csv --output run.md")
    page = Path("run.md").read_text()
    assert "Yes, from about" in page
    figures = re.findall(r"(\d[\d.e+-]*)(?:x| [kKMG]i?B| [nµm]?s)\b", page)
    assert len(figures) > 50
    assert [it for it in figures if "e" in it or len(it.replace(".", "").strip("0")) > 3] == []


def test_figures_are_rounded_to_what_they_hold():
    assert units.about_size(8460) == "8.3 KiB"
    assert Ratio(4.425, 4.425, 4.425).rounded == "4.4x"
    assert Ratio(1.03, 1.01, 1.05).rounded == "1.03x (1.01 to 1.05)"
    assert Ratio(0.00942, 0.00938, 0.0176).rounded == "0.0094x (0.0094 to 0.018)"
    assert units.rate(1.234e9, units.digits_within(1.1e9, 1.3e9)) == "1.2 GB/s"
    assert units.rate(999.7e6) == "1 GB/s"


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        (
            fpga(cipher="aes-128-gcm")[:2],
            "No, up to 64 B, judging by the CPU's rate in another cipher.",
        ),
        (
            fpga(cipher="aes-128-gcm")[-1:],
            "the smallest compared, judging by the CPU's rate in another cipher.",
        ),
        (
            [{**it, "cipher": "aes-192-ctr"} for it in DISK[-1:]],
            "compared, judging by the CPU's rate in another cipher.",
        ),
        (
            fpga(cipher="aes-128-ctr")[:2],
            "No, up to 64 B, judging by the CPU's rate on long messages.",
        ),
        (DISK[:2], "No, up to burst 128, judging by the CPU's rate on long messages."),
        (DISK[-1:], "Yes, at burst 2048, the only one compared."),
    ],
)
def test_every_verdict_says_what_weakens_it(aesbench, rows, verdict):
    text = said(aesbench, rows)
    assert verdict in text
    assert ("it may still pay" in text) == verdict.startswith("No")


@pytest.mark.parametrize("make", [line, workload])
@pytest.mark.parametrize(
    ("rival", "saves"), [({}, True), ({"threads": 2}, False), ({"backend": "gl", **MODEL}, False)]
)
def test_host_cpu_is_saved_only_against_one_core(aesbench, make, rival, saves):
    rows = [make(backend="qpu", **MODEL), make(**rival)]
    text = said(aesbench, rows, f"--baseline {rows[1]['backend']}")
    assert "Does offloading to qpu:evp" in text
    assert ("It saves 90% of the host's CPU time" in text) == saves
    assert bool(re.search(r"\| \d+% \|", Path("run.md").read_text())) == saves


def test_noise_does_not_make_a_burst_enough(aesbench):
    text = said(aesbench, [workload(burst=1, rate=7e8, spread=0.5), workload(burst=8)])
    assert "At burst 1, openssl:evp gives 70% of its peak" in text
    assert "too noisy to tell" in text
    assert "is enough" not in text


def test_a_sentence_names_its_machine_once(aesbench):
    kinds = (("a", 2e9), ("b", 1e9))
    rows = [line(it, rate=rate, host=f"cpu={cpu}") for cpu in ("X1", "X2") for it, rate in kinds]
    assert "On X2 (measured), a:evp is fastest" in said(aesbench, rows)
    save("again.csv", [line("a", host="cpu=X2")])
    text = " ".join(aesbench("report run.csv again.csv --output run.md").split())
    assert "On X2 (measured), a:evp (X2) (run.csv) is fastest" in text


@pytest.mark.parametrize("make", [line, workload])
def test_the_baseline_is_not_set_against_itself(aesbench, make):
    text = said(aesbench, [make(backend=it, **MODEL) for it in ("qpu", "fpga")], "--baseline qpu")
    assert "Does offloading to fpga" in text
    assert "Does offloading to qpu" not in text
    assert "qpu:evp reaches 1 GB/s" in text


def test_a_kernel_that_failed_is_named_first_and_never_recommended(aesbench):
    mine = {"backend": "plugin", "kernel": "mine", "settings": "plugin.library=a.so", "rate": 9e9}
    failed = line(**mine, size=4096, status="failed", note="wrong output")
    text = said(aesbench, [line(**mine), failed, workload(**mine), line(), workload()])
    opening, _, rest = text.partition("wrong output).")
    assert opening.startswith("Failed - plugin:mine library=a.so failed 1 case")
    assert "openssl:evp reaches" in rest
    assert "mine" not in rest
    assert "| plugin:mine library=a.so, measured" not in Path("run.md").read_text()
    assert "failed a case" in aesbench("report run.csv --output x.md --baseline plugin", 2)

    mended = line(**mine, versions="method=1;library_sha256=bb")
    assert "plugin:mine library=a.so is fastest" in said(aesbench, [failed, mended, line()])


def test_a_file_is_the_same_however_much_of_its_path_a_row_shows(aesbench):
    def mine(path, **more):
        versions = "method=1;library_sha256=aa"
        return line("plugin", "mine", settings=f"plugin.library={path}", versions=versions, **more)

    failed = mine("new/a.so", size=4096, status="failed")
    assert "fastest" not in said(aesbench, [failed, mine("a.so", rate=9e9), line()])
    save("two.csv", [mine("new/a.so", size=4096), mine("a.so")])
    assert "new/" not in aesbench("table two.csv")


def test_a_tie_gives_its_range(aesbench):
    rates = {"a": 0.74e9, "b": 0.72e9, "c": 1.2e9}
    rows = [workload(backend=name, rate=rate, spread=0.45) for name, rate in rates.items()]
    assert "too close to call, with 720 MB/s to 1.2 GB/s" in said(aesbench, rows)
    assert "| 720 MB/s to 1.2 GB/s | 1.8 Mmsg/s to 3 Mmsg/s |" in Path("run.md").read_text()


def test_an_answer_says_the_size_of_the_pass(aesbench):
    text = said(aesbench, [workload(keys=1), workload(keys=2048)])
    assert "Each case used 2048 messages (800 KiB)." in text
    text = said(aesbench, [workload(keys=1), workload(keys=65536, messages=65536)])
    assert "(800 KiB) under 1 key, and 65536 messages (25 MiB) under 65536 keys. So" in text


def test_only_a_near_name_is_suggested(aesbench):
    save("run.csv", [line()])
    words = "report run.csv --output x.md --baseline"
    assert "did you mean 'openssl'" in aesbench(f"{words} opensl", 2)
    assert "unknown baseline 'pi5'; the choices are" in aesbench(f"{words} pi5", 2)
