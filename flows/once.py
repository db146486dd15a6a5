"""`termchurn run --prefect`: the flow, with the terminal left to termchurn."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from termchurn.compute.lifetime import loading
from termchurn.flows.server import connected
from termchurn.pipeline.run import Outcome, Progress
from termchurn.settings import Settings


def execute_as_flow(inputs: Sequence[Path | str], settings: Settings, progress: Progress) -> Outcome:
    """Like `runner.execute`."""
    for handler in ("CONSOLE", "DEBUG"):
        os.environ.setdefault(f"PREFECT_LOGGING_HANDLERS_{handler}_LEVEL", "CRITICAL")
    with connected(temporary=True) as own_server:
        with loading():
            from termchurn.flows.analysis import analyze
            from termchurn.flows.live import FOLLOWER, Follower, recorded_in_full

        FOLLOWER.set(Follower(progress))
        with recorded_in_full() if own_server else nullcontext():
            return analyze(inputs, **settings.as_dict())
