"""Is an engine worth it? All rows here are test data: no engine was measured for them."""

import csv
import io
from pathlib import Path

import aesbench as package
import pytest
from conftest import line, save, workload

CBC, XTS = "aes-128-cbc", "aes-256-xts"
SIZES = (256, 1024, 4096, 16384, 65536)
ADIANTUM = "adiantum(xchacha12-simd,aes-aesni,nhpoly1305-avx2)"
NO_FIGURES = dict.fromkeys(
    ("timing", "seconds", "bytes_per_second", "ci_low", "ci_high", "cpu_seconds"), ""
)


def case(size, seconds, cpu_seconds, **more):
    """The times are for one message. A sweep with --depth makes the size N the workload Nx1."""
    more = {"cipher": CBC, "depth": 1, **more}
    row = workload(f"{size}x1", burst=1, length=size, rate=size / seconds, **more)
    return row | {"cpu_seconds": cpu_seconds * row["messages"], "latency_p50_seconds": ""}


def cpu(rate=1e9, sizes=SIZES, **more):
    return [case(size, size / rate, size / rate, **more) for size in sizes]


def driver(name, kind, row):
    names = {"backend": "linux", "kernel": "af-alg", "settings": f"linux.driver={name}"}
    blank = {"kernel_seconds": "", "kernel_bytes_per_second": "", "cycles_per_byte": ""}
    return (
        row | names | blank | {"device_kind": kind, "device": name if kind == "engine" else "chip"}
    )


def engine(depths=(1, 4, 16), name="cbc-aes-card", cpu_cost=2e-6, silent_up_to=0, **more):
    """It has 4 GB/s, and requests in flight share a wait of 96 us. Without a `cpu_cost` it polls.

    So against 1 GB/s it breaks even at 96 us / 0.75 ns / depth: 128,000 B over the depth.
    """
    rows = []
    for depth in depths:
        for size in SIZES:
            seconds = 96e-6 / depth + size / 4e9
            counters = f"interrupts={2048 * (size > silent_up_to)}"
            row = case(size, seconds, cpu_cost or seconds, depth=depth, counters=counters, **more)
            rows.append(driver(name, "engine", row))
    return rows


def said(aesbench, rows, more=""):
    save("run.csv", rows)
    return " ".join(aesbench(f"report run.csv --output run.md {more}").split())


def test_one_answer_gives_the_size_the_depth_and_the_cpu_time_freed(aesbench):
    text = said(aesbench, [*cpu(), *engine()])
    assert text.count("Does it pay") == 1
    assert "Does offloading" not in text
    for sentence in (
        "Is linux:af-alg driver=cbc-aes-card worth it?",
        "Its output was right in all 15 cases. It raised interrupts, so it was used.",
        "At depth 1: no, up to 64 KiB. At depth 4: yes, from about 31 KiB",  # 32,000 B
        "At depth 16: yes, from about 7.8 KiB",  # 8,000 B
        "with 2.93 GB/s at 64 KiB and depth 16, where a call takes 360 µs",  # 16 of 22.4 us each
        "It frees 97% of the CPU's time at 64 KiB and depth 1, and some from 4 KiB.",  # 2 of 65.5
        "At 64 KiB it outruns even all 2 of the host's CPUs",
    ):
        assert sentence in text
    assert text.endswith(
        "can beat one core from about 7.8 KiB, at depth 16. It frees up to 97% of the CPU's time."
    )
    assert "256x1" not in text
    assert Path("run.md").read_text().count("Yes, from about 7.8 KiB") == 1  # in the table


def test_polling_counts_as_cpu_time(aesbench):
    text = said(aesbench, [*cpu(), *engine(depths=[1], cpu_cost=0)])
    assert "no, up to 64 KiB" in text
    assert "even at 64 KiB and depth 1, driving it takes 1.7x the CPU time" in text  # 112 / 65.5
    assert text.endswith("It is slower than one core. It frees no CPU time.")
    assert "It frees 66% of" in said(aesbench, [*cpu(), *engine(cpu_cost=0)])  # 22.4 of 65.5


def test_a_slower_engine_may_still_free_the_cpu(aesbench):
    text = said(aesbench, [*cpu(), *engine(depths=[1])])
    assert text.endswith("It is slower than one core. It frees up to 97% of the CPU's time.")


def test_the_am62l_loses_to_its_cpu_unless_that_lacks_aes_instructions(aesbench):
    """TI's published rates, in processor-sdk-doc#652, as plain sizes. TI gives no CPU time."""

    def rows(rates, **more):
        return [
            line(size=size, rate=1e6 * rate, cipher=CBC, cpu_seconds="", **more)
            for size, rate in zip((16, 1024, 16384), rates, strict=True)
        ]

    its_engine = [driver("test-data", "engine", row) for row in rows((0.28, 17.2, 112))]
    with_aes, without = rows((86.9, 801, 917)), rows((28.0, 39.1, 39.0), kernel="no-aes")
    text = said(aesbench, [*its_engine, *with_aes, *without])
    assert "no, up to 16 KiB. Its best is 0.122x" in text
    assert "Its interrupts could not be counted" in text
    assert text.endswith("It is slower than one core.")
    # It loses 33.3 us at 1 KiB and gains 273.8 at 16 KiB, so it breaks even at 2,690 B.
    assert "yes, from about 2.6 KiB" in said(aesbench, [*its_engine, *without])


def test_an_engine_that_failed_is_never_recommended_and_bars_no_other_driver(aesbench):
    *right, last = engine()
    wrong = last | NO_FIGURES | {"status": "failed", "note": "wrong output at byte 0 of 65536"}
    kernels_own = [driver("cbc-aes-ce", "cpu", row) for row in cpu()]
    text = said(aesbench, [*kernels_own, *right, wrong, *engine(name="cbc-aes-other")])
    about_it, about_the_other = text.split("Is linux:af-alg driver=")[1:]
    assert "failed 1 case" in about_it
    assert "wrong output at byte 0" in about_it
    assert about_it.endswith("No. It failed, so do not trust it with data. ")
    assert text.count("cbc-aes-card") == 2  # the title, and the failure
    assert "against linux:af-alg driver=cbc-aes-ce on" in about_the_other
    assert "two system calls" in about_the_other


def test_a_kernels_engine_meets_the_kernels_cpu_and_then_the_libraries(aesbench):
    kernels_own = [driver("cbc-aes-ce", "cpu", row) for row in cpu()]
    text = said(aesbench, [*kernels_own, *cpu(rate=9e9), *engine()])
    assert "against linux:af-alg driver=cbc-aes-ce on" in text
    assert "At depth 16: yes, from about 7.8 KiB" in text
    assert "call a library instead. Against openssl:evp on one, 2 CPUs, at depth 16: no, up" in text
    assert "at depth 16, but not a library in user space. It frees up to 97%" in text
    assert "library instead" not in said(aesbench, [*kernels_own, *engine()])
    assert "It is slower" in said(
        aesbench, [*kernels_own, *cpu(rate=9e9), *engine()], "--baseline openssl"
    )


def test_no_time_is_said_to_be_freed_against_a_cpu_that_had_to_wait(aesbench):
    assert "frees" not in said(aesbench, [*cpu(counters="contended=1"), *engine()])


def test_an_engine_that_answered_only_some_messages_is_doubted(aesbench):
    rows = [row | {"counters": "interrupts=164"} for row in engine(depths=[1, 16])]
    text = said(aesbench, [*cpu(), *rows[:5]])
    assert "as few as 8% of the messages raised one, so the CPU probably did the rest" in text
    assert "unsure: partly on the CPU" in text
    assert "as few as" not in said(aesbench, [*cpu(), *rows[5:]])


def test_work_that_fell_back_to_the_cpu_is_not_the_engines(aesbench):
    rows = engine(depths=[16], silent_up_to=1024)
    rows[0] = driver("cbc-aes-card", "engine", case(256, 1e-8, 1e-9, depth=16)) | {
        "counters": "interrupts=0"
    }
    text = said(aesbench, [*cpu(), *rows])
    assert "Up to 1 KiB it raised no interrupt, so the work probably fell back to the CPU" in text
    assert "Its best is 2.93x" in text
    assert "frees up to 97%" in text
    ranking = Path("run.md").read_text().split("## The fastest on each workload")[1]
    (at_256,) = [it for it in ranking.split("\n## ")[0].splitlines() if " 256x1 " in it]
    assert "cbc-aes-card" not in at_256

    text = said(aesbench, [*cpu(), *engine(silent_up_to=65536)])
    assert "Does it pay" not in text
    assert text.endswith("Unknown: nothing shows that the engine did the work.")


def test_emulated_rows_say_that_it_was_right_and_used_but_nothing_of_speed(aesbench):
    rows = [row | {"timing": "emulated"} for row in (*cpu(), *engine(silent_up_to=256))]
    assert said(aesbench, rows) == (
        "Is linux:af-alg driver=cbc-aes-card worth it? - Its output was right in all 15 cases. Up "
        "to 256 B it raised no interrupt, so the work probably fell back to the CPU. Those cases "
        "do not count. It was used in the others. - Its output was right. Its speed is "
        "unknown, since its times are emulated."
    )


def test_the_one_line_says_what_it_rests_on(aesbench):
    text = said(aesbench, engine(host="cpu=ARM (implementer 0x41 part 0xd08);cpus=4", spread=0))
    assert "on a published rate, so measure the CPU too. This is unsure: one sample." in text


def test_it_meets_only_the_cpu_of_its_own_host(aesbench):
    text = said(aesbench, [*cpu(host="cpu=other;cpus=2"), *engine()])
    assert "Unknown: no CPU ran the same cases" in text


def test_a_cpu_with_bursts_in_flight_is_the_baseline_if_it_used_one_core(aesbench):
    deep = cpu(rate=8e9, backend="dpdk", depth=4)
    assert "It is slower than one core" in said(aesbench, [*cpu(), *deep, *engine()])
    on_four_cores = [row | {"cpu_seconds": 4 * row["seconds"]} for row in deep]
    assert "It can beat one core" in said(aesbench, [*cpu(), *on_four_cores, *engine()])


def test_a_workload_is_judged_along_its_bursts(aesbench):
    device = {"backend": "dpdk", "settings": "dpdk.device=0000:3d:01.0", "device_kind": "engine"}
    rows = [workload(burst=burst, depth=1) for burst in (1, 32, 256)]
    rows += [
        workload(burst=burst, depth=depth, launch=96e-6 / depth, rate=4e9) | device
        for depth in (1, 16)
        for burst in (1, 32, 256)
    ]
    text = said(aesbench, rows)
    assert "Does it pay in aes-128-ecb encrypt, on esp-imix, against openssl:evp" in text
    assert "At depth 16: yes, from burst 32; not at 1." in text  # 400 B need 20 in a burst
    assert "Its output was right in all 6 cases. - " in text


@pytest.mark.parametrize(
    ("pauses_above", "sentence"),
    [
        (0, "This one paused, which suggests that it waits for a device. - "),
        (256, "Up to 256 B it did not, so there it probably ran on the CPU."),
        (65536, "This one never paused to wait for a device"),
    ],
)
def test_a_provider_gets_an_engines_answer(aesbench, pauses_above, sentence):
    provider = {"backend": "openssl", "settings": "openssl.provider=qat", "device_kind": ""}
    rows = [
        row | provider | {"counters": f"pauses={int(size > pauses_above)}"}
        for row, size in zip(engine(depths=[16]), SIZES, strict=True)
    ]
    text = said(aesbench, [*cpu(), *rows])
    assert sentence in text
    assert "yes, from about 7.8 KiB" in text


def test_the_rows_of_a_real_provider_get_that_answer(aesbench):
    ours = Path(package.program.this_program()).with_name("aesbench.so")
    aesbench(
        f"--backend openssl,native --set openssl.provider={ours},default --sizes 64,4K "
        "--depth 1,2 --min-time 100us --repetitions 2 --output run.csv"
    )
    text = " ".join(aesbench("report run.csv --output run.html").split())
    assert text.count("worth it?") == 1
    assert "provider=aesbench.so worth it? - Its output was right in all 4 cases." in text
    assert "against the fastest of 2 series" in text or "against native" in text


@pytest.fixture
def disk(aesbench):
    adiantum = [driver(ADIANTUM, "cpu", row) for row in cpu(rate=5e9, cipher="adiantum")]
    return [*cpu(cipher=XTS), *adiantum, *engine(name="xts-aes-card", cipher=XTS)]


def test_adiantum_is_the_rival_of_xts(aesbench, disk):
    on_four_cores = [
        driver("many", "cpu", case(65536, 1e-6, 4e-6, cipher="adiantum", depth=4)),
    ]
    text = said(aesbench, [*disk, *on_four_cores])
    assert "adiantum (256-bit key) on one core outruns it in every case compared, with 5 GB" in text
    assert "at depth 16, but not the CPU at its best." in text
    assert text.count("pick adiantum (256-bit key): ") == 1
    assert f"driver={ADIANTUM} runs it at 5 GB/s" in text.replace("- ", "-")
    without = [row for row in disk if row["cipher"] == XTS]
    assert "No rival cipher was compared. To add one, measure adiantum" in said(aesbench, without)


@pytest.mark.parametrize(
    ("row", "rate", "source"),
    [
        # 900 MHz over 10.615 cycles a byte
        ({"backend": "qpu", "timing": "simulated", "spread": 0}, "84.8", "Crowley and Biggers"),
        # 106.8 MiB/s
        ({"backend": "gl", "host": "cpu=ARM (implementer 0x41 part 0xd08)"}, "112", "keks24"),
    ],
)
def test_a_pis_disk_verdict_meets_a_published_rate_of_adiantum(aesbench, row, rate, source):
    text = said(aesbench, [workload(cipher=XTS, launch=1e-9, rate=6e7, **row)])
    assert f"on one core outruns it in every case compared, with {rate} MB/s (as publ" in text
    assert source in text


def cells(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_drivers_name_survives_the_other_commands(aesbench, disk):
    save("run.csv", disk)
    where = f"--where driver={ADIANTUM},xts-aes-card,size=64K"
    found = cells(aesbench(f"table run.csv --rows driver,size --format csv {where}"))
    assert {row["driver"] for row in found} == {ADIANTUM, "xts-aes-card"}
    words = "table run.csv --rows kernel --speedup kernel=openssl --where size=64K --format csv"
    ratios = {it["depth"]: it["bytes_per_second speed-up"] for it in cells(aesbench(words))}
    assert float(ratios["16"]) == pytest.approx(65.536 / 22.384)
    labels = [text.get_text() for text in package.plot("run.csv").legends[0].get_texts()]
    assert any(ADIANTUM in label.replace("\n", "") for label in labels)
    found = cells(aesbench("compare run.csv run.csv --format csv"))
    assert {row["verdict"] for row in found} == {"same"}
    assert sum(ADIANTUM in row["case"] for row in found) == len(SIZES)

    Path("side").write_text("#!/bin/sh\ncat run.csv\n")
    Path("side").chmod(0o755)
    found = cells(aesbench("gate --baseline ./side --candidate ./side --format csv"))
    assert sum(ADIANTUM in row["case"] and row["gate"] == "pass" for row in found) == len(SIZES)


def test_a_fall_back_shows_in_a_table_and_is_no_gain_in_a_comparison(aesbench):
    save("old.csv", engine(depths=[1]))
    save("new.csv", engine(depths=[1], silent_up_to=256))
    assert "# the engine raised no interrupt" in " ".join(aesbench("table new.csv").split())
    found = cells(aesbench("compare old.csv new.csv --format csv", 4))
    assert [row["verdict"] for row in found] == ["not comparable", *["same"] * 4]
