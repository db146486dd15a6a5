"""`termchurn run --prefect`: the flow, with the terminal left to termchurn."""

import logging
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from termchurn.compute.lifetime import loading
from termchurn.flows.server import connected
from termchurn.pipeline import Outcome, Progress
from termchurn.settings import Settings

SECONDS_TO_RECORD = 10


def execute_as_flow(inputs: Sequence[Path | str], settings: Settings, progress: Progress) -> Outcome:
    """Like `pipeline.execute`."""
    for handler in ("CONSOLE", "DEBUG"):
        os.environ.setdefault(f"PREFECT_LOGGING_HANDLERS_{handler}_LEVEL", "CRITICAL")
    with connected(temporary=True) as own_server:
        with loading():
            from termchurn.flows.analysis import analyze
            from termchurn.flows.live import FOLLOWER, Follower

        FOLLOWER.set(follower := Follower(progress))
        try:
            return analyze(inputs, **settings.as_dict())
        finally:
            if own_server and follower.last_task_run:
                _finish_recording(follower.last_task_run)


def _finish_recording(last_task_run: UUID) -> None:
    """Logs and the states of tasks travel through queues, and are lost if the server ends first."""
    from prefect import get_client
    from prefect.exceptions import ObjectNotFound

    for handler in logging.getLogger("prefect.flow_runs").handlers:
        handler.flush()
    deadline = time.monotonic() + SECONDS_TO_RECORD
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            with suppress(ObjectNotFound):
                if (state := client.read_task_run(last_task_run).state) and state.is_final():
                    return
            time.sleep(0.05)
