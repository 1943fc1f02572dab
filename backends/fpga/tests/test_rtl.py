"""Runs the cocotb benches on Icarus, with the handshake assertions attached."""

import subprocess
from pathlib import Path

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

RTL = Path(__file__).resolve().parents[1] / "rtl"
SOURCES = [RTL / "generated" / "aes_cores.v", RTL / "burst" / "aes_steps.sv"]
SOURCES += sorted(set(RTL.rglob("*.sv")) - set(SOURCES))


@pytest.mark.parametrize(
    ("top", "parameters", "count"),
    [
        ("stream", {"UNROLLED": 1}, 5),
        ("stream", {"UNROLLED": 1, "FULL": 0}, 5),
        ("stream", {"UNROLLED": 0}, 5),
        ("stream", {"UNROLLED": 0, "FULL": 0}, 5),
        ("stream", {"UNROLLED": 0, "FULL": 0, "MODES": 0}, 5),
        ("lite", {"CORES": 3}, 2),
        ("burst", {}, 6),
        ("burst", {"BASIC": 0, "LONG_KEYS": 0, "XTS": 0, "INVERSE": 0}, 6),
        ("burst", {"BASIC": 0, "LONG_KEYS": 0, "GCM": 0}, 6),
        ("batch", {}, 5),
        ("batch", {"BASIC": 0, "LONG_KEYS": 0, "XTS": 0, "INVERSE": 0}, 5),
    ],
    ids=str,
)
def test_bench(top, parameters, count, tmp_path):
    runner = get_runner("icarus")
    runner.build(
        sources=SOURCES,
        hdl_toplevel=f"aes_{top}",
        parameters=parameters,
        defines={"AES_CHECK_AXI": 1},
        timescale=("1ns", "1ps"),
        build_dir=tmp_path,
    )
    results = runner.test(test_module=f"test_{top}_bench", hdl_toplevel=f"aes_{top}")
    assert get_results(results) == (count, 0)


@pytest.mark.parametrize(
    ("after_a_stall", "complaint"),
    [
        ("ready = 1", ""),
        ("valid = 0", "VALID fell before READY"),
        ("payload = 1", "changed in a stall"),
        ("payload = 1'bx", "payload is unknown"),
        ("ready = 1'bx", "READY is unknown"),
        ("aresetn = 0", "high during reset"),
    ],
)
def test_each_assertion_can_fail(after_a_stall, complaint, tmp_path):
    (tmp_path / "top.sv").write_text(f"""
        module top;
          logic aclk = 0, aresetn = 1, valid = 1, ready = 0, payload = 0;
          axi_channel_rules rules (.*);
          initial repeat (6) #2 aclk = !aclk;
          initial #3 {after_a_stall};
        endmodule""")
    sources = ["top.sv", RTL / "axi_channel_rules.sv"]
    subprocess.run(["iverilog", "-g2012", *sources], cwd=tmp_path, check=True)
    done = subprocess.run(["vvp", "a.out"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode != 0) == bool(complaint)
    assert complaint in done.stdout
