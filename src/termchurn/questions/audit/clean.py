"""A copy of the corpus without its duplicates, its contaminated documents and its boilerplate."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.compute.tasks import FindBoilerplate
from termchurn.errors import UsageError
from termchurn.questions.audit.clean_copy import REMOVED, CleanCopy, reason_for_rejects
from termchurn.questions.audit.duplicates import SIMILARITY, Preference, Similarity, clustered
from termchurn.questions.audit.overlap import RUN_LENGTH, RunLength, matched_documents
from termchurn.questions.audit.passages import CUTS, plan_cuts
from termchurn.questions.audit.sources import Sources
from termchurn.questions.declaration import TableLayout, question, shortened
from termchurn.questions.given_documents import reading_settings
from termchurn.questions.parameters import FilePath, Limit, Offset, Option
from termchurn.settings import TAG_SETTINGS
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.slices import Slice
from termchurn.snapshot.tasks import RANK_SETTINGS, cached_table, given_tuning, on_ranks

_DROPPED = pa.schema(
    {"doc_id": pa.int64(), "reason": pa.string(), "kept_doc_id": pa.int64(), "similarity": pa.float64()}
    | {"item_id": pa.string(), "passage": pa.string()}
)
_OUTCOMES = {
    "where": "outside --where",
    "overlap": "that overlap",
    "duplicate": "duplicate(s)",
    "emptied": "with nothing but repeats",
    "unreadable": "unreadable",
    "skipped": "file(s) or part(s) that the run skipped",
}

log = logging.getLogger("termchurn")


@question(
    REMOVED,
    [
        {"drop_duplicates": True, "dry_run": True},
        {"out": "cleaned", "drop_duplicates": True, "drop_overlap": ["test-set.jsonl"], "drop_repeats": 100},
    ],
    layout=TableLayout(cells={"path": "parse_filename(path)", "passage": shortened("passage", 40)}),
    settings=(*TAG_SETTINGS, *RANK_SETTINGS),
    route=False,
)
def clean(
    snapshot: Snapshot,
    out: Annotated[FilePath | None, Option("A new or empty folder to write to.", "DIR")] = None,
    drop_duplicates: Annotated[bool, Option("Drop each document that is similar to one that stays.")] = False,
    similarity: Similarity = SIMILARITY,
    drop_overlap: Annotated[Any, Option("Drop documents that overlap with these. Repeatable.", "INPUT")] = None,
    drop_repeats: Annotated[int | None, Option("Cut the passages that this many documents hold.", "MIN_DF", 2)] = None,
    length: RunLength = RUN_LENGTH,
    dry_run: Annotated[bool, Option("List what would be removed, and write nothing.")] = False,
    limit: Limit = 0,
    offset: Offset = 0,
    prefer: Preference = None,
    overlap_length: Annotated[int | None, Option("--length for --drop-overlap alone.", least=1, most=1000)] = None,
    repeats_length: Annotated[int | None, Option("--length for --drop-repeats alone.", least=1, most=1000)] = None,
    **settings: Any,
) -> Rows:
    """Write a cleaned copy of the corpus.

    Each source gets a file in DIR: JSONL, CSV and Parquet as they came, and other formats as JSONL. What was removed is
    listed here, and in DIR.removed.jsonl. With --where, only those documents are kept. Then overlaps go, then the
    duplicates among the rest, and then the passages that the rest repeat. The reading flags are for --drop-overlap.
    Every file is read back and checked before DIR appears.
    """
    if out is None and not dry_run:
        raise UsageError("Name the folder to write to with --out, or give --dry-run.")
    is_slice = snapshot.doc_ids is not None or snapshot.recorded.where
    if not (drop_duplicates or drop_repeats or drop_overlap is not None or is_slice):
        raise UsageError("Say what should go: --drop-duplicates, --drop-overlap, --drop-repeats or --where.")
    for flag, value, step, is_taken in (
        ("--prefer", prefer, "--drop-duplicates", drop_duplicates),
        ("--overlap-length", overlap_length, "--drop-overlap", drop_overlap is not None),
        ("--repeats-length", repeats_length, "--drop-repeats", drop_repeats),
    ):
        if value is not None and not is_taken:
            raise UsageError(f"{flag} applies only with {step}. Add that, or leave {flag} out.")
    tuning = given_tuning({name: settings.pop(name, None) for name in RANK_SETTINGS})
    sources = Sources(snapshot.whole)
    copy = None if dry_run or out is None else CleanCopy(snapshot, sources, Path(out))

    plan, quoted_files, notes = _Plan(snapshot), list[Path](), list[str]()
    if drop_overlap is not None:
        reading = reading_settings(snapshot, settings)
        matched, quoted_files = matched_documents(snapshot, drop_overlap, overlap_length or length, reading)
        plan.drop(matched)
    if drop_duplicates and len(plan.left):
        members, notes = clustered(plan.rest(), sources, similarity, prefer, tuning)
        copies = members.select(["doc_id", "kept_doc_id", "similarity"]).drop_null()
        plan.drop(copies.append_column("reason", pa.repeat("duplicate", len(copies))))
    if drop_repeats and len(plan.left):
        plan.cuts = _cuts(plan.rest(), sources, repeats_length or length, drop_repeats, tuning)

    cursor = plan.cursor()
    if copy:
        copy.write(plan.cursor().sql("FROM verdicts ORDER BY doc_id"), quoted_files)
    removed = cursor.sql(statement("audit/removed"), params={"reason": reason_for_rejects(snapshot)})
    unlisted = sum(part.documents for part in corpus_of(snapshot).parts) - snapshot.whole.documents
    return Rows(cursor, [removed], snapshot, _summary(removed, unlisted, copy) + notes).page(limit, offset)


class _Plan:
    """What becomes of each document. Each step sees only the documents that are `left`, so one copy always stays."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._dropped, self.cuts = [_DROPPED.empty_table()], CUTS.empty_table()
        self.left = snapshot.whole.cursor().sql("SELECT doc_id FROM document_rows ORDER BY 1").fetchnumpy()["doc_id"]
        if snapshot.doc_ids is not None:
            outside = np.setdiff1d(self.left, snapshot.doc_ids)
            self.drop(pa.table({"doc_id": outside, "reason": pa.repeat("where", len(outside))}))

    def rest(self) -> Snapshot:
        is_all = len(self.left) == self._snapshot.documents
        return self._snapshot if is_all else Slice(self._snapshot.whole, self.left)

    def drop(self, rows: pa.Table) -> None:
        """The rows have a `doc_id`, a `reason`, and any other columns of `_DROPPED`."""
        self._dropped.append(rows)
        self.left = self.left[~np.isin(self.left, rows["doc_id"].to_numpy())]

    def cursor(self) -> duckdb.DuckDBPyConnection:
        """A cursor on the whole run, with the view `verdicts`."""
        cursor = self._snapshot.whole.cursor()
        cursor.register("dropped", pa.concat_tables(self._dropped, promote_options="permissive"))
        cursor.register("cuts", self.cuts)
        cursor.register("verdicts", cursor.sql(statement("audit/verdicts")))
        return cursor


def _cuts(snapshot: Snapshot, sources: Sources, length: int, min_df: int, tuning: Mapping[str, Any]) -> pa.Table:
    def find(work: Path) -> pa.RecordBatchReader:
        log.info(f"Looking for repeats in {snapshot.documents:,} documents.")
        stretches = on_ranks(snapshot, FindBoilerplate(length, min_df), work, tuning)
        in_order = stretches[np.lexsort((stretches[:, 1], stretches[:, 0]))]
        return pa.RecordBatchReader.from_batches(CUTS, plan_cuts(sources, in_order, length, min_df))

    return cached_table(snapshot, ("cuts", length, min_df), find)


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
