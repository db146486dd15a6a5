"""Words and their context entropy."""

import math
from collections.abc import Iterable

from termchurn.errors import UsageError
from termchurn.queries.arguments import count, page, typed_phrase, typed_tokens
from termchurn.queries.rows import Rows
from termchurn.queries.snapshot import Snapshot

BITS_PER_BIN = 0.25


def least_tf(snapshot: Snapshot, min_tf: int | None) -> int:
    """A rare word has few neighbours, and so a low entropy whatever it means."""
    if min_tf is not None:
        return count("min_tf", min_tf)
    return max(2, min(50, math.isqrt(snapshot.run["tokens"]) // 20))


def entropy(
    snapshot: Snapshot,
    words: str | Iterable[str] = (),
    specific: bool = False,
    generic: bool = False,
    min_tf: int | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Rows:
    texts = [words] if isinstance(words, str) else list(words)
    if bool(texts) + bool(specific) + bool(generic) != 1:
        raise UsageError("Give one of: some words, --specific, or --generic.")
    if texts:
        tokens = [token for text in texts for token in typed_tokens(snapshot, text)]
        return snapshot.rows("entropy_of_words", words=tokens, **page(limit or 0, offset))
    return snapshot.rows(
        "entropy_ranking",
        generic=bool(generic),
        least_tf=least_tf(snapshot, min_tf),
        **page(20 if limit is None else limit, offset),
    )


def neighbors(snapshot: Snapshot, word: str) -> Rows:
    return snapshot.rows("neighbors", word=typed_phrase(snapshot, word))


def entropy_histogram(snapshot: Snapshot, min_tf: int | None = None) -> Rows:
    return snapshot.rows("entropy_histogram", least_tf=least_tf(snapshot, min_tf), width=BITS_PER_BIN)


def word_map(snapshot: Snapshot, limit: int = 2000) -> Rows:
    return snapshot.rows("word_map", limit=page(limit)["limit"])
