"""Clusters of documents that are the same, or nearly."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.compute as pc

from termchurn.queries.declaring import Job, Layout, question
from termchurn.queries.parameters import Limit, Offset, Option
from termchurn.queries.rows import Rows, statement
from termchurn.queries.slices import cached_file
from termchurn.queries.snapshot import Snapshot
from termchurn.settings import Settings

SIMILARITY = 0.8
RANK_SETTINGS = ("workers", "memory", "scratch", "launcher")

Similarity = Annotated[
    float,
    Option("The least Jaccard index of two documents' sets of 5-grams.", "J", 0.01, 1, route_range=(0.5, 1)),
]

log = logging.getLogger("termchurn")


@question(
    Job.AUDIT,
    {"cluster": int, "doc_id": int, "id": str, "path": str, "line": int, "tokens": int, "keep": bool, "size": int},
    [{}, {"similarity": 1, "limit": 0}],
    beside={"clusters": int, "documents": int},
    layout=Layout(cells={"path": "parse_filename(path)"}),
    settings=RANK_SETTINGS,
    costly=True,
)
def duplicates(
    snapshot: Snapshot, similarity: Similarity = SIMILARITY, limit: Limit = 20, offset: Offset = 0, **tuning: Any
) -> Rows:
    """Find the clusters of near-duplicate documents.

    They are exactly those that comparing all pairs would find, largest first. `keep` marks each one's first document
    by path and line, and `size` counts its documents. The result is kept, so that only the first call takes time.
    """
    members, cursor = clustered(snapshot, similarity, tuning), snapshot.whole.cursor()
    clusters = pc.max(members["cluster"]).as_py() or 0
    note = (
        f"{len(members):,} of {snapshot.documents:,} documents are in {clusters:,} cluster(s). "
        f"`clean --drop-duplicates` would remove {len(members) - clusters:,}."
    )
    shown = cursor.from_arrow(members.slice(min(offset, len(members)), limit or None))
    return Rows(cursor, [shown], snapshot, [note], {"clusters": clusters, "documents": len(members)})


def clustered(snapshot: Snapshot, similarity: float, tuning: Mapping[str, Any]) -> pa.Table:
    """All the rows of `duplicates`."""

    def make(target: Path) -> None:
        log.info(f"Comparing {snapshot.documents:,} documents.")
        doc_ids, firsts = on_ranks(snapshot, "clusters:find_clusters", similarity, target.parent, tuning)
        cursor = snapshot.whole.cursor()
        cursor.register("later_copies", pa.table({"doc_id": doc_ids, "first_doc_id": firsts}))
        batches = cursor.sql(statement("duplicates")).to_arrow_reader()
        with pa.ipc.new_file(str(target), batches.schema) as file:
            for batch in batches:
                file.write_batch(batch)

    # A bad setting is an error even where the answer is at hand.
    Settings(**{name: value for name, value in tuning.items() if value is not None})
    path = cached_file(snapshot, ("duplicates", float(similarity)), ".arrow", make)
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file).read_all()


def on_ranks(snapshot: Snapshot, task: str, argument: Any, work: Path, tuning: Mapping[str, Any]) -> Any:
    """The result of a task of `compute.duplicates` on the snapshot's documents."""
    from termchurn.pipeline.slices import run_task

    given = {name: value for name, value in tuning.items() if value is not None}
    task = f"termchurn.compute.duplicates.{task}"
    return run_task(
        snapshot.folder, snapshot.whole.path, task, argument, work, lambda *_: None, snapshot.doc_ids, given
    )
