import csv
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

PROGRAM = os.environ["AESBENCH_PROGRAM"]
ROOT = Path(__file__).parents[3]
SWEEP = "--backend dpdk --workload esp-imix --messages 256 --min-time 1ms --repetitions 2"
DRIVERS = ["crypto_openssl"] + (["crypto_aesni_mb"] if platform.machine() == "x86_64" else [])

needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="a worker polls")


def aesbench(words, status=0, **environment):
    result = subprocess.run(
        [PROGRAM, *words.split()], capture_output=True, text=True, env=os.environ | environment
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def rows(words, **options):
    return list(csv.DictReader(aesbench(f"{words} --format csv", **options).stdout.splitlines()))


def test_several_devices_run_in_one_sweep_with_keys_depths_and_threads():
    found = rows(
        f"{SWEEP} --set dpdk.device={','.join(DRIVERS)} --keys 200 --depth 1,4 --threads 1,2"
    )
    assert len(found) == 4 * len(DRIVERS)
    assert {(row["status"], row["device_kind"]) for row in found} == {("ok", "cpu")}
    assert {re.search("driver=(\\w+)", row["versions"])[1] for row in found} == set(DRIVERS)
    assert all("staged_operations=0;" in row["counters"] for row in found)


def test_it_carries_a_load_with_bursts_in_flight():
    load = "--rate 100kpps,100Mpps --depth 4 --direction decrypt"
    found = rows(f"{SWEEP} --set dpdk.device={','.join(DRIVERS)} {load}")
    assert [row["status"] for row in found] == ["ok"] * 2 * len(DRIVERS)


@needs_two_cpus
@pytest.mark.parametrize("driver", DRIVERS)
def test_the_scheduler_gives_verified_rows_on_one_thread(driver):
    found = rows(f"{SWEEP} --set dpdk.device={driver},dpdk.workers=1 --depth 8 --threads 1,2")
    assert [row["status"] for row in found] == ["ok", "unsupported"]
    assert "one queue pair" in found[1]["note"]


def test_dpdk_is_not_even_loaded_until_a_device_is_named():
    without = aesbench(SWEEP, status=3, LD_DEBUG="files").stderr
    assert "dpdk.device=crypto_aesni_mb" in without
    assert "librte" not in without
    assert (
        "librte" in aesbench(f"{SWEEP} --set dpdk.device=crypto_openssl", LD_DEBUG="files").stderr
    )


def test_it_says_what_to_install_when_the_libraries_do_not_load(tmp_path):
    for version in range(23, 40):
        (tmp_path / f"librte_cryptodev.so.{version}").touch()
    listing = aesbench(
        "list --backend dpdk --set dpdk.device=crypto_openssl", LD_LIBRARY_PATH=str(tmp_path)
    )
    assert "scripts/run --with dpdk" in listing.stdout


def test_dpdk_prints_nothing_and_leaves_nothing(tmp_path):
    folders = dict.fromkeys(("RUNTIME_DIRECTORY", "XDG_RUNTIME_DIR", "HOME"), str(tmp_path))
    result = aesbench(f"{SWEEP} --set dpdk.device=Crypto_OpenSSL --format csv", **folders)
    assert len(result.stdout.splitlines()) == 2
    assert not re.search("EAL|CRYPTODEV", result.stderr)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "status", "cause"),
    [
        ("device=openssl", 3, "its software drivers are: "),
        ("device=net_null", 3, "no crypto driver 'net_null'"),
        ("device=ffff:ff:1f.7", 3, "no PCI device ffff:ff:1f.7"),
        ("device=3d:01", 2, "not a PCI address"),
        ("device=crypto_scheduler", 2, "dpdk.workers=1"),
        ("device=ffff:ff:1f.7,dpdk.workers=1", 2, "for a software driver"),
        ("device=crypto_openssl,dpdk.workers=1 --cpus {cpu}", 3, "needs 2 CPUs"),
        ("device=crypto_openssl,dpdk.options=fast", 2, "NAME:VALUE"),
        ("device=crypto_openssl,dpdk.options=max_nb_queue_pairs:0", 3, "(DPDK says: "),
    ],
)
def test_a_refusal_names_its_cause(settings, status, cause):
    settings = settings.format(cpu=min(os.sched_getaffinity(0)))
    assert cause in aesbench(f"{SWEEP} --set dpdk.{settings}", status=status).stderr


def test_an_engine_cannot_follow_a_software_driver_since_it_needs_huge_pages():
    _, engine = rows(f"{SWEEP} --set dpdk.device=crypto_openssl,crypto_caam_jr", status=3)
    assert engine["status"] == "unavailable"
    assert "name crypto_caam_jr before it" in engine["note"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--cipher aes-128-xts --sizes 512", "crypto_openssl does not offer xts"),
        ("--cipher aes-128-gcm --sizes 64K", "63 KiB"),
        ("--cipher aes-128-gcm --sizes 64 --set message.gcm_iv=8", "an IV of 12 to 16 B"),
    ],
)
def test_what_the_device_lacks_is_unsupported(words, cause):
    (row,) = rows(f"--backend dpdk --set dpdk.device=crypto_openssl {words}", status=3)
    assert row["status"] == "unsupported"
    assert cause in row["note"]


@pytest.fixture
def run_script(tmp_path):
    """scripts/run in a copy of the lists, with apt and CMake only saying what they are asked."""
    (tmp_path / "scripts").mkdir()
    for name in ("run", "common.sh", "packages.txt"):
        shutil.copy(ROOT / "scripts" / name, tmp_path / "scripts")
    for name in ("backends", "harness"):
        (tmp_path / name).symlink_to(ROOT / name)
    with (tmp_path / "scripts/common.sh").open("a") as common:
        common.write('install_packages() { echo "$@"; }\nmissing_packages() { :; }\n')
        common.write('cmake() { touch "$root/build/build.ninja"; [ $1 != -S ] || echo ok; }\n')
    (tmp_path / "build").mkdir()
    (tmp_path / "build/aesbench").write_text('#!/bin/sh\necho "arguments:$*"\n')
    (tmp_path / "build/aesbench").chmod(0o755)

    def run(words):
        command = [tmp_path / "scripts/run", *words.split()]
        result = subprocess.run(command, capture_output=True, text=True)
        return result.stderr.split() + result.stdout.split()

    return run


def test_the_script_installs_dpdk_only_on_request_and_remembers_it(run_script):
    assert "libdpdk-dev" not in run_script("list")
    assert "building" not in run_script("list")
    assert "building" in run_script("--with dpdk list")
    assert "libdpdk-dev" not in run_script("--with none list")
    both = run_script("--without ipsecmb --with=DPDK list")
    assert "libdpdk-dev" in both
    assert "libipsec-mb-dev" not in both
    assert both[-1] == "arguments:list"
    assert "libdpdk-dev" in run_script("list")
    assert "libdpdk-dev" not in run_script("--without dpdk list")
    assert "libdpdk-dev" in run_script("--with dpdk --without none list")
    assert run_script("--with fpga list")[-1] == "'fpga'"
