"""A search query's specific words, and the phrases that extend it."""

from termchurn.queries.arguments import page, typed_tokens
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot


def refine(snapshot: Snapshot, query: str, limit: int = 0) -> Rows:
    return snapshot.rows("refine", words=typed_tokens(snapshot, query), **page(limit))


def kept_words(snapshot: Snapshot, query: str) -> list[str]:
    return [row["word"] for row in refine(snapshot, query).records() if row["keep"]]


def expansions(snapshot: Snapshot, query: str, limit: int = 10) -> Rows:
    """In a store without `phrases`, the ranked n-grams stand in."""
    words = kept_words(snapshot, query)
    cursor = snapshot.cursor()
    cursor.register("candidates", cursor.table("phrases" if "phrases" in snapshot.tables else "top_ngrams"))
    parameters = {"words": words, **page(limit)}
    return Rows(cursor, [cursor.sql(statement("expansions"), params=parameters)], snapshot)
