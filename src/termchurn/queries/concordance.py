"""A phrase's occurrences in context, from the store's shards."""

from collections.abc import Iterator
from typing import Annotated

import duckdb
import pyarrow as pa

from termchurn.cache import is_intact
from termchurn.corpus.occurrences import Occurrences
from termchurn.corpus.shards import Shard
from termchurn.errors import UsageError
from termchurn.queries.arguments import page, typed_segments
from termchurn.queries.declaring import Job, Layout, question
from termchurn.queries.parameters import Limit, Offset, Option, Phrase
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot, remembered

WIDEST_CONTEXT = 1000
TOKENS_AT_ONCE = 1_000_000

_TEXTS = dict.fromkeys(("left", "match", "right"), pa.large_string())
_SCHEMA = pa.schema({"doc_id": pa.int64(), "position": pa.int64(), **_TEXTS})


@question(
    Job.SEARCH,
    {"id": str, "path": str, "line": int, "left": str, "match": str, "right": str},
    [{"phrase": "panama canal", "context": 4}],
    layout=Layout(first=["left", "match", "right"], flush_right=["left"], cells={"path": "parse_filename(path)"}),
)
def kwic(
    snapshot: Snapshot,
    phrase: Phrase,
    limit: Limit = 20,
    offset: Offset = 0,
    context: Annotated[int, Option("Tokens on each side.", most=WIDEST_CONTEXT, route_range=(0, 30))] = 8,
) -> Rows:
    """Show a phrase's occurrences in context. A | stands for a break."""
    if not (segments := typed_segments(snapshot, phrase)):
        raise UsageError(f"{phrase!r} has no word to look for.")
    rows_at_once = 1 + TOKENS_AT_ONCE // (2 * context + sum(map(len, segments)))
    found = _occurrences(snapshot, segments, **page(limit, offset))
    cursor = snapshot.cursor()

    def with_documents(batches: list[pa.RecordBatch]) -> duckdb.DuckDBPyRelation:
        cursor.register("occurrences", pa.Table.from_batches(batches, _SCHEMA))
        return cursor.sql(statement("kwic"))

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        batches: list[pa.RecordBatch] = []
        for first_document, occurrences in found:
            for at in range(0, len(occurrences), rows_at_once):
                some = occurrences[at : at + rows_at_once]
                places = {"doc_id": first_document + some.documents, "position": some.starts}
                batches.append(pa.record_batch(places | some.in_context(context), _SCHEMA))
                if sum(map(len, batches)) >= rows_at_once:
                    yield with_documents(batches)
                    batches = []
        yield with_documents(batches)

    return Rows(cursor, parts(), snapshot)


def _occurrences(
    snapshot: Snapshot, segments: list[list[str]], limit: int | None, offset: int
) -> Iterator[tuple[int, Occurrences]]:
    """Those of each shard that are on the page, with the number of the shard's first document."""
    shards = snapshot.cursor().execute("SELECT name, first_doc_id FROM shards WHERE documents > 0 ORDER BY 2")
    passed = 0
    for name, first_document in shards.fetchall():
        if limit and passed >= offset + limit:
            return
        found = Occurrences.find(_shard(snapshot, name), segments)
        yield first_document, found[max(0, offset - passed) : limit and offset + limit - passed]
        passed += len(found)


@remembered
def _is_intact(snapshot: Snapshot, name: str) -> bool:
    return is_intact(snapshot.folder.shards / name)


def _shard(snapshot: Snapshot, name: str) -> Shard:
    path = snapshot.folder.shards / name
    try:
        if _is_intact(snapshot, name) or is_intact(path):
            return Shard.read(path)
    except OSError:
        pass
    raise UsageError(
        f"The concordance needs the tokenised text in {path}, which is missing or damaged. "
        "Run termchurn again on the same store, which rebuilds it."
    )
