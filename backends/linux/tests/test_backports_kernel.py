"""The backend on the kernel of Debian 13's backports, which hides engines and restricts AF_ALG."""

import pytest
from machine import ENGINE, Machine, driver_of

SYSCTL = "crypto.af_alg_restrict"


@pytest.fixture(scope="module")
def booted(tmp_path_factory):
    with Machine("backports", tmp_path_factory.mktemp("machine")) as machine:
        yield machine


def restricted(machine, level):
    machine.run(f"modprobe af_alg && sysctl -w {SYSCTL}={level}")
    return machine


def test_the_sysctl_leaves_a_user_the_disk_ciphers(booted):
    kernel = restricted(booted, 1).listing("user")["kernels"][0]
    assert kernel["ciphers"] == ["aes-128-xts", "aes-256-xts", "adiantum"]
    assert f"{SYSCTL} is 1, which refuses cbc(aes)" in kernel["lacking"]["aes-128-cbc"]


def test_the_sysctl_leaves_root_the_kernels_choice_and_no_gcm(booted):
    machine = restricted(booted, 1)
    rows = machine.sweep("--set linux.driver=all --cipher aes-128-cbc,aes-128-gcm --sizes 16,1M")
    ran = [(driver_of(it), it["timing"]) for it in rows if it["status"] == "ok"]
    assert ran == 2 * [("cbc-aes-aesni", "emulated")]
    assert all(SYSCTL in it["note"] for it in rows if it["status"] != "ok")
    statuses = machine.verify("")
    assert list(statuses.values()).count("ok") == 6
    assert "failed" not in statuses.values()


def test_the_sysctl_can_refuse_everything(booted):
    listed = restricted(booted, 2).listing()
    assert not listed["available"]
    assert f"{SYSCTL} is 2" in listed["reason"]


@pytest.mark.parametrize("level", [0, 1])
def test_the_engine_is_hidden_whatever_the_sysctl(booted, level):
    options = f"--set linux.driver={ENGINE} --cipher aes-128-cbc --sizes 16"
    (row,) = restricted(booted, level).sweep(options, status=3)
    assert row["status"] == "unavailable"
    assert "hides engines" in row["note"]


def test_without_the_sysctl_every_driver_of_the_cpu_passes(booted):
    statuses = restricted(booted, 0).verify("--set linux.driver=all")
    assert (statuses.pop(ENGINE), statuses.pop("all")) == ("unavailable", "unsupported")
    assert set(statuses.values()) == {"ok"}
    assert "gcm-aes-lib" in statuses
