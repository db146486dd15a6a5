"""Work on a snapshot's documents that takes long: starting the ranks, and keeping what they give."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from termchurn import __version__, cache, sandbox
from termchurn.compute.tasks import Result, Task
from termchurn.settings import Settings
from termchurn.snapshot import slice_cache
from termchurn.snapshot.run import Snapshot

if TYPE_CHECKING:
    import pyarrow as pa

    from termchurn.native import I64

RANK_SETTINGS = ("workers", "memory", "scratch", "launcher")


def given_tuning(tuning: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that were given. A bad one is an error even if no rank is started."""
    given = {name: value for name, value in tuning.items() if value is not None}
    Settings(**given)
    return given


def on_ranks(snapshot: Snapshot, task: Task[Result], work: Path, tuning: Mapping[str, Any]) -> Result:
    """The result of a task on the snapshot's documents."""
    from termchurn.pipeline.slices import run_task

    return run_task(snapshot.whole, task, work, lambda *_: None, snapshot.doc_ids, tuning)


def digest_of(doc_ids: "I64") -> str:
    return xxhash.xxh3_128_hexdigest(doc_ids.astype("int64", copy=False).data)


def cached_file(snapshot: Snapshot, ingredients: tuple, suffix: str, make: Callable[[Path], None]) -> Path:
    """A file that is made from a run's or a slice's documents, and from the ingredients. See slice_cache.py."""
    run, documents = snapshot.whole, None if snapshot.doc_ids is None else digest_of(snapshot.doc_ids)
    key = cache.key(documents, run.run.finished_at, __version__, ingredients)
    if found := slice_cache.find(run, key, suffix):
        return found
    with sandbox.building("Starting"):
        return slice_cache.made(run, key, suffix, make)


def cached_table(snapshot: Snapshot, ingredients: tuple, find: "Callable[[Path], pa.RecordBatchReader]") -> "pa.Table":
    """The table that `find` gives, cached in a file and mapped from it. `find` gets a folder to work in."""
    import pyarrow as pa

    def make(target: Path) -> None:
        batches = find(target.parent)
        with pa.ipc.new_file(str(target), batches.schema) as file:
            for batch in batches:
                file.write_batch(batch)

    with pa.memory_map(str(cached_file(snapshot, ingredients, ".arrow", make))) as file:
        return pa.ipc.open_file(file).read_all()
