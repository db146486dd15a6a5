"""The bundled MPICH and Open MPI, each across three hosts with a scratch folder that only its host can see."""

import shutil
import sys
from pathlib import Path

import pytest
from clusters.hosts import require
from counting_check import TINY_BOUNDS, assert_store_is_right
from running import TERMCHURN, query

from termchurn.compute import parcel
from termchurn.pipeline.resources import usable_cores

pytestmark = pytest.mark.slow

RUN = [*TERMCHURN, "run", "--no-prefect"]
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1}
OPEN_MPI_LIBRARY = {"MPI4PY_LIBMPI": "libmpi.so.40"}


@pytest.fixture
def open_mpi():
    require(shutil.which("mpiexec.openmpi"), "Debian's openmpi-bin")
    return "mpiexec.openmpi"


@pytest.fixture(params=["MPICH", "Open MPI"])
def launcher(request, hosts, tmp_path):
    """A launcher that puts two ranks on each host, and the variables that it needs."""
    host_file = tmp_path / "hosts"
    if request.param == "MPICH":
        host_file.write_text("".join(f"{name}:2\n" for name in hosts.names))
        mpiexec = Path(sys.executable).with_name("mpiexec")
        return f"{mpiexec} -f {host_file} -launcher rsh -launcher-exec {hosts.shell} -iface eth0", {}
    host_file.write_text("".join(f"{name} slots=2\n" for name in hosts.names))
    # The hosts share two processors, so no rank may keep one to itself.
    sharing = "--bind-to none --mca mpi_yield_when_idle 1"
    command = f"{request.getfixturevalue('open_mpi')} --hostfile {host_file} --mca plm_rsh_agent {hosts.shell}"
    return f"{command} {sharing}", AS_ROOT | OPEN_MPI_LIBRARY


def test_three_hosts_with_scratch_of_their_own(hosts, launcher, counting, documents, store, witness, set_bounds):
    command, variables = launcher
    set_bounds(**TINY_BOUNDS | {"message_bytes": 2000})
    flags = ["--scratch", hosts.scratch, "--launcher", command, "--workers", 5, "--memory", "1GB", "--repeats", 5]
    hosts.run([*RUN, *counting, *flags], **variables, **witness.variables)

    assert_store_is_right(store, documents, {"stoplist": ["none"], "repeats": 5})
    used = "SELECT host FROM run_ranks GROUP BY host HAVING sum(bytes_spilled) > 0 AND sum(bytes_exchanged) > 0"
    assert sorted(query(store, used)) == [(name,) for name in hosts.names]
    assert list(hosts.scratch.iterdir()) == []
    assert witness.hosts() == sorted(hosts.names * 2)
    assert "s3cr3t" not in hosts.commands()
    assert parcel.PREFIX not in hosts.commands()


def test_open_mpi_starts_the_default_workers_and_their_manager(hosts, open_mpi, counting, store):
    hosts.run([*RUN, *counting, "--launcher", open_mpi], **AS_ROOT, **OPEN_MPI_LIBRARY)
    ((ranks,),) = query(store, "SELECT count(DISTINCT rank) FROM run_ranks")
    assert 2 <= ranks <= usable_cores() + 1


def test_open_mpi_without_its_library_names_the_remedy(hosts, open_mpi, counting):
    assert "set MPI4PY_LIBMPI" in hosts.run([*RUN, *counting, "--launcher", open_mpi], status=2, **AS_ROOT)


def test_what_open_mpi_says_is_not_cut_off(hosts, open_mpi, counting):
    flags = ["--launcher", f"{open_mpi} --host {hosts.names[0]}:1", "--workers", 2]
    variables = AS_ROOT | OPEN_MPI_LIBRARY | {"OMPI_MCA_rmaps_base_oversubscribe": 0}
    assert "not enough slots" in hosts.run([*RUN, *counting, *flags], status=1, **variables)


def test_the_bundled_library_is_still_the_one_that_loads(hosts, open_mpi):
    script = "from mpi4py import MPI; print(*(line.split()[-1] for line in open('/proc/self/maps')))"
    libraries = {path for path in hosts.run([sys.executable, "-c", script]).split() if "/libmpi.so" in path}
    assert [Path(path).parent for path in libraries] == [Path(sys.prefix, "lib").resolve()]
