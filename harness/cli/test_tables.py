"""A sweep's table of a design space, and its verdict."""

import contextlib
import os
import pty
import subprocess

QUICK = "--min-time 100us --repetitions 2"


def on_a_terminal(program, words):
    """The lines that stay on the screen once the progress bar is erased."""
    screen, terminal = pty.openpty()
    command = [program, *words.split()]
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        # Reading ends in an error, once the program has closed its side.
        with contextlib.suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert process.returncode == 0
    lines = (line.rpartition("\x1b[K")[2] for line in shown.decode().split("\r\n"))
    return list(filter(None, lines))


def test_settings_go_down_the_side(aesbench, qpu):
    words = f"{qpu} --sizes 1K --set qpu.qpus=1..12:+1 --set qpu.mhz=100..400:+100"
    text = aesbench(words).stdout.decode()
    legend, _, title, heading, *lines = text.splitlines()
    assert legend.startswith("qpu:fixsliced  simulated: VideoCore IV")
    assert title == "aes-128-ecb encrypt, 1 KiB"
    assert heading.split() == ["mhz", "qpus", "end", "to", "end", "(kernel)"]
    shapes = [[str(mhz), str(qpus)] for mhz in (100, 200, 300, 400) for qpus in range(1, 13)]
    assert [line.split()[:2] for line in lines] == shapes
    assert max(map(len, text.splitlines())) <= 100
    last = aesbench(f"{qpu} --sizes 1K --set qpu.qpus=12,qpu.mhz=400").stdout.decode()
    assert lines[-1].split()[2:] == last.split()[-4:]


def test_too_many_settings_for_the_page_are_numbered(aesbench, qpu):
    names = (
        "dma_store_vector_ns",
        "dma_load_vector_ns",
        "register_launch_us",
        "tmu_latency_clocks",
    )
    settings = " ".join(f"--set qpu.{name}=10,20" for name in (*names, "copy_in_words_mbps"))
    lines = aesbench(f"{qpu} --sizes 16 {settings}").stdout.decode().splitlines()
    assert max(map(len, lines)) <= 100
    assert [line.split()[0] for line in lines[-33:]] == ["series", *map(str, range(1, 33))]
    assert any(line.startswith("series 32: qpu:fixsliced copy_in_words_mbps=20") for line in lines)


def test_many_series_over_keys_and_bursts_fit_the_page(aesbench):
    words = (
        "--backend openssl --workload 64x1 --messages 8 --keys 1,2 --burst 1,2 --threads 1..6:+1"
    )
    lines = aesbench(f"{words} {QUICK}").stdout.decode().splitlines()
    assert max(map(len, lines)) <= 100
    assert lines[3].split()[:3] == ["keys", "burst", "threads"]
    assert lines[27].split()[:3] == ["2", "2", "6"]


def test_the_verdict_names_the_fastest_and_leaves_offloading_to_the_report(program, qpu):
    fastest, offload = on_a_terminal(program, f"{qpu} --sizes 1K,64K --set qpu.qpus=1,12")
    assert "64 KiB: qpu:fixsliced qpus=12 is fastest at" in fastest
    assert "to see whether offloading pays" in offload


def test_the_verdict_never_ranks_a_model_against_this_cpu(program, qpu):
    fastest, _ = on_a_terminal(program, f"{qpu} --backend openssl:evp --sizes 256 {QUICK}")
    assert "256 B: openssl:evp peaks at" in fastest
    assert "qpu" not in fastest


def test_the_verdict_follows_one_size_along_its_bursts(program, qpu):
    fastest, _ = on_a_terminal(program, f"{qpu} --sizes 16,64K --burst 1,2 --messages 2")
    assert "16x1 keys=1 burst=2 messages=2, in a pass of 32 B: qpu:fixsliced peaks at" in fastest


def test_only_a_terminal_gets_the_verdict(aesbench):
    assert aesbench(f"--backend openssl --sizes 16 {QUICK}").stderr == b""


def test_the_verdict_names_no_winner_of_a_tie_and_ranks_no_unlike_work(aesbench, program, qpu):
    tie, _ = on_a_terminal(program, f"{qpu} --sizes 1K --set qpu.runaway_clocks=9000000,8000000")
    assert "too close to call" in tie
    words = "--backend openssl --cipher aes-128-xts --sizes 4K --set message.xts_unit=16,4096"
    (alone,) = on_a_terminal(program, f"{words} {QUICK}")
    assert "xts_unit=16 peaks at" in alone
    assert alone.endswith("`aesbench report` has the other cases")
