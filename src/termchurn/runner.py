"""A run, from inputs to a published store, for the CLI, the Python API and the Prefect flow alike.

The pipeline lies below the questions, but `run --where` may ask what documents say. This joins the two.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from termchurn.errors import OutOfSpace
from termchurn.folder import StoreFolder
from termchurn.pipeline.pruning import prune, prune_shards
from termchurn.pipeline.run import Outcome, Progress, Run, explaining_failures
from termchurn.pipeline.stages import check, count, find_inputs, model, publish
from termchurn.settings import Settings

if TYPE_CHECKING:
    from termchurn.sql.expressions import Content

Stage = Callable[[Run], None]
Result = TypeVar("Result")


def perform(stage: Stage, run: Run) -> None:
    """Do one stage. After a `TransientError`, `count` and `model` may be done again."""
    with explaining_failures():
        stage(run)


def execute(
    inputs: object,
    settings: Settings,
    progress: Progress = lambda stage, done, total: None,
    perform: Callable[[Stage, Run], None] = perform,
) -> Outcome:
    """Run the stages in turn, each through `perform`, which is how the flow makes them tasks."""
    folder = StoreFolder(settings.store)
    with explaining_failures(), folder.claimed():
        if settings.model:
            # It imports NumPy, which the ranks should not wait for.
            from termchurn.tokens import pinned

            settings = pinned(settings)
        try:
            with (
                explaining_failures(),
                Run(settings, folder, folder.work / folder.new_run_id(), progress, _content_of) as run,
            ):
                return _run_stages(run, inputs, perform)
        except BaseException as problem:
            # Its shards stay for the next run, unless they fill the disk or hold documents that are to be left out.
            if isinstance(problem, OutOfSpace) or settings.where:
                prune_shards(folder)
            raise


def _run_stages(run: Run, inputs: object, perform: Callable[[Stage, Run], None]) -> Outcome:
    def do(stage: Callable[..., Result], *arguments: Any) -> Result:
        """Arguments and results go round `perform`, since Prefect would search and record them."""
        results = []
        perform(functools.wraps(stage)(lambda run: results.append(stage(run, *arguments))), run)
        return results[-1]

    run_id, last_run_id, fields = run.work.name, run.folder.current_run_id(), {}
    counted = do(count, do(find_inputs, inputs, last_run_id))
    encoding, counts = counted.encoding, counted.counts
    if counts:
        builder = do(model, counted, counts)
        fields = builder.field_types()
        do(check, builder)
        do(publish, run_id, encoding, counts, builder)
    deleted_runs = prune(run.folder, run.settings.keep)
    return Outcome(
        store=run.folder.path,
        run_id=run_id if counts or not last_run_id else last_run_id,
        is_unchanged=not counts,
        files=len(encoding.sources),
        cached_files=sum(source.cached for source in encoding.sources),
        text_bytes=encoding.totals.text_bytes,
        documents=counted.corpus.documents,
        tokens=counted.corpus.tokens,
        oversized_tokens=encoding.totals.oversized_tokens,
        rejected=encoding.totals.rejected,
        min_count=counts.choices.min_count if counts else None,
        stage_seconds=run.stage_seconds,
        seconds=run.seconds,
        fields=fields,
        recognised_languages=counts.choices.languages if counts else (),
        deleted_runs=deleted_runs,
    )


def _content_of(folder: StoreFolder, database: Path) -> "Content":
    from termchurn.snapshot.content import SnapshotContent
    from termchurn.snapshot.run import OpenRun

    return SnapshotContent(OpenRun(folder, path=database), caches=False)
