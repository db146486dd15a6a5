"""`search`: hits in context."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.search.hits import Corpus, Hits
from termchurn.corpus.search.ordering import Ordering
from termchurn.corpus.search.query import Query
from termchurn.corpus.search.quoting import quoted
from termchurn.errors import UsageError
from termchurn.questions.declaration import TableLayout, question
from termchurn.questions.parameters import AcrossBreaks, Context, IsLiteral, Limit, Offset, Option, PatternText, Shown
from termchurn.snapshot.expressions import with_shown
from termchurn.snapshot.hits import HOW_TO_KEEP_TEXT, corpus_of, no_hit_notes
from termchurn.snapshot.patterns import one_pattern
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot

TOKENS_AT_ONCE = 1_000_000

Order = Literal["corpus", "left", "right", "match"]

_PLACE = {"id": str, "path": str, "line": int}
_TEXTS = {"left": str, "match": str, "right": str}
_ON_ONE_LINE = {name: rf"""regexp_replace(trim("{name}", e' \t\n\r'), '\s+', ' ', 'g')""" for name in _TEXTS}
_NO_OCCURRENCES = pa.schema(
    dict.fromkeys(("doc_id", "start", "end"), pa.int64()) | dict.fromkeys(_TEXTS, pa.large_string())
).empty_table()
_LAYOUT = TableLayout(first=list(_TEXTS), flush_right=["left"], cells={"path": "parse_filename(path)", **_ON_ONE_LINE})


@question(
    _TEXTS | {"doc_id": int} | _PLACE | {"start": int | None, "end": int | None},
    [{"pattern": "protective tariff*", "context": 5}, {"pattern": "civil {0,2} rights", "sort": "right"}],
    layout=_LAYOUT,
)
def search(
    snapshot: Snapshot,
    pattern: PatternText,
    limit: Limit = 20,
    offset: Offset = 0,
    context: Context = 8,
    sort: Annotated[Order, Option("By place, by the words before or after, or by the match.")] = "corpus",
    sample: Annotated[int | None, Option("Only N hits, chosen at random.", least=1)] = None,
    seed: Annotated[int, Option("Another seed gives another sample.")] = 0,
    literal: IsLiteral = False,
    across_breaks: AcrossBreaks = False,
    show: Shown = None,
) -> Rows:
    """Find a pattern's hits, and quote them in their original text.

    `start` and `end` count the characters of the text that `show` gives.
    """
    if seed and not sample:
        raise UsageError("--seed chooses a sample, so it needs --sample N.")
    query, run = one_pattern(snapshot, pattern, literal, across_breaks), snapshot.whole
    notes = [f"These are tokens, not the text. {HOW_TO_KEEP_TEXT}"] if run.recorded.lean else []
    notes += query.notes

    found, ranks = _noting(snapshot, query, pattern, notes), None
    if sample:
        found = _sampled(corpus_of(snapshot), query, found, sample, seed)
    if sort == "corpus":
        found = _on_page(found, limit, offset)
    else:
        page, ranks = Ordering(sort, partial(_alphabetical_ranks, run)).page(found, limit, offset)
        found = iter(page)
    rows = _with_documents(run, found, context, ranks)
    return replace(with_shown(snapshot, rows, show), notes=notes)


def _noting(snapshot: Snapshot, query: Query, pattern: str, notes: list[str]) -> Iterator[Hits]:
    """The hits and, if there turn out to be none, a note on those across breaks."""
    hits = None
    for hits in corpus_of(snapshot).hits(query):
        yield hits
    if hits is None:
        notes += [note for note in no_hit_notes(snapshot, query, [pattern]) if note not in notes]


def _sampled(corpus: Corpus, query: Query, found: Iterator[Hits], size: int, seed: int) -> Iterator[Hits]:
    """Hits are drawn by their number, so the sample does not depend on how the corpus lies in shards."""
    total = int(corpus.count(query)[0].sum())
    drawn = np.sort(np.random.default_rng(seed).choice(total, min(size, total), replace=False))
    passed = 0
    for hits in found:
        low, high = drawn.searchsorted([passed, passed + len(hits)])
        if high > low:
            yield hits[drawn[low:high] - passed]
        passed += len(hits)


def _on_page(found: Iterator[Hits], limit: int, offset: int) -> Iterator[Hits]:
    """The hits of one page. The search stops when the page is full."""
    passed = 0
    for hits in found:
        if len(chosen := hits[max(0, offset - passed) : offset + limit - passed if limit else None]):
            yield chosen
        passed += len(hits)
        if limit and passed >= offset + limit:
            return


def _in_context(run: Snapshot, hits: Hits, context: int) -> dict[str, pa.Array]:
    if run.recorded.lean:
        return hits.in_context(context) | dict.fromkeys(("start", "end"), pa.nulls(len(hits), pa.int64()))
    return quoted(hits, context, run.tokenization)


def _with_documents(run: Snapshot, found: Iterator[Hits], context: int, ranks: np.ndarray | None) -> Rows:
    """A row for each hit. The rows come a batch at a time, unless `ranks` puts them in another order."""
    cursor = run.cursor()

    def joined(tables: list[pa.Table]) -> duckdb.DuckDBPyRelation:
        table = pa.concat_tables(tables) if tables else _NO_OCCURRENCES
        places = np.arange(len(table)) if ranks is None else ranks
        cursor.register("occurrences", table.append_column("place", pa.array(places)).combine_chunks())
        return cursor.sql(statement("search/search"))

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        tables: list[pa.Table] = []
        for hits in found:
            at_once = 1 + TOKENS_AT_ONCE // (2 * context + int((hits.ends - hits.starts).max()))
            for at in range(0, len(hits), at_once):
                some = hits[at : at + at_once]
                tables.append(pa.table({"doc_id": some.doc_ids, **_in_context(run, some, context)}))
                if ranks is None and sum(map(len, tables)) >= at_once:
                    yield joined(tables)
                    tables = []
        yield joined(tables)

    return Rows(cursor, parts(), run)


def _alphabetical_ranks(run: Snapshot, tokens: pa.ChunkedArray) -> np.ndarray:
    cursor = run.cursor()
    cursor.register("tokens", pa.table({"token": tokens, "place": np.arange(len(tokens))}))
    ranked = cursor.execute(statement("search/token_order"), {"language": run.tokenization.languages[0]})
    return ranked.fetchnumpy()["rank"]
