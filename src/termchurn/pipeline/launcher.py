"""Starts the ranks, passes on what they say, and sees that none outlives this process."""

import importlib
import logging
import os
import re
import shlex
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from termchurn import errors
from termchurn.compute import events
from termchurn.compute.budget import TooLittleMemory
from termchurn.compute.job import Job, save
from termchurn.compute.lifetime import end_with_parent
from termchurn.pipeline.run import Progress

SECONDS_TO_END = 5

# The lines of mpiexec's report of a dead rank that say nothing about it.
BANNER = re.compile("CLEANING UP|YOU CAN IGNORE|This typically refers|Please see the FAQ")

RANK_ENVIRONMENT = {
    # Each library would start a thread for every core, in every rank.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ARROW_IO_THREADS", "POLARS_MAX_THREADS"), "1"),
    "PYTHONFAULTHANDLER": "1",
    # Fresh pages are slow, so have one allocator, and let it use the buffers of a batch again for the next.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(20 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(40 << 20),
}
# On one host a run needs no network. Unlike plain mpiexec, this one listens on no port, and then nor do the ranks.
LOCAL_MPIEXEC = "mpiexec.gforker"
LOCAL_ENVIRONMENT = {"UCX_TLS": "self,sm", "MPIEXEC_STDOUTBUF": "line"}

log = logging.getLogger("termchurn")


def launch(job: Job, progress: Progress) -> None:
    """Run the MPI stage to its end, or raise what stopped it."""
    job_path = job.work_folder / "job.pickle"
    save(job, job_path)
    launcher = shlex.split(job.settings.launcher) if job.settings.launcher else [_bundled_mpiexec()]
    command = [*launcher, "-n", str(job.workers + 1), sys.executable, "-P", "-m", "termchurn.compute", str(job_path)]
    try:
        process = subprocess.Popen(
            command,
            env={**({} if job.settings.launcher else LOCAL_ENVIRONMENT), **os.environ, **RANK_ENVIRONMENT},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
            preexec_fn=end_with_parent,
        )
    except OSError as problem:
        raise errors.UsageError(f"Cannot start {launcher[0]}: {problem.strerror}. Check --launcher.") from None
    with process:
        try:
            is_done, last_words = _listen(process.stdout or (), progress)
            if is_done and not job.settings.launcher:
                # The local launcher may spin for two seconds after its ranks have ended.
                psutil.wait_procs(psutil.Process(process.pid).children(), SECONDS_TO_END)
                process.kill()
            process.communicate()
        finally:
            _end(process)
    if not is_done:
        raise errors.TransientError(
            f"A rank was killed, or the launcher failed (exit status {process.returncode}). The store is unchanged. "
            "If the system ran out of memory, give a lower --memory; otherwise run it again."
            + (" A launcher of another MPI needs MPI4PY_LIBMPI set to its library." if job.settings.launcher else "")
            + "".join(f"\n  {line}" for line in last_words)
        )


def _bundled_mpiexec() -> str:
    """The mpich wheel puts it beside Python's scripts, which need not be on PATH."""
    beside = Path(sys.executable).with_name(LOCAL_MPIEXEC)
    if beside.exists():
        return str(beside)
    from importlib import metadata

    installed = (str(file.locate()) for file in metadata.files("mpich") or () if file.name == LOCAL_MPIEXEC)
    return next(installed, LOCAL_MPIEXEC)


def _listen(lines: Iterable[str], progress: Progress) -> tuple[bool, deque[str]]:
    """Act on events until the ranks are done or the launcher ends. Return which, and the last of its own lines."""
    other: deque[str] = deque(maxlen=12)
    for event in events.parse(lines):
        if isinstance(event, str):
            if event.strip("= \n") and not BANNER.search(event):
                other.append(event.strip("= \n"))
        elif event["kind"] == "progress":
            progress(event["stage"], event["done"], event["total"])
            if event["stage"] != "encode" or event["done"] == event["total"]:
                _warm_up_sql()
        elif event["kind"] == "done":
            return True, other
        elif event["kind"] == "failure":
            raise _failure(event)
        else:
            log.log(event["level"], "%s", event["text"])
    return False, other


def _warm_up_sql() -> None:
    """Import what the next stage needs while this process has nothing else to do."""
    importlib.import_module("termchurn.sql.builder")
    importlib.import_module("termchurn.compute.output")


def _failure(event: dict[str, Any]) -> Exception:
    if event["error"] == TooLittleMemory.__name__:
        return TooLittleMemory(event["text"], event["workers_that_fit"])
    kind: type[Exception] = getattr(errors, event["error"], errors.TermchurnError)
    return kind(event["text"])


def _end(process: subprocess.Popen[str]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.communicate(timeout=SECONDS_TO_END)
