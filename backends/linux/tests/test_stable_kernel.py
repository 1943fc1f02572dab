"""The backend on the kernel of this Debian release, which reaches engines."""

import hashlib
import re
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from machine import ENGINE, PROGRAM, Machine, driver_of, pairs

CAVP = Path("/usr/lib/python3/dist-packages/cryptography_vectors/ciphers/AES")
VECTORS = [CAVP / "CBC/CBCMMT192.rsp", CAVP / "CCM/VNT128.rsp", CAVP / "CCM/VTT128.rsp"]
UNIT_TESTS = PROGRAM.parent / "backends/linux/linux_test"
CPU = "cbc-aes-aesni"
ON_ENGINE = f"--cipher aes-128-cbc --set linux.driver={ENGINE}"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with Machine("stable", tmp_path_factory.mktemp("machine"), [*VECTORS, UNIT_TESTS]) as booted:
        yield booted


def interrupts(row):
    return pairs(row["counters"]).get("interrupts")


def test_list_tells_the_engine_from_the_cpus_drivers(machine):
    listed = machine.listing("user")
    assert [it for it in listed["devices"] if "engine" in it] == [
        f"{ENGINE}: cbc on an engine, priority 150"
    ]
    assert f"{CPU}: cbc on the CPU, priority 400, the default" in listed["devices"]
    wanted = {"aes-256-xts", "aes-128-gcm", "aes-128-ccm", "chacha20-poly1305", "adiantum"}
    assert wanted | {"aes-128-cbc-hmac-sha256"} <= set(listed["kernels"][0]["ciphers"])


def test_every_driver_passes_the_conformance_suite(machine):
    statuses = machine.verify("--set linux.driver=all")
    assert statuses.pop("all") == "unsupported"  # the ciphers that have no driver
    assert set(statuses.values()) == {"ok"}
    assert len(statuses) == len(machine.listing()["devices"])


def test_nists_files_pass(machine):
    statuses = machine.verify(
        "--set linux.driver=all --cipher aes-192-cbc,aes-128-ccm /files/*.rsp"
    )
    assert statuses[ENGINE] == "ok"
    assert set(statuses.values()) == {"ok"}


def test_a_sweep_of_all_drivers_names_each_and_counts_the_engines_interrupts(machine):
    rows = machine.sweep("--set linux.driver=all --cipher aes-128-cbc --sizes 16..1M")
    assert {(it["status"], it["timing"]) for it in rows} == {("ok", "emulated")}
    assert all(it["verified_bytes"] == it["bytes"] for it in rows)
    on_engine = [it for it in rows if driver_of(it) == ENGINE]
    on_cpu = [it for it in rows if driver_of(it) == CPU]
    assert {it["device_kind"] for it in on_engine} == {"engine"}
    # One for each piece of 64 KiB.
    assert [interrupts(it) for it in on_engine] == 13 * ["1"] + ["2", "4", "8", "16"]
    assert [(it["device_kind"], interrupts(it)) for it in on_cpu] == 17 * [("cpu", None)]


def test_an_engine_that_raises_no_interrupt_is_named(machine):
    frozen = "cp /proc/interrupts frozen; mount --bind frozen /proc/interrupts;"
    (row,) = machine.sweep(f"{ON_ENGINE} --sizes 4K", before=frozen)
    machine.run("umount /proc/interrupts")
    assert interrupts(row) == "0"
    assert "did this work on the CPU" in row["note"]


def test_each_cipher_gets_the_kernels_choice_by_default(machine):
    rows = machine.sweep("--cipher aes-128-cbc,adiantum,aes-128-gcm-siv --sizes 4K")
    assert [it["status"] for it in rows] == ["ok", "ok", "unsupported"]
    assert driver_of(rows[0]) == CPU
    assert driver_of(rows[1]).startswith("adiantum(xchacha12")


def test_the_kernel_builds_a_driver_that_is_named_with_its_parts(machine):
    named = f"authenc(hmac(sha256-generic),{ENGINE})"
    options = f"--set 'linux.driver={named},{CPU}' --cipher aes-128-cbc-hmac-sha256 --sizes 1K"
    built, other = machine.sweep(options)
    assert (driver_of(built), built["device_kind"], interrupts(built)) == (named, "engine", "1")
    assert (other["status"], other["note"]) == ("unsupported", f"{CPU} is a driver of cbc only")


def test_a_driver_that_is_not_there_is_refused_with_those_that_are(machine):
    (row,) = machine.sweep("--set linux.driver=cbc-aes-caam --sizes 16", status=3)
    assert "no driver 'cbc-aes-caam'" in row["note"]
    assert ENGINE in row["note"]


def test_long_messages_go_in_pieces_or_are_refused_with_the_cause(machine):
    ciphers = "aes-128-cbc,aes-128-ctr,aes-128-gcm,aes-128-xts"
    options = f"--cipher {ciphers} --workload 300001x1,1Mx1 --messages 1 --burst 1"
    rows = machine.sweep(f"{options} --direction decrypt --in-place")
    assert [it["status"] for it in rows] == 4 * ["ok"] + 2 * ["ok", "unsupported"]
    assert all("net.core.wmem_max" in it["note"] for it in rows if it["status"] != "ok")


def test_the_longest_message_that_is_taken_whole_comes_out_right(machine):
    most = 412 << 10
    workloads = f"--workload {most - 16}x1,{most - 15}x1 --messages 1 --burst 1"
    rows = machine.sweep(f"--cipher aes-128-gcm {workloads}")
    assert [it["status"] for it in rows] == ["ok", "unsupported"]


def test_only_an_engine_takes_a_depth(machine):
    # The engine holds 128 keys, so no two of its cases could be open together.
    work = "--workload 64x1 --keys 64 --burst 2 --messages 64 --depth 1,4 --threads 1,2"
    rows = machine.sweep(f"--cipher aes-128-cbc --set linux.driver={ENGINE},{CPU} {work}")
    assert {it["status"] for it in rows} == {"ok"}
    found = sorted((driver_of(it), it["threads"], it["depth"]) for it in rows)
    assert found == [(CPU, "1", "1"), (CPU, "2", "1")] + [
        (ENGINE, threads, depth) for threads in "12" for depth in "14"
    ]


def test_an_engine_carries_a_load_with_bursts_in_flight(machine):
    work = "--workload 64x1 --burst 2 --messages 32 --depth 4 --rate 500pps"
    (row,) = machine.sweep(f"--cipher aes-128-cbc --set linux.driver={ENGINE} {work}")
    assert (row["status"], row["verified_bytes"]) == ("ok", row["bytes"])


def test_thousands_of_keys_run_or_are_refused_with_the_cause(machine):
    work = "--cipher aes-128-cbc --workload 16x1 --keys 2000 --messages 2000"
    (past_soft_limit,) = machine.sweep(work, before="ulimit -Sn 1024;")
    assert past_soft_limit["status"] == "ok"
    (past_hard_limit,) = machine.sweep(work, status=3, before="ulimit -n 1024;")
    assert "ulimit -Hn" in past_hard_limit["note"]
    (past_engines,) = machine.sweep(f"{work} --set linux.driver={ENGINE}", status=3)
    assert f"{ENGINE} refuses a further key after 128" in past_engines["note"]


def test_enc_on_the_engine_gives_the_bytes_of_another_library(machine):
    key, iv, text = bytes(range(16)), bytes(range(16, 32)), bytes(200_000)
    options = f"{ON_ENGINE} --key {key.hex()} --iv {iv.hex()} --nopad"
    source = f"head -c {len(text)} /dev/zero"
    out, _ = machine.run(f"{source} | aesbench enc --backend linux {options} | sha256sum")
    expected = Cipher(algorithms.AES(key), modes.CBC(iv)).encryptor().update(text)
    assert out.split()[0] == hashlib.sha256(expected).hexdigest()


def test_enc_numbers_adiantums_sectors(machine):
    enc = f"aesbench enc --backend linux --cipher adiantum --key {bytes(range(32)).hex()}"
    machine.run(f"head -c 1024 /dev/zero | {enc} >both; head -c 512 /dev/zero >zeros")
    machine.run(f"tail -c 512 both | {enc} --decrypt --first-sector 1 | cmp - zeros")
    machine.run(f"tail -c 512 both | {enc} --decrypt | cmp - zeros", status=1)


def test_the_guides_commands_say_that_the_engine_was_right_and_used(machine, tmp_path):
    guide = (Path(__file__).parents[3] / "docs/engines.md").read_text()
    section = guide.partition("## An engine that Linux drives")[2].partition("\n## ")[0]
    listing, verify, sweep, report = re.findall(r"(?m)^    (.*)", section)
    machine.run(f"{listing} && {verify} && {sweep} --repetitions 2 --min-time 1ms --messages 16")
    (tmp_path / "engine.csv").write_text(machine.run("cat engine.csv")[0])
    printed = subprocess.check_output([PROGRAM, *report.split()[1:]], cwd=tmp_path, text=True)
    said = " ".join(printed.split())
    assert ENGINE in said
    assert "Its output was right in all 12 cases. It raised interrupts, so it was used." in said
    assert "frees" not in said  # an emulator's times give no verdict


def test_a_profile_has_a_line_for_the_kernel_and_one_for_the_engine(machine):
    text, _ = machine.run("aesbench profile --backend linux")
    on_cpu, on_engine = (it.split()[1:] for it in text.splitlines() if it.startswith(" linux "))
    assert "-" not in on_cpu
    assert [it == "-" for it in on_engine] == 6 * [True] + [False]  # it has only CBC
    assert "emulated on verified output" in text


def test_a_program_that_forks_keeps_its_output_apart(machine):
    assert "[  PASSED  ] 1 test." in machine.run("/files/linux_test --gtest_filter=Fork.*")[0]


def test_a_machine_with_parts_missing_or_broken_says_which(tmp_path):
    with Machine("stable", tmp_path) as machine:
        machine.run("cd /lib/modules/*/kernel/crypto; mv af_alg.ko algif_aead.ko adiantum.ko /tmp")
        assert "this kernel has no AF_ALG" in machine.listing()["reason"]

        machine.run("cp af_alg.ko /lib/modules/*/kernel/crypto")
        lacking = machine.listing()["kernels"][0]["lacking"]
        assert "algif_aead is missing" in lacking["aes-128-gcm"]
        assert "no adiantum(xchacha12,aes): a module is missing" in lacking["adiantum"]
        assert "aes-128-cbc" not in lacking

        # A device that may not master the bus never answers, and no signal ends the wait for it.
        config = "/sys/bus/pci/devices/0000:00:05.0/config"
        machine.run(rf"printf '\003' | dd of={config} bs=1 seek=4 conv=notrunc")
        sweep = f"{ON_ENGINE} --sizes 16 --time-limit 1 --output saved.csv"
        (row,) = machine.sweep(sweep, status=1)
        assert (row["status"], row["note"][:5]) == ("failed", "hung:")
        assert ",failed," in machine.run("cat saved.csv")[0]
