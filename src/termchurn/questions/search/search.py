"""`search`: hits in context."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.corpus.search.hits import Corpus, Hits
from termchurn.corpus.search.query import Query
from termchurn.corpus.search.quoting import quoted
from termchurn.questions.declaration import TableLayout, question
from termchurn.questions.parameters import AcrossBreaks, Context, IsLiteral, Limit, Offset, Option, PatternText, Shown
from termchurn.snapshot.expressions import with_shown
from termchurn.snapshot.hits import HOW_TO_KEEP_TEXT, across_breaks_note, corpus_of, on_page, with_documents
from termchurn.snapshot.patterns import one_pattern
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot

# The tokens beside a hit that decide its place in a sorted concordance.
SORTED_TOKENS = 5

Order = Literal["corpus", "left", "right", "match"]

_PLACE = {"id": str, "path": str, "line": int}
_TEXTS = {"left": str, "match": str, "right": str}
_ON_ONE_LINE = {name: rf"""regexp_replace(trim("{name}", e' \t\n\r'), '\s+', ' ', 'g')""" for name in _TEXTS}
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
    """Find a pattern's hits, and quote them in their original wording.

    `start` and `end` count the characters of the text that `show` gives.
    """
    query, run = one_pattern(snapshot, pattern, literal, across_breaks), snapshot.whole
    notes = [f"These are tokens, not the text. {HOW_TO_KEEP_TEXT}"] if run.recorded.lean else []

    def columns(hits: Hits) -> dict[str, pa.Array]:
        if run.recorded.lean:
            return hits.in_context(context) | dict.fromkeys(("start", "end"), pa.nulls(len(hits), pa.int64()))
        return quoted(hits, context, run.tokenization)

    found, ranks = _noting(snapshot, query, pattern, notes), None
    if sample:
        found = _sampled(corpus_of(snapshot), query, found, sample, seed)
    if sort == "corpus":
        found = on_page(found, limit, offset)
    else:
        found, ranks = _sorted_page(found, sort, limit, offset)
    rows = with_documents(snapshot, found, columns, context, "search/search", ranks)
    return replace(with_shown(snapshot, rows, show), notes=notes)


def _noting(snapshot: Snapshot, query: Query, pattern: str, notes: list[str]) -> Iterator[Hits]:
    """The hits and, if there turn out to be none, a note on those across breaks."""
    hits = None
    for hits in corpus_of(snapshot).hits(query):
        yield hits
    if hits is None:
        notes += across_breaks_note(snapshot, query, [pattern])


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


def _sorted_page(found: Iterator[Hits], order: Order, limit: int, offset: int) -> tuple[Iterator[Hits], np.ndarray]:
    """The page's hits in the corpus's order, and the rank of each. It holds only those that may yet reach the page."""
    contenders: list[Hits] = []
    keys: list[pa.Array] = []
    for hits in found:
        contenders.append(hits)
        keys.append(_sort_keys(hits, order))
        if limit and sum(map(len, keys)) > 2 * (offset + limit):
            contenders, keys, _ = _best(contenders, keys, 0, offset + limit)
    contenders, _, ranks = _best(contenders, keys, offset, offset + limit if limit else sum(map(len, keys)))
    return iter(contenders), ranks


def _best(
    found: list[Hits], keys: list[pa.Array], first: int, stop: int
) -> tuple[list[Hits], list[pa.Array], np.ndarray]:
    """Those whose ranks by key, and then by place, are from `first` to `stop`: the hits, their keys and their ranks."""
    every = pa.chunked_array(keys, pa.large_string())
    table = pa.table({"key": every, "place": np.arange(len(every))})
    best = pc.select_k_unstable(table, stop, [("key", "ascending"), ("place", "ascending")])[first:].to_numpy()
    places, edges = np.sort(best).astype(np.int64), np.cumsum([0, *map(len, keys)])
    chosen = [own - edge for own, edge in zip(np.split(places, places.searchsorted(edges[1:])), edges, strict=True)]
    kept = [at for at, own in enumerate(chosen) if len(own)]
    return [found[at][chosen[at]] for at in kept], [keys[at].take(chosen[at]) for at in kept], np.argsort(best)


def _sort_keys(hits: Hits, order: Order) -> pa.Array:
    (firsts, lasts), starts, ends = hits.part.extent(hits.documents), hits.starts, hits.ends
    if order == "left":
        return hits.part.spelled(np.maximum(starts - SORTED_TOKENS, firsts), starts, breaks=False, backwards=True)
    if order == "right":
        return hits.part.spelled(ends, np.minimum(ends + SORTED_TOKENS, lasts), breaks=False)
    return hits.part.spelled(starts, ends, breaks=False)
