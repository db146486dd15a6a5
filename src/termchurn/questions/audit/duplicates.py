"""Clusters of documents that are the same, or nearly."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from termchurn.questions.declaration import TableLayout, question
from termchurn.questions.parameters import Limit, Offset, Option
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.tasks import RANK_SETTINGS, cached_table, given_tuning, on_ranks

SIMILARITY = 0.8

Similarity = Annotated[
    float,
    Option("The least Jaccard index of two documents' sets of 5-grams.", "J", 0.01, 1, route_range=(0.5, 1)),
]

log = logging.getLogger("termchurn")


@question(
    {"cluster": int, "doc_id": int, "id": str, "path": str, "line": int, "tokens": int, "keep": bool, "size": int},
    [{}, {"similarity": 1, "limit": 0}],
    beside={"clusters": int, "documents": int},
    layout=TableLayout(cells={"path": "parse_filename(path)"}),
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
    members, cursor = clustered(snapshot, similarity, given_tuning(tuning)), snapshot.whole.cursor()
    clusters = members["cluster"][-1].as_py() if len(members) else 0
    note = (
        f"{len(members):,} of {snapshot.documents:,} documents are in {clusters:,} cluster(s). "
        f"`clean --drop-duplicates` would remove {len(members) - clusters:,}."
    )
    shown = cursor.from_arrow(members.slice(min(offset, len(members)), limit or None))
    return Rows(cursor, [shown], snapshot, [note], {"clusters": clusters, "documents": len(members)})


def clustered(snapshot: Snapshot, similarity: float, tuning: Mapping[str, Any]) -> pa.Table:
    """All the rows of `duplicates`."""

    def find(work: Path) -> pa.RecordBatchReader:
        log.info(f"Comparing {snapshot.documents:,} documents.")
        doc_ids, firsts = on_ranks(snapshot, "clusters:find_clusters", similarity, work, tuning)
        cursor.register("later_copies", pa.table({"doc_id": doc_ids, "first_doc_id": firsts}))
        return cursor.sql(statement("audit/duplicates")).to_arrow_reader()

    cursor = snapshot.whole.cursor()
    return cached_table(snapshot, ("duplicates", float(similarity)), find)
