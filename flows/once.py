"""`termchurn run --prefect`: the flow, with the terminal left to termchurn."""

import os
import time
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from termchurn.flows.connection import connected, wait_for_server
from termchurn.pipeline import Outcome, Progress
from termchurn.settings import Settings

SECONDS_TO_RECORD = 10


def execute_as_flow(inputs: list[Path], settings: Settings, progress: Progress) -> Outcome:
    """Like `pipeline.execute`."""
    for handler in ("CONSOLE", "DEBUG"):
        os.environ.setdefault(f"PREFECT_LOGGING_HANDLERS_{handler}_LEVEL", "CRITICAL")
    with connected(temporary=True) as own_server:
        from termchurn.flows.analysis import analyze
        from termchurn.flows.live import WATCHER, Watcher

        wait_for_server(own_server)
        WATCHER.set(watcher := Watcher(progress))
        try:
            outcome: Outcome = analyze(inputs, **settings.as_dict())
        finally:
            if own_server:
                _finish_recording(watcher.last_task_run)
    return outcome


def _finish_recording(last_task_run: UUID | None) -> None:
    """Logs and the states of tasks travel through queues, and are lost if the server ends first."""
    from prefect.client.orchestration import get_client
    from prefect.events.worker import EventsWorker
    from prefect.exceptions import ObjectNotFound
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=SECONDS_TO_RECORD)
    APILogWorker.drain_all(timeout=SECONDS_TO_RECORD)
    deadline = time.monotonic() + SECONDS_TO_RECORD
    with get_client(sync_client=True) as client:
        while last_task_run and time.monotonic() < deadline:
            with suppress(ObjectNotFound):
                if (state := client.read_task_run(last_task_run).state) and state.is_final():
                    return
            time.sleep(0.05)
