"""Slurm, with its controller on the first host and a node on each of the others."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from clusters.hosts import require
from counting_check import assert_store_is_right
from running import ROOT, TERMCHURN, query, wait_until

pytestmark = pytest.mark.slow

RUN = [*TERMCHURN, "run", "--no-prefect"]

# No one else can reach the hosts, so Slurm does without MUNGE.
CONFIGURATION = """ClusterName=test
SlurmctldHost={controller}
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir={folder}/spool-%n
TmpFS={folder}
NodeName={nodes} CPUs=2 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES
"""


@pytest.fixture(scope="module")
def slurm(hosts):
    """Runs a command on the login node."""
    require(all(map(shutil.which, ("slurmctld", "slurmd", "sbatch"))), "Debian's slurmctld, slurmd and slurm-client")
    require(any(Path("/usr/lib").glob("*/libpmix.so")), "Debian's libpmix-dev, for Slurm's PMIx")
    controller, *nodes = hosts.names
    configuration = hosts.folder / "slurm.conf"
    configuration.write_text(CONFIGURATION.format(controller=controller, nodes=",".join(nodes), folder=hosts.folder))
    # No plugin here uses cgroups, but slurmd would look for them, and a namespace's /sys has none.
    (hosts.folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(command, status=0, **variables):
        return hosts.run(command, status, SLURM_CONF=configuration, PATH=path, **variables)

    with ExitStack() as stack:
        for name in hosts.names:
            daemon = ["slurmctld" if name == controller else "slurmd", "-D"]
            log = stack.enter_context((hosts.folder / f"{name}.log").open("w"))
            command = hosts.command_on(name, daemon, SLURM_CONF=configuration)
            stack.callback(stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log)).kill)
        wait_until(lambda: run(["sh", "-c", "sinfo --Node --noheader --format %t; true"]).split() == ["idle"] * 2, 60)
        yield run


def hosts_used(store):
    return [host for (host,) in query(store, "SELECT DISTINCT host FROM run_ranks ORDER BY host")]


@pytest.mark.parametrize(("memory", "cap"), [("--mem=2000", 1800 << 20), ("--mem=0", None)])
def test_the_batch_script(slurm, hosts, counting, documents, store, witness, tmp_path, memory, cap):
    log = tmp_path / "log"
    options = ["--wait", "--nodes=2", "--ntasks-per-node=2", memory, f"--output={log}"]
    script = ROOT / "infra" / "termchurn.sbatch"
    slurm(
        ["sh", "-c", f'"$@" || {{ cat {log}; exit 1; }}', "sh", "sbatch", *options, script, *counting],
        **witness.variables,
    )

    assert_store_is_right(store, documents, {"stoplist": ["none"], "min_count": "auto"})
    assert witness.hosts() == sorted(hosts.names[1:] * 2)
    ((workers, given),) = query(store, "SELECT (settings->>'workers')::INT, (settings->>'memory')::BIGINT FROM run")
    assert workers == 3
    assert cap in (given, None)


def test_plain_srun_is_given_pmi2(slurm, hosts, counting, documents, store):
    slurm([*RUN, *counting, "--launcher", "srun", "--workers", 3])
    assert_store_is_right(store, documents, {"stoplist": ["none"]})
    assert hosts_used(store) == hosts.names[1:]


@pytest.mark.parametrize("protocol", ["none", "pmix"])
def test_srun_with_another_protocol_names_the_remedy(slurm, counting, protocol):
    message = slurm([*RUN, *counting, "--launcher", f"srun --mpi={protocol}", "--workers", 1], status=2)
    assert "--mpi=pmi2" in message
    assert "MPI4PY_LIBMPI" not in message


def test_the_bundled_launcher_inside_a_step_with_pmix(slurm, counting, store):
    slurm(["srun", "--mpi=pmix", "--ntasks=1", *RUN, *counting, "--workers", 2], MPI4PY_LIBMPI="libmpi.so.40")
    assert query(store, "SELECT count(DISTINCT host), count(DISTINCT rank) FROM run_ranks") == [(1, 3)]
