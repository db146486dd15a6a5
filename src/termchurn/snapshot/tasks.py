"""What the questions that start ranks on a run's shards share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termchurn.compute.tasks import Result, Task
from termchurn.settings import Settings
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.slices import cached_file

if TYPE_CHECKING:
    import pyarrow as pa

RANK_SETTINGS = ("workers", "memory", "scratch", "launcher")


def given_tuning(tuning: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given. A bad one is an error even where no rank is started."""
    given = {name: value for name, value in tuning.items() if value is not None}
    Settings(**given)
    return given


def on_ranks(snapshot: Snapshot, task: Task[Result], work: Path, tuning: Mapping[str, Any]) -> Result:
    """The result of a task on the snapshot's documents."""
    from termchurn.pipeline.slices import run_task

    run = snapshot.whole
    return run_task(run.folder, run.path, task, work, lambda *_: None, snapshot.doc_ids, tuning)


def cached_table(snapshot: Snapshot, ingredients: tuple, find: "Callable[[Path], pa.RecordBatchReader]") -> "pa.Table":
    """What `find` gave, now or earlier, mapped from its file. It is given a folder to work in."""
    import pyarrow as pa

    def make(target: Path) -> None:
        batches = find(target.parent)
        with pa.ipc.new_file(str(target), batches.schema) as file:
            for batch in batches:
                file.write_batch(batch)

    with pa.memory_map(str(cached_file(snapshot, ingredients, ".arrow", make))) as file:
        return pa.ipc.open_file(file).read_all()
