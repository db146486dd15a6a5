"""Checks what a caller passes to a query, and tokenises what a user types."""

from typing import Any, get_args

from termchurn.errors import UsageError
from termchurn.queries.rows import statement
from termchurn.queries.snapshot import Snapshot
from termchurn.settings import checked, parsing

REMEMBERED_WORDS = 1000


def count(name: str, value: Any, least: int = 0, most: int = 2**61) -> int:
    return checked(name, value, parsing.whole(least, most))


def choice(name: str, value: Any, choices: Any) -> str:
    """One of the values of a `Literal`."""
    return checked(name, value, parsing.one_of(get_args(choices)))


def page(limit: int, offset: int = 0) -> dict[str, Any]:
    """The parameters of `LIMIT $limit OFFSET $offset`."""
    return {"limit": count("limit", limit) or None, "offset": count("offset", offset)}


def stored_length(snapshot: Snapshot, length: int | None) -> int | None:
    if length is None:
        return None
    shortest, longest = snapshot.recorded["ngrams"]
    if not shortest <= (length := count("length", length, 1)) <= longest:
        raise UsageError(
            f"This store has n-grams of {shortest} to {longest} tokens, and none of {length}. "
            "Run termchurn again with a wider --ngrams."
        )
    return length


def encodable(text: str) -> str:
    """Bytes of a command line that were not UTF-8 become U+FFFD."""
    if not isinstance(text, str):
        raise UsageError(f"Expected text, and got a {type(text).__name__}.")
    return text.encode(errors="surrogatepass").decode(errors="replace")


def frequencies(snapshot: Snapshot, words: list[str]) -> list[int]:
    """Each word's tf, or 0. A look-up scans the vocabulary, and one page asks about the same words many times."""
    known = snapshot.memo.get("tf", {})
    if not known.keys() >= set(words):
        found = snapshot.cursor().execute(statement("frequencies"), {"words": words}).fetchall()
        # A new dict, since other threads may be reading the old one.
        known = (known if len(known) < REMEMBERED_WORDS else {}) | dict.fromkeys(words, 0) | dict(found)
        snapshot.memo["tf"] = known
    return [known[word] for word in words]


def typed_segments(snapshot: Snapshot, text: str) -> list[list[str]]:
    """Tokens of the store, as any listing prints them, stand as they are. Other text is tokenised as the corpus was."""
    text = encodable(text)
    pieces = text.split(" ")
    if all(frequencies(snapshot, pieces)):
        return [pieces]
    from termchurn.text.tokenizer import segments

    return segments(text, snapshot.tokenization)


def typed_tokens(snapshot: Snapshot, text: str) -> list[str]:
    return [token for segment in typed_segments(snapshot, text) for token in segment]


def typed_phrase(snapshot: Snapshot, text: str) -> str:
    """As `ngrams` spells it."""
    return " ".join(typed_tokens(snapshot, text))
