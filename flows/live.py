"""Shows a run in Prefect while it goes on: its log lines, and a progress bar for each step."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from uuid import UUID

from prefect import get_client
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.exceptions import ObjectNotFound
from prefect.logging import get_run_logger

from termchurn.errors import TermchurnError
from termchurn.escaping import printable_lines
from termchurn.pipeline.run import Progress

SECONDS_BETWEEN_UPDATES = 1
SECONDS_FOR_LAST_UPDATE = 5
SECONDS_TO_RECORD = 10


@dataclass
class Follower:
    """How the command line follows a flow that it calls, since a flow's parameters can hold only data."""

    progress: Progress = lambda step, done, total: None
    last_task_run: UUID | None = None


FOLLOWER: ContextVar[Follower] = ContextVar("follower")
_OWN_HANDLER: ContextVar[logging.Handler] = ContextVar("own_handler")


@contextmanager
def recorded_in_full() -> Iterator[None]:
    """For a server that ends with the flow. Logs and the states of tasks travel through queues, and could be lost."""
    following = FOLLOWER.set(follower := FOLLOWER.get(Follower()))
    try:
        yield
    finally:
        FOLLOWER.reset(following)
        if follower.last_task_run:
            _wait_for_record(follower.last_task_run)


def _wait_for_record(task_run: UUID) -> None:
    for handler in logging.getLogger("prefect.flow_runs").handlers:
        handler.flush()
    deadline = time.monotonic() + SECONDS_TO_RECORD
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            with suppress(ObjectNotFound):
                if (state := client.read_task_run(task_run).state) and state.is_final():
                    return
            time.sleep(0.05)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """The run only notes its progress. A thread sends it on, so that a slow server cannot hold up the ranks."""
    percents: dict[str, int] = {}
    has_ended = threading.Event()
    pass_on = FOLLOWER.get(Follower()).progress

    def note(step: str, done: int, total: int) -> None:
        # A step's last news may be that most of it is done.
        if step not in percents:
            percents.update(dict.fromkeys(percents, 100))
        percents[step] = min(100, 100 * done // max(total, 1))
        pass_on(step, done, total)

    sender = threading.Thread(target=copy_context().run, args=(_send_progress, percents, has_ended), daemon=True)
    sender.start()
    try:
        yield note
    finally:
        has_ended.set()
        sender.join(SECONDS_FOR_LAST_UPDATE)


def _send_progress(percents: dict[str, int], has_ended: threading.Event) -> None:
    bars: dict[str, UUID] = {}
    sent: dict[str, int] = {}
    is_last = False
    while not is_last:
        is_last = has_ended.wait(SECONDS_BETWEEN_UPDATES)
        # What the server did not take is sent again next time.
        with suppress(Exception):
            for step, percent in percents.copy().items():
                description = f"{step}: {percent}%"
                if step not in bars:
                    bars[step] = create_progress_artifact(percent, None, description)  # type: ignore[assignment]
                elif percent != sent[step]:
                    update_progress_artifact(bars[step], percent, description)
                sent[step] = percent


class RunLogHandler(logging.Handler):
    """Gives each line to the task that is running. Prefect would drop the ranks' own lines, which are at DEBUG."""

    def emit(self, record: logging.LogRecord) -> None:
        # Flows in other threads have handlers of their own.
        if _OWN_HANDLER.get(None) is self:
            message = printable_lines(record.getMessage())
            get_run_logger().log(max(record.levelno, logging.INFO), "%s", message)


@contextmanager
def forwarding_logs() -> Iterator[None]:
    log, handler = logging.getLogger("termchurn"), RunLogHandler()
    level, propagate = log.level, log.propagate
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_without_needless_traceback)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    log.addHandler(handler)
    owning = _OWN_HANDLER.set(handler)
    try:
        yield
    finally:
        _OWN_HANDLER.reset(owning)
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate


def _without_needless_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], TermchurnError):
        record.exc_info = None
    return True
