"""One rank of the MPI stage: takes its role, explains its failures, and ends."""

import logging
import re
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from mpi4py import MPI

from termchurn.compute import events
from termchurn.compute.budget import Budget, TooLittleMemory
from termchurn.compute.exchange.channel import MANAGER, Channel, wait_until
from termchurn.compute.job import Job, load
from termchurn.compute.lifetime import loading
from termchurn.compute.manager import manage
from termchurn.compute.metrics import Metrics
from termchurn.compute.tasks import Task
from termchurn.errors import OUT_OF_SPACE_CODES, TermchurnError, TransientError, UsageError, out_of_space

# Aborting at once could lose the message that says why. The launching process ends the job when it has read it.
SECONDS_TO_BE_HEARD = 10


def run_rank(job: Job, task: Task | None, comm: MPI.Intracomm) -> None:
    if comm.size != job.workers + 1:
        raise UsageError(
            f"The launcher started {comm.size} connected rank(s), not {job.workers + 1}. "
            "If --launcher belongs to another MPI, set MPI4PY_LIBMPI to that MPI's library."
        )
    is_manager = comm.rank == MANAGER
    workers = comm.Split(MPI.UNDEFINED if is_manager else 0)
    metrics = Metrics(comm.rank)
    world = Channel(comm, metrics, job.bounds.message_bytes)
    if is_manager:
        _unlink_shared_memory()
        manage(job, task is not None, world)
        return

    with loading():
        from termchurn.compute.exchange.mpi_team import MpiTeam
        from termchurn.compute.worker import work
    team = MpiTeam(MPI.Intracomm(workers), metrics, job.bounds.message_bytes)
    budget = Budget(job.memory, team.host.size)
    _unlink_shared_memory()
    job.scratch_folder.mkdir(parents=True, exist_ok=True)
    work(job, task, world, team, budget)


def _unlink_shared_memory() -> None:
    """MPICH leaves its segments behind when a job is killed. Once all ranks have them open, they need no name."""
    with suppress(OSError):
        for name in set(re.findall(r"/dev/shm/mpich_\S+", Path("/proc/self/maps").read_text())):
            Path(name).unlink(missing_ok=True)


def explained(problem: BaseException, rank: int) -> TermchurnError:
    if isinstance(problem, TermchurnError):
        return problem
    if isinstance(problem, MemoryError):
        return TransientError(f"Rank {rank} ran out of memory. Give a lower --memory, or fewer --workers.")
    if isinstance(problem, OSError):
        if problem.errno in OUT_OF_SPACE_CODES:
            return out_of_space(problem)
        return TransientError(f"Rank {rank} could not use a file: {problem}. Check --store and --scratch on its host.")
    return TermchurnError(f"Rank {rank} failed, which is a bug in termchurn:\n{traceback.format_exc()}")


def main() -> None:
    comm = MPI.COMM_WORLD
    log = logging.getLogger("termchurn")
    log.setLevel(logging.DEBUG)
    log.addHandler(events.LogForwarder())
    try:
        job, task = load(Path(sys.argv[1]))
        run_rank(job, task, comm)
    # A Rust library's panic is no `Exception`. A rank that left by it would wait for the others for ever.
    except BaseException as problem:
        failure = explained(problem, comm.rank)
        fitting = failure.workers_that_fit if isinstance(failure, TooLittleMemory) else None
        kind = next(kind for kind in type(failure).__mro__ if kind.__module__ == TermchurnError.__module__)
        events.emit("failure", text=str(failure), error=kind.__name__, workers_that_fit=fitting)
        time.sleep(SECONDS_TO_BE_HEARD)
        comm.Abort(1)
    # After this, every rank has closed its files.
    wait_until(comm.Ibarrier().Test)
    if comm.rank == MANAGER:
        events.emit("done")
