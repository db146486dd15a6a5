"""A copy of the corpus without its duplicates, its contaminated documents and its boilerplate."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.overlap import find_overlap
from termchurn.errors import UsageError
from termchurn.native import I64
from termchurn.questions.audit.clean_copy import CleanCopy
from termchurn.questions.audit.duplicates import SIMILARITY, Similarity, clustered
from termchurn.questions.audit.overlap import RUN_LENGTH, RunLength
from termchurn.questions.declaration import TableLayout, question
from termchurn.questions.given_documents import read_given, reading_settings
from termchurn.questions.parameters import FilePath, Limit, Offset, Option
from termchurn.settings import TAG_SETTINGS
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.slices import Slice
from termchurn.snapshot.tasks import RANK_SETTINGS, cached_table, given_tuning, on_ranks

_STRETCHES = pa.schema(dict.fromkeys(("doc_id", "start", "stop"), pa.int64()))
_OUTCOMES = {
    "where": "outside --where",
    "overlap": "that overlap",
    "duplicate": "duplicate(s)",
    "emptied": "with nothing but repeats",
    "unreadable": "unreadable",
}

log = logging.getLogger("termchurn")


@question(
    {"id": str | None, "path": str, "line": int, "reason": str, "tokens": int | None, "kept_id": str | None},
    [
        {"drop_duplicates": True, "dry_run": True},
        {"out": "cleaned", "drop_duplicates": True, "drop_overlap": ["test-set.jsonl"], "drop_repeats": 100},
    ],
    layout=TableLayout(cells={"path": "parse_filename(path)"}),
    settings=(*TAG_SETTINGS, *RANK_SETTINGS),
    route=False,
)
def clean(
    snapshot: Snapshot,
    out: Annotated[FilePath | None, Option("A new or empty folder to write to.", "DIR")] = None,
    drop_duplicates: Annotated[bool, Option("Keep only the first document of each cluster.")] = False,
    similarity: Similarity = SIMILARITY,
    drop_overlap: Annotated[Any, Option("Drop what shares a run with these documents. Repeatable.", "INPUT")] = None,
    drop_repeats: Annotated[int | None, Option("Cut the passages that so many documents hold.", "MIN_DF", 2)] = None,
    length: RunLength = RUN_LENGTH,
    dry_run: Annotated[bool, Option("List what would be removed, and write nothing.")] = False,
    limit: Limit = 0,
    offset: Offset = 0,
    **settings: Any,
) -> Rows:
    """Write the corpus again, less what should go.

    Each source gets a file in DIR: JSONL, CSV and Parquet as they came, and other formats as JSONL. What was removed is
    listed here, and in DIR.removed.jsonl. With --where, only those documents are kept. Then overlaps go, then the
    duplicates among the rest, and then the passages that the rest repeat. The reading flags are for --drop-overlap.
    """
    if out is None and not dry_run:
        raise UsageError("Name the folder to write to with --out, or give --dry-run.")
    is_slice = snapshot.doc_ids is not None or snapshot.recorded.where
    if not (drop_duplicates or drop_repeats or drop_overlap is not None or is_slice):
        raise UsageError("Say what should go: --drop-duplicates, --drop-overlap, --drop-repeats or --where.")
    tuning = given_tuning({name: settings.pop(name, None) for name in RANK_SETTINGS})
    copy = None if dry_run or out is None else CleanCopy(snapshot, Path(out))

    plan = _Plan(snapshot)
    if drop_overlap is not None:
        plan.drop("overlap", _overlapping(snapshot, drop_overlap, length, settings))
    if drop_duplicates and len(plan.left):
        plan.drop_duplicates(clustered(plan.rest(), similarity, tuning))
    if drop_repeats and len(plan.left):
        plan.stretches = _boilerplate(plan.rest(), length, drop_repeats, tuning)

    cursor = plan.cursor()
    if copy:
        copy.write(plan.cursor().sql("FROM verdicts ORDER BY doc_id"))
    removed = cursor.sql(statement("audit/removed"))
    unlisted = sum(part.documents for part in corpus_of(snapshot).parts) - snapshot.whole.documents
    return Rows(cursor, [removed], snapshot, _summary(removed, unlisted, copy)).page(limit, offset)


class _Plan:
    """What becomes of each document. Each step sees only the documents that are `left`, so one copy always stays."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._dropped: list[pa.Table] = []
        self.left = snapshot.whole.cursor().sql("SELECT doc_id FROM document_rows ORDER BY 1").fetchnumpy()["doc_id"]
        self.stretches = _STRETCHES.empty_table()
        self.drop("where", self.left[:0] if snapshot.doc_ids is None else np.setdiff1d(self.left, snapshot.doc_ids))

    def rest(self) -> Snapshot:
        is_all = len(self.left) == self._snapshot.documents
        return self._snapshot if is_all else Slice(self._snapshot.whole, self.left)

    def drop(self, reason: str, doc_ids: I64, kept_doc_ids: I64 | None = None) -> None:
        kept = pa.nulls(len(doc_ids), pa.int64()) if kept_doc_ids is None else kept_doc_ids
        self._dropped.append(pa.table({"doc_id": doc_ids, "reason": pa.repeat(reason, len(doc_ids)), "kept": kept}))
        self.left = self.left[~np.isin(self.left, doc_ids)]

    def drop_duplicates(self, members: pa.Table) -> None:
        doc_ids, clusters, is_kept = (members[name].to_numpy() for name in ("doc_id", "cluster", "keep"))
        self.drop("duplicate", doc_ids[~is_kept], doc_ids[is_kept][clusters[~is_kept] - 1])

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """One of the run, which has the view `verdicts`."""
        cursor = self._snapshot.whole.cursor()
        cursor.register("dropped", pa.concat_tables(self._dropped))
        cursor.register("stretches", self.stretches)
        cursor.register("verdicts", cursor.sql(statement("audit/verdicts")))
        return cursor


def _overlapping(snapshot: Snapshot, inputs: Any, length: int, reading: Mapping[str, Any]) -> I64:
    holders = np.empty(0, np.int64)
    for given in read_given(inputs, reading_settings(snapshot, reading)):
        holders = np.union1d(holders, find_overlap(given.shard, corpus_of(snapshot), length).holders)
    return holders


def _boilerplate(snapshot: Snapshot, length: int, min_df: int, tuning: Mapping[str, Any]) -> pa.Table:
    def find(work: Path) -> pa.RecordBatchReader:
        log.info(f"Looking for repeats in {snapshot.documents:,} documents.")
        stretches = on_ranks(snapshot, "boilerplate:find_boilerplate", (length, min_df), work, tuning)
        return pa.table(list(stretches.T), _STRETCHES.names).to_reader()

    return cached_table(snapshot, ("boilerplate", length, min_df), find)


def _summary(removed: duckdb.DuckDBPyRelation, unlisted: int, copy: CleanCopy | None) -> list[str]:
    """`unlisted` is the number of documents that the run's own --where left out."""
    found = {reason: rest for reason, *rest in removed.aggregate("reason, count(*), sum(tokens)").fetchall()}
    counts = [f"{unlisted:,} outside the run's --where"] if unlisted else []
    counts += [f"{found[reason][0]:,} {words}" for reason, words in _OUTCOMES.items() if reason in found]
    notes = [f"{'Left' if copy else 'Would leave'} out: {', '.join(counts) or 'no document'}."]
    if "repeats" in found:
        documents, tokens = found["repeats"]
        notes.append(f"{'Cut' if copy else 'Would cut'} {tokens:,} tokens of repeats from {documents:,} document(s).")
    return [*notes, f"Wrote {copy.folder}, and the list of what was removed to {copy.listing}."] if copy else notes
