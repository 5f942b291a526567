"""`make submit` against a real Slurm of one node, on loopback. `make test-slurm` runs it."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from conftest import BUILD, ROOT, read_rows

SEARCH = f"{os.environ['PATH']}:/usr/sbin"
CONFIGURATION = """
ClusterName=sortlab
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what):
    for _ in range(600):
        if condition():
            return
        time.sleep(0.2)
    pytest.fail(f"gave up waiting for {what}")


def output(environment, *command):
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout


@pytest.fixture(scope="module")
def slurm():
    programs = {name: shutil.which(name, path=SEARCH) for name in ("munged", "slurmctld", "slurmd", "sbatch")}
    assert all(programs.values()), "install Slurm first; on Debian: slurmctld slurmd slurm-client munge"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "munge.key").write_bytes(os.urandom(64))
        (folder / "munge.key").chmod(0o600)
        # The daemons bind to the address of this name, which must be loopback.
        text = CONFIGURATION.format(
            host="localhost", ports=[free_port(), free_port()], user=getpass.getuser(), folder=folder
        )
        (folder / "slurm.conf").write_text(text)
        environment = {**os.environ, "SLURM_CONF": str(folder / "slurm.conf"), "PYTHON": sys.executable}
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")]
        commands = [
            [programs["munged"], "--foreground", "--force", f"--socket={folder}/munge.socket", *files],
            [programs["slurmctld"], "-D"],
            [programs["slurmd"], "-D", "-N", "localhost"],
        ]
        daemons = []
        try:
            for command in commands:
                daemons.append(subprocess.Popen(command, env=environment))
                wait_until((folder / "munge.socket").exists, "munged")
            wait_until(lambda: "idle\n" in output(environment, "sinfo", "-ho%T"), "the node")
            yield environment
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def submit(slurm, experiment, out, *more):
    command = [
        "make",
        "submit",
        f"EXP={experiment}",
        "SHARDS=3",
        f"OUT={out}",
        "BACKEND=emu",
        f"BUILD={os.path.relpath(BUILD, ROOT)}",
        *more,
    ]
    done = subprocess.run(command, cwd=ROOT, env=slurm, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    wait_until(lambda: not output(slurm, "squeue", "-h"), "the jobs")
    return (out / "logs/join.log").read_text()


def test_an_array_is_joined_and_plotted_and_a_lost_shard_is_named(slurm, fast):
    experiment, out = fast.folder / "my study.ini", fast.folder / "it's $(touch x) 100%a"
    experiment.write_text(
        "[rows]\nvariant = bitonic, warp_merge\nn = 2..20\n[figure f]\nx = n\ny = comparisons\n"
    )
    (out / "logs").mkdir(parents=True)
    (out / "shard-2").write_text("a file in the way")
    assert "shard 2/3 is missing" in submit(slurm, experiment, out)
    (out / "shard-2").unlink()
    assert "38 verified" in submit(slurm, experiment, out)
    fast("experiment", experiment, "--no-figures", "--out", "whole")
    assert read_rows(out / "joined") == read_rows(fast.folder / "whole")
    assert (out / "joined/figures/f.png").exists() and not (ROOT / "x").exists()
