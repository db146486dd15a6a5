"""The flow: `runner.execute`, with each stage as a task."""

import logging
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from prefect import State, Task, runtime
from prefect.cache_policies import NO_CACHE

from termchurn import __version__, runner
from termchurn.errors import TransientError, UsageError
from termchurn.flows.alerts import look_for_spikes
from termchurn.flows.artifacts import report
from termchurn.flows.concealing import revealed
from termchurn.flows.live import FOLLOWER, Follower, forwarding_logs, showing_progress
from termchurn.flows.parameters import CorpusFlow, with_settings
from termchurn.flows.unattended import check_watch
from termchurn.folder import StoreFolder
from termchurn.pipeline.run import Outcome, Progress, Run, explaining_failures
from termchurn.runner import Stage
from termchurn.settings import Settings
from termchurn.store import Store

DESCRIPTION = "Count a corpus with termchurn, and publish the results in a store."

# Seconds before each retry. The other stages are tried once: `find_inputs` may have used up a stream.
RETRY_DELAYS: dict[str, list[float]] = {"count": [2, 10], "model": [2, 10], "wait_for_store": [2, 3, 5, 10, 20, 20]}
TIMES_TO_CLAIM_STORE = 5

log = logging.getLogger("termchurn")


# `Settings` checks the values, so that a bad one gets the same message as everywhere else.
@partial(CorpusFlow, description=DESCRIPTION, version=__version__, validate_parameters=False, retries=0)
@with_settings
def analyze(inputs: Any, *, watch: str | None = None, **keywords: Any) -> Outcome:
    """Do what `termchurn.run` does, with the same arguments, as a Prefect flow."""
    settings = Settings.from_keywords(**keywords | {name: revealed(keywords.get(name)) for name in ("ignore", "where")})
    _require_lasting_store(settings.store)
    if watch:
        check_watch(watch, settings)
    tasks = Tasks()
    with forwarding_logs():
        with showing_progress() as progress:
            outcome = _execute(revealed(inputs), settings, progress, tasks)
        # The run is published, whatever becomes of its report.
        if (state := tasks.run(report, outcome, settings.keep)).is_failed():
            log.warning(f"The run is complete, but Prefect has no report of it. {state.message}")
        if watch and (state := tasks.run(look_for_spikes, Store(outcome.store, outcome.run_id), watch)).is_failed():
            log.warning(f"The run is complete, but could not be watched. {state.result(raise_on_failure=False)}")
    return outcome


class Tasks:
    """Runs functions as a chain of tasks, in the flow's own thread, where a cancellation reaches the launcher."""

    def __init__(self) -> None:
        self.stages_begun = 0
        self._last: list[State[Any]] = []

    def perform(self, stage: Stage, run: Run) -> None:
        self.stages_begun += 1
        self.run(stage, run).result()

    def run(self, step: Callable[..., None], *arguments: Any) -> State[Any]:
        def attempt() -> None:
            FOLLOWER.get(Follower()).last_task_run = runtime.task_run.id
            with explaining_failures():
                step(*arguments)

        delays = RETRY_DELAYS.get(step.__name__, [])
        task = Task(
            attempt,
            name=step.__name__,
            description=step.__doc__,
            task_run_name=step.__name__,
            retries=len(delays),
            retry_delay_seconds=delays or None,
            retry_condition_fn=_is_transient,
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        state: State[Any] = task(return_state=True, wait_for=self._last)
        # A task that waits for a failed one is never started.
        self._last = [state] if state.is_completed() else self._last
        return state


def _is_transient(task: Any, task_run: Any, state: State[Any]) -> bool:
    if is_transient := isinstance(state.data, TransientError):
        log.warning(f"{task.name} will be tried again, after this: {state.data}")
    return is_transient


def _execute(inputs: Any, settings: Settings, progress: Progress, tasks: Tasks) -> Outcome:
    """The store is claimed before any stage. Another run may take it again as soon as the wait for it has ended."""
    for _ in range(TIMES_TO_CLAIM_STORE - 1):
        try:
            return runner.execute(inputs, settings, progress, tasks.perform)
        except TransientError:
            if tasks.stages_begun:
                raise
        tasks.run(wait_for_store, StoreFolder(settings.store)).result()
    return runner.execute(inputs, settings, progress, tasks.perform)


def wait_for_store(folder: StoreFolder) -> None:
    """Fail while another run is using the store."""
    with folder.claimed():
        pass


def _require_lasting_store(store: str) -> None:
    """A worker starts each run in a folder such as /tmp/tmp1234prefect, and deletes that afterwards."""
    path, temporary = StoreFolder(store).path, Path(tempfile.gettempdir()).resolve()
    if any(folder.parent == temporary and folder.match("tmp*prefect") for folder in path.parents):
        raise UsageError(f"The store {path} would be deleted with the worker's folder. Give `store` an absolute path.")
