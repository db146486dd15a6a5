"""A document's text, cut into the pieces that a page marks and those that it does not. This runs in a sandbox."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from termchurn.errors import UsageError
from termchurn.store import Store

SHOWN_CHARACTERS = 200_000
OPENING_CHARACTERS = 300

# An ideograph is a word of its own, and so is each sign.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|\S")


class Name(NamedTuple):
    """An id finds a document in a later run too, and a number tells it from others with that id."""

    id: str | None
    doc_id: int | None


class Piece(NamedTuple):
    start: int
    text: str
    is_marked: bool


@dataclass(frozen=True)
class Excerpt:
    """`row` is that of `show`, without the text. The pieces are the `shown` ones of its `characters`."""

    row: dict[str, Any]
    characters: int
    shown: range
    pieces: list[Piece]


@dataclass(frozen=True)
class Hits:
    """Where `start` lies among a document's hits. It has a `number` if one begins there."""

    start: int
    count: int
    number: int | None
    previous: int | None
    next: int | None


def with_hits(
    store: Store, name: Name, q: str, flags: dict[str, Any], start: int | None, most: int
) -> tuple[Excerpt, Hits, list[dict[str, Any]]]:
    """Up to `most` characters around `start`, which is by default the first hit. Last come any namesakes."""
    row, *namesakes = _documents(store, name)
    spans = []
    if q:
        found = store.where(f"doc_id = {row['doc_id']:d}").search(q, limit=0, context=0, **flags)
        spans = found.select("start", "end").rows()
    starts = [at for at, _ in spans]
    if start is None:
        start = starts[0] if starts else 0
    before, after = [at for at in starts if at < start], [at for at in starts if at > start]
    number = len(before) + 1 if start in starts else None
    hits = Hits(start, len(starts), number, max(before, default=None), min(after, default=None))
    first = max(0, min(start - most // 2, len(row["text"]) - most))
    others = [{column: other[column] for column in ("doc_id", "path", "line")} for other in namesakes[:100]]
    return _excerpt(row, spans, range(first, min(len(row["text"]), first + most))), hits, others


def side_by_side(store: Store, one: Name, other: Name) -> list[Excerpt]:
    """Each is marked where it differs from the other."""
    rows = [_documents(store, name)[0] for name in (one, other)]
    words = [list(_WORD.finditer(row["text"][:SHOWN_CHARACTERS])) for row in rows]
    blocks = Levenshtein.opcodes(*([word[0].lower() for word in own] for own in words)).as_matching_blocks()
    excerpts = []
    for side, (row, own) in enumerate(zip(rows, words, strict=True)):
        starts = [block.b if side else block.a for block in blocks]
        ends = [start + block.size for start, block in zip(starts, blocks, strict=True)]
        gaps = zip([0, *ends[:-1]], starts, strict=True)
        spans = [(own[first].start(), own[stop - 1].end()) for first, stop in gaps if first < stop]
        excerpts.append(_excerpt(row, spans, range(min(len(row["text"]), SHOWN_CHARACTERS))))
    return excerpts


def openings(store: Store, doc_ids: list[int]) -> dict[int, str]:
    return {doc_id: store.show(doc_id=doc_id)["text"][0][:OPENING_CHARACTERS] for doc_id in doc_ids}


def _documents(store: Store, name: Name) -> list[dict[str, Any]]:
    """The one that is meant, and then any others that it could be."""
    if name.id is None and name.doc_id is None:
        raise UsageError("This address names no document. Open one from a concordance.")
    if name.id is None:
        return store.show(doc_id=name.doc_id).to_dicts()
    with suppress(UsageError):
        if name.doc_id is not None and (found := store.show(doc_id=name.doc_id))["id"][0] == name.id:
            return found.to_dicts()
    return store.show(name.id).to_dicts()


def _excerpt(row: dict[str, Any], spans: list[tuple[int, int]], shown: range) -> Excerpt:
    """The spans are in order, and may overlap."""
    text, pieces, done = row["text"], [], shown.start
    for start, end in spans:
        start, end = max(start, done), min(end, shown.stop)
        if start < end:
            pieces += [Piece(done, text[done:start], False), Piece(start, text[start:end], True)]
            done = end
    pieces.append(Piece(done, text[done : shown.stop], False))
    return Excerpt({name: value for name, value in row.items() if name != "text"}, len(text), shown, pieces)
