"""What the questions about patterns share: a run's corpus, and pages of hits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.search.hints import no_hit_hint
from termchurn.corpus.search.hits import Corpus, Hits
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.search.query import Query
from termchurn.corpus.search.units import Unit, has_attribute, require_attribute
from termchurn.errors import UsageError
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot, remembered

TOKENS_AT_ONCE = 1_000_000
MOST_HINTS = 3
HOW_TO_KEEP_TEXT = "This run keeps none: run termchurn again without --lean."


@remembered
def corpus_of(snapshot: Snapshot) -> Corpus:
    """The run's shards, masked if the snapshot is a slice. It counts nothing."""
    if snapshot.doc_ids is not None:
        return corpus_of(snapshot.whole).only(snapshot.doc_ids)
    cursor = snapshot.cursor()
    shards = cursor.execute(
        "SELECT name, first_doc_id, documents FROM shards WHERE documents > 0 ORDER BY 2"
    ).fetchall()
    folder, is_lean = snapshot.folder.shards, snapshot.recorded.lean
    corpus = Corpus([Part(folder / name, first, documents, is_lean) for name, first, documents in shards])
    if sum(part.documents for part in corpus.parts) == snapshot.run.documents:
        return corpus
    # A slice that was published as a store has the shards of all the documents.
    return corpus.only(cursor.sql("SELECT doc_id FROM document_rows ORDER BY doc_id").fetchnumpy()["doc_id"])


def require_text(snapshot: Snapshot, what: str) -> None:
    if snapshot.whole.recorded.lean:
        raise UsageError(f"{what} needs the documents' text. {HOW_TO_KEEP_TEXT}")


def has_annotations(snapshot: Snapshot) -> bool:
    """Whether all its documents have lemmas and parts of speech."""
    return all(has_attribute(*masked, name) for masked in corpus_of(snapshot).masked_parts for name in ("lemma", "pos"))


def require_unit(snapshot: Snapshot, unit: Unit) -> None:
    for part, mask in corpus_of(snapshot).masked_parts:
        require_attribute(part, mask, unit)


def no_hit_notes(snapshot: Snapshot, query: Query, patterns: Sequence[str]) -> list[str]:
    """For patterns that have no hit: the query's own notes, what may have been meant, and the hits across breaks."""
    notes = [*query.notes, *islice(filter(None, map(no_hit_hint, patterns)), MOST_HINTS)]
    if query.across_breaks or not (tf := corpus_of(snapshot).count(query.ignoring_breaks())[0]).any():
        return notes
    first, *others = np.flatnonzero(tf).tolist()
    note = f"{patterns[first]!r} has no hit as typed, but {tf[first]:,} where breaks such as punctuation are ignored."
    return [*notes, note + f" The same is true of {len(others):,} more." * bool(others) + " See --across-breaks."]


def on_page(found: Iterable[Hits], limit: int, offset: int) -> Iterator[Hits]:
    """It looks no further than the page needs."""
    passed = 0
    for hits in found:
        if len(chosen := hits[max(0, offset - passed) : offset + limit - passed if limit else None]):
            yield chosen
        passed += len(hits)
        if limit and passed >= offset + limit:
            return


def with_documents(
    snapshot: Snapshot,
    found: Iterable[Hits],
    columns: Callable[[Hits], dict[str, pa.Array]],
    context: int,
    name: str,
    ranks: np.ndarray | None = None,
) -> Rows:
    """The result of the statement `name`, which reads the hits as `occurrences`: `place`, `doc_id` and their `columns`.

    They come a batch at a time, unless they have `ranks`, which put them in another order.
    """
    cursor = snapshot.whole.cursor()

    def joined(tables: list[pa.Table]) -> duckdb.DuckDBPyRelation:
        table = pa.concat_tables(tables) if tables else _NO_OCCURRENCES
        places = np.arange(len(table)) if ranks is None else ranks
        cursor.register("occurrences", table.append_column("place", pa.array(places)).combine_chunks())
        return cursor.sql(statement(name))

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        tables: list[pa.Table] = []
        for hits in found:
            at_once = 1 + TOKENS_AT_ONCE // (2 * context + int((hits.ends - hits.starts).max()))
            for at in range(0, len(hits), at_once):
                some = hits[at : at + at_once]
                tables.append(pa.table({"doc_id": some.doc_ids, **columns(some)}))
                if ranks is None and sum(map(len, tables)) >= at_once:
                    yield joined(tables)
                    tables = []
        yield joined(tables)

    return Rows(cursor, parts(), snapshot)


_NO_OCCURRENCES = pa.schema(
    dict.fromkeys(("doc_id", "start", "end"), pa.int64()) | dict.fromkeys(("left", "match", "right"), pa.large_string())
).empty_table()
