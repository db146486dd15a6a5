"""Checks what a caller passes to a question."""

from collections.abc import Iterable
from typing import Any

from termchurn.errors import UsageError
from termchurn.questions.parameters import Texts
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable, typed_phrase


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


def plain_words(snapshot: Snapshot, text: str, remedy: str = "`termchurn count --forms` lists its matches.") -> str:
    """The text itself. It is refused if it is a pattern, or asks for what the store does not count."""
    # Most texts have no sign, and need none of the libraries behind patterns.
    if not encodable(text).replace(" ", "").isalnum():
        from termchurn.snapshot.patterns import refuse_pattern

        refuse_pattern(snapshot, text, remedy)
    return text


def plain_phrase(snapshot: Snapshot, text: str | None) -> str | None:
    """The tokens of `--contains`, if it is given."""
    return typed_phrase(snapshot, plain_words(snapshot, text)) if text else None
