"""The manual's Slurm array, on a real Slurm of one node. scripts/check-slurm runs this."""

import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from manual import PROGRAM, blocks, rows_in

pytestmark = pytest.mark.skipif(
    "AESBENCH_SLURM" not in os.environ, reason="it needs the namespaces of scripts/check-slurm"
)

# With the default sizes, the array would simulate for hours. This gives each task one size.
SWEEP = "aesbench --backend vortex:all --exact"
SHORT_SWEEP = f"{SWEEP} --sizes 16..256:+16"

CONFIGURATION = """
ClusterName=aesbench
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={state}/munge.socket
PluginDir={plugins}
StateSaveLocation={state}/controller
SlurmdSpoolDir={state}/node
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
"""


def run(script, folder=None):
    result = subprocess.run(
        script, shell=True, cwd=folder, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, f"{script}\n{result.stdout}{result.stderr}"
    return result.stdout


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "Slurm did not start"
        time.sleep(0.2)


@pytest.fixture
def state():
    # Not tmp_path: munged wants its socket where all can reach it.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def slurm(state, monkeypatch):
    usr = Path(os.environ["AESBENCH_SLURM"]) / "usr"
    (plugins,) = usr.glob("lib/*/slurm-wlm")
    host = socket.gethostname().partition(".")[0]
    (state / "slurm.conf").write_text(CONFIGURATION.format(host=host, state=state, plugins=plugins))
    monkeypatch.setenv("SLURM_CONF", str(state / "slurm.conf"))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{plugins}:{plugins.parent}")
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}:{usr}/bin:{usr}/sbin", prepend=":")
    # With no address but 127.0.0.1, the C library tells Slurm that there is no IPv4.
    run("ip link set lo up && ip address add 127.0.0.2/8 dev lo")
    run(f"mungekey --create --keyfile {state}/munge.key")
    munge_files = [f"--{it}-file={state}/munge.{it}" for it in ("key", "pid", "seed")]

    daemons = []
    try:
        munged = ["munged", "--foreground", f"--socket={state}/munge.socket", *munge_files]
        daemons.append(subprocess.Popen(munged))
        wait_until((state / "munge.socket").exists)
        daemons.append(subprocess.Popen(["slurmctld-wlm", "-D"]))
        daemons.append(subprocess.Popen(["slurmd-wlm", "-D", "-d", usr / "sbin/slurmstepd-wlm"]))
        wait_until(lambda: subprocess.getoutput("sinfo --noheader --format %T") == "idle")
        yield
    finally:
        for daemon in reversed(daemons):
            daemon.kill()
            daemon.wait()


def cycles_by_case(rows):
    return sorted((row["kernel"], row["bytes"], row["status"], row["cycles"]) for row in rows)


def test_the_parts_of_the_array_join_into_the_whole_sweep(slurm, tmp_path):
    (script,) = [block for _, block in blocks("usage.md") if "#SBATCH" in block]
    assert SWEEP in script
    (tmp_path / "array.sh").write_text(script.replace(SWEEP, SHORT_SWEEP))
    run("sbatch --wait array.sh || { cat slurm-*.out; false; }", tmp_path)

    parts = [rows_in(path.read_text()) for path in tmp_path.glob("part*.csv")]
    assert len(parts) == len(list(tmp_path.glob("slurm-*.out"))) == 16
    assert all(parts)
    whole = rows_in(run(f"{SHORT_SWEEP} --format csv --output whole.csv", tmp_path))
    assert {(row["status"], row["timing"]) for row in whole} == {("ok", "simulated")}
    assert cycles_by_case(row for part in parts for row in part) == cycles_by_case(whole)

    joined = run("aesbench report part*.csv --output report.md", tmp_path)
    assert "vortex:" in joined
    assert joined == run("aesbench report whole.csv --output report.md", tmp_path)
