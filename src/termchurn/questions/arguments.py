"""Checks what a caller passes to a question."""

from collections.abc import Iterable
from typing import Any

from termchurn.errors import UsageError
from termchurn.questions.parameters import Texts
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable


def page(limit: int, offset: int = 0) -> dict[str, Any]:
    """The parameters of `LIMIT $limit OFFSET $offset`."""
    return {"limit": limit or None, "offset": offset}


def stored_length(snapshot: Snapshot, length: int | None) -> int | None:
    if length is None:
        return None
    shortest, longest = snapshot.recorded.ngrams
    if not shortest <= length <= longest:
        raise UsageError(
            f"This store has n-grams of {shortest} to {longest} tokens, and none of {length}. "
            "Run termchurn again with a wider --ngrams."
        )
    return length


def each_text(texts: Texts) -> list[str]:
    return list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [encodable(texts)]


def plain_words(snapshot: Snapshot, text: str) -> str:
    """The text, unless it is a pattern, or asks for what the store does not count."""
    # Most texts have no sign, and need none of the libraries behind patterns.
    if not encodable(text).replace(" ", "").isalnum():
        from termchurn.snapshot.patterns import refuse_pattern

        refuse_pattern(snapshot, text, "`termchurn count --forms` lists the words that a pattern matches.")
    return text
