"""Starts a run, for the CLI, the Python API and the Prefect flow alike.

The pipeline lies below the questions, but `run --where` may ask what documents say. This joins the two.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from termchurn import pipeline
from termchurn.folder import StoreFolder
from termchurn.settings import Settings

if TYPE_CHECKING:
    from termchurn.sql.expressions import Content


def execute(
    inputs: object,
    settings: Settings,
    progress: pipeline.Progress = lambda stage, done, total: None,
    perform: Callable[[pipeline.Stage, pipeline.Run], None] = pipeline.perform,
) -> pipeline.Outcome:
    return pipeline.execute(inputs, settings, progress, perform, _content_of)


def _content_of(folder: StoreFolder, database: Path) -> "Content":
    from termchurn.snapshot.content import SnapshotContent
    from termchurn.snapshot.run import OpenRun

    return SnapshotContent(OpenRun(folder, path=database), caches=False)
