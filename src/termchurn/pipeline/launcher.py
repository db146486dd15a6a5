"""Starts the ranks, passes on what they say, and sees that none outlives this process."""

import logging
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from termchurn import errors
from termchurn.compute import events
from termchurn.compute.budget import TooLittleMemory
from termchurn.compute.encoded_corpus import Encoding
from termchurn.compute.job import Job, load, save
from termchurn.compute.tasks import Task
from termchurn.pipeline import environment, resources
from termchurn.pipeline.environment import LOCAL_ENVIRONMENT
from termchurn.pipeline.post_mortem import PostMortem
from termchurn.pipeline.run import Progress

__all__ = ["LOCAL_ENVIRONMENT", "LOCAL_MPIEXEC", "launch"]

SECONDS_TO_END = 5

# Unlike plain mpiexec, this one listens on no port.
LOCAL_MPIEXEC = "mpiexec.gforker"

# Ends a process group when its input closes, as it does if this process is killed. A parent-death signal would have to
# be asked for between fork and exec, which can deadlock in a process that has threads.
WATCHDOG = ["/bin/sh", "-c", 'read -r line; kill -s TERM -- "-$1"', "termchurn-watchdog"]

log = logging.getLogger("termchurn")


def launch(job: Job, task: Task | None, progress: Progress, meanwhile: Callable[[Encoding], None]) -> None:
    """Run the MPI stage to its end, or raise what stopped it. Any thread may call this.

    Where the ranks encode files and then go on to a task, `meanwhile` is called between the two.
    """
    job_path = job.work_folder / "job.pickle"
    save((job, task), job_path)
    ranks = job.workers + 1
    launcher = shlex.split(job.settings.launcher) if job.settings.launcher else [_bundled_mpiexec()]
    name = Path(launcher[0]).name
    if is_local := name == LOCAL_MPIEXEC:
        resources.make_room_for(ranks)
        variables, prefix = environment.for_local_launcher(), []
    else:
        variables, prefix = environment.for_site_launcher(), environment.command_prefix()
    command = [*launcher, "-n", str(ranks), *prefix, sys.executable, "-P", "-m", "termchurn.compute", str(job_path)]

    post_mortem = PostMortem(ranks)
    with _running(command, variables) as process:
        is_done = _listen(process.stdout or (), progress, lambda: meanwhile(load(job.encoding_path)), post_mortem)
        if is_done and is_local:
            # The ranks have closed their files, and end with it. Left alone, it may spin for two seconds after them.
            process.kill()
        process.communicate()
    if not is_done:
        raise post_mortem.error(name, process.returncode)


@contextmanager
def _running(command: list[str], variables: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    """A process in a group of its own, which ends with this block, or with this process."""
    try:
        process = subprocess.Popen(
            command,
            # Found on this process's PATH, which `variables` may lack.
            executable=shutil.which(command[0]),
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
    except OSError as problem:
        raise errors.UsageError(f"Cannot start {command[0]}: {problem.strerror}. Check --launcher.") from None
    with process, ExitStack() as at_exit:
        at_exit.callback(_end, process)
        watchdog = subprocess.Popen([*WATCHDOG, str(process.pid)], stdin=subprocess.PIPE, start_new_session=True)
        at_exit.enter_context(watchdog)
        at_exit.callback(watchdog.kill)
        yield process


def _end(process: subprocess.Popen[str]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.communicate(timeout=SECONDS_TO_END)


def _bundled_mpiexec() -> str:
    """The mpich wheel puts it beside Python's scripts, which need not be on PATH."""
    beside = Path(sys.executable).with_name(LOCAL_MPIEXEC)
    if beside.exists():
        return str(beside)
    from importlib import metadata

    installed = (str(file.locate()) for file in metadata.files("mpich") or () if file.name == LOCAL_MPIEXEC)
    return next(installed, LOCAL_MPIEXEC)


def _listen(lines: Iterable[str], progress: Progress, on_encoded: Callable[[], None], post_mortem: PostMortem) -> bool:
    """Act on events until the ranks are done or the launcher ends. Return whether they are done."""
    for event in events.parse(lines):
        if isinstance(event, str):
            post_mortem.note(event)
        elif event["kind"] == "progress":
            progress(event["stage"], event["done"], event["total"])
        elif event["kind"] == "encoded":
            on_encoded()
        elif event["kind"] == "done":
            return True
        elif event["kind"] == "failure":
            raise _failure(event)
        else:
            log.log(event["level"], "%s", event["text"])
    return False


def _failure(event: dict[str, Any]) -> Exception:
    if event.get("workers_that_fit") is not None:
        return TooLittleMemory(event["text"], event["workers_that_fit"])
    kind: type[Exception] = getattr(errors, event["error"], errors.TermchurnError)
    return kind(event["text"])
