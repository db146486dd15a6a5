"""What a user types, as the store's tokens."""

from itertools import chain

from termchurn.errors import UsageError
from termchurn.snapshot.rows import statement
from termchurn.snapshot.run import Snapshot, remembered

REMEMBERED_WORDS = 1000
BREAK = "\n"


def encodable(text: str) -> str:
    """Bytes of a command line that were not UTF-8 become U+FFFD."""
    if not isinstance(text, str):
        raise UsageError(f"Expected text, and got a {type(text).__name__}.")
    return text if text.isascii() else text.encode(errors="surrogatepass").decode(errors="replace")


@remembered
def _known_frequencies(snapshot: Snapshot) -> dict[str, int]:
    return {}


def frequencies(snapshot: Snapshot, words: list[str]) -> list[int]:
    """Each word's tf, or 0. A look-up scans the vocabulary, and one page asks about the same words many times."""
    known = _known_frequencies(snapshot)
    found = {word: known.get(word) for word in words}
    if None in found.values():
        found |= snapshot.cursor().execute(statement("search/frequencies"), {"words": words}).fetchall()
        if len(known) >= REMEMBERED_WORDS:
            known.clear()
        known.update({word: tf or 0 for word, tf in found.items()})
    return [found[word] or 0 for word in words]


def typed_segments(snapshot: Snapshot, text: str) -> list[list[str]]:
    """Tokens of the store, as any listing prints them, stand as they are. Other text is tokenised as the corpus was."""
    text = encodable(text)
    if snapshot.tokenization.model:
        from termchurn.tokens import typed_readings

        # To a model, a word after a space and the same word at a line's start can be different tokens.
        readings = typed_readings(text, snapshot.tokenization)
        known = (found for found in readings if all(frequencies(snapshot.whole, list(chain(*found)))))
        return next(known, readings[0])
    pieces = text.split(" ")
    if all(frequencies(snapshot.whole, pieces)):
        return [pieces]
    from termchurn.tokens import segments

    return segments(text, snapshot.tokenization)


def typed_tokens(snapshot: Snapshot, text: str) -> list[str]:
    return [token for segment in typed_segments(snapshot, text) for token in segment]


def typed_phrase(snapshot: Snapshot, text: str) -> str:
    """The text as `ngrams` writes it. A break stays in it as `BREAK`, so that it matches no n-gram."""
    return f" {BREAK} ".join(map(" ".join, typed_segments(snapshot, text)))
