"""A run, from inputs to a published store. The CLI, the Python API and the Prefect flow all go through `execute`."""

from collections.abc import Callable
from typing import Any

from termchurn.folder import StoreFolder
from termchurn.pipeline.run import Outcome, Progress, Run, explaining_failures
from termchurn.pipeline.stages import check, count, find_inputs, model, publish
from termchurn.settings import Settings

__all__ = ["Outcome", "Progress", "Run", "Stage", "execute", "perform"]

Stage = Callable[[Run], None]


def perform(stage: Stage, run: Run) -> None:
    """Do one stage. After a `TransientError`, `count` and `model` may be done again."""
    with explaining_failures():
        stage(run)


def execute(
    inputs: Any,
    settings: Settings,
    progress: Progress = lambda stage, done, total: None,
    perform: Callable[[Stage, Run], None] = perform,
) -> Outcome:
    """Run the stages in turn, each through `perform`, which is how the flow makes them tasks."""
    folder = StoreFolder(settings.store)
    with explaining_failures(), folder.claimed(), Run(inputs, settings, folder, progress) as run:
        perform(find_inputs, run)
        perform(count, run)
        if not run.report.is_unchanged:
            perform(model, run)
            perform(check, run)
            perform(publish, run)
        folder.prune(settings.keep)
        return run.outcome()
