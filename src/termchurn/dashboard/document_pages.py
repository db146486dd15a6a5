"""The pages about whole documents: one with its hits marked, and duplicates side by side."""

import re
from dataclasses import replace
from itertools import groupby
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Query, Request, Response

from termchurn.corpus.shards.original_text import readable
from termchurn.dashboard.listings import listed, slowly
from termchurn.dashboard.parameters import PAGE_ROWS, Page, Typed
from termchurn.dashboard.rendering import render
from termchurn.dashboard.scope import Searched
from termchurn.errors import UsageError
from termchurn.snapshot.hits import corpus_of
from termchurn.store import Store

router = APIRouter()

SHOWN_CHARACTERS = 200_000
# What `duplicates` compares.
SHINGLE_WORDS = 5

_OWN_COLUMNS = ("doc_id", "id", "path", "line", "text")
# An ideograph is a word of its own.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")

Place = Annotated[int | None, Query(ge=0)]


class Piece(NamedTuple):
    start: int
    text: str
    is_marked: bool


@router.get("/document")
def document(
    request: Request,
    scope: Searched,
    id: str | None = None,
    doc: Place = None,
    q: Typed = "",
    literal: bool = False,
    across_breaks: bool = False,
    start: Place = None,
) -> Response:
    """`start` is the place of the chosen hit, or in a long document of the part to show."""
    row, *namesakes = _documents(scope.whole, id, doc)
    text, flags = row["text"], {"literal": literal, "across_breaks": across_breaks}
    # Nothing of the visitor's is in this condition.
    own = scope.whole.where(f"doc_id = {row['doc_id']:d}")
    hits = listed(own, "search", q, limit=0, context=0, **flags).rows if q else []
    spans = [(hit["start"], hit["end"]) for hit in hits]
    if start is None:
        start = spans[0][0] if spans else 0
    first = max(0, min(start - SHOWN_CHARACTERS // 2, len(text) - SHOWN_CHARACTERS))
    last = min(len(text), first + SHOWN_CHARACTERS)
    return render(
        request,
        "document",
        row=row,
        own_fields={name: value for name, value in row.items() if name not in _OWN_COLUMNS and value is not None},
        namesakes=namesakes,
        q=q,
        flags=flags,
        starts=[at for at, _ in spans],
        start=start,
        shown=range(first, last),
        pieces=_pieces(text, spans, first, last),
    )


@router.get("/duplicates")
def duplicates(
    request: Request, scope: Searched, similarity: Annotated[float, Query(ge=0.5, le=1)] = 0.8, page: Page = 1
) -> Response:
    found = slowly(scope, "duplicates", similarity=similarity, limit=PAGE_ROWS, offset=(page - 1) * PAGE_ROWS)
    listing = replace(found, page=page, total=found.beside.get("documents", 0))
    clusters = [list(rows) for _, rows in groupby(listing.rows, lambda row: row["cluster"])]
    firsts = [rows[0]["doc_id"] for rows in clusters if scope.has_text]
    texts = corpus_of(scope.whole.snapshot()).texts(firsts)
    openings = {doc_id: readable(text)[:300] for doc_id, text in zip(firsts, texts, strict=True)}
    return render(request, "duplicates", similarity=similarity, listing=listing, clusters=clusters, openings=openings)


@router.get("/duplicates/pair")
def pair(
    request: Request, scope: Searched, id: str, other_id: str, doc: Place = None, other_doc: Place = None
) -> Response:
    one, other = _documents(scope.whole, id, doc)[0], _documents(scope.whole, other_id, other_doc)[0]
    texts = one["text"][:SHOWN_CHARACTERS], other["text"][:SHOWN_CHARACTERS]
    sides = [
        (row, _pieces(text, _unshared(text, against), 0, len(text)))
        for row, text, against in zip((one, other), texts, reversed(texts), strict=True)
    ]
    return render(request, "duplicate_pair", sides=sides, most=SHOWN_CHARACTERS)


def _documents(store: Store, id: str | None, doc: int | None) -> list[dict[str, Any]]:
    """The one that is meant, and then any others that it could be. A number may name another in a later run."""
    if doc is not None:
        found = listed(store, "show", doc_id=doc).rows
        if found and id in (None, found[0]["id"]):
            return found
    if id is None and doc is None:
        raise UsageError("This address names no document. Open one from a concordance.")
    return (store.show(doc_id=doc) if id is None else store.show(id)).to_dicts()


def _pieces(text: str, spans: list[tuple[int, int]], first: int, last: int) -> list[Piece]:
    """The text from `first` to `last`, cut at the edges of the spans. These are in order, and may overlap."""
    pieces, done = [], first
    for start, end in spans:
        start, end = max(start, done), min(end, last)
        if start < end:
            pieces += [Piece(done, text[done:start], False), Piece(start, text[start:end], True)]
            done = end
    return [*pieces, Piece(done, text[done:last], False)]


def _unshared(text: str, other: str) -> list[tuple[int, int]]:
    """The stretches of words that lie in no shingle which the other text has too."""

    def shingles(words: list[str]) -> list[tuple[str, ...]]:
        return [tuple(words[at : at + SHINGLE_WORDS]) for at in range(max(1, len(words) - SHINGLE_WORDS + 1))]

    words, theirs = list(_WORD.finditer(text)), set(shingles([word.lower() for word in _WORD.findall(other)]))
    own = shingles([word[0].lower() for word in words])
    shared = {at + step for at, shingle in enumerate(own) if shingle in theirs for step in range(SHINGLE_WORDS)}
    runs = [list(run) for is_shared, run in groupby(range(len(words)), shared.__contains__) if not is_shared]
    return [(words[run[0]].start(), words[run[-1]].end()) for run in runs]
