"""A search query's specific words, and the phrases that extend it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from termchurn.escaping import printable
from termchurn.queries.arguments import page, typed_tokens
from termchurn.queries.declaring import Job, question
from termchurn.queries.parameters import Argument, Limit, Offset
from termchurn.queries.rankings import COUNTS
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot

Query = Annotated[str, Argument("A search query.", "QUERY", route_name="q", joined=True)]


@question(
    Job.APPLY,
    {"word": str, "entropy": float | None, "idf": float | None, "weight": float, "keep": bool},
    [{"query": "is any of the tariff from cuba"}],
    beside={"refined": str},
)
def refine(snapshot: Snapshot, query: Query, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Weigh the words of a search query, and drop the generic ones."""
    rows = snapshot.rows("refine", words=typed_tokens(snapshot, query), **page(0)).held()
    refined = " ".join(row["word"] for row in rows.records() if row["keep"])

    def appendix() -> Iterator[str | Rows]:
        yield f"\nRefined query: {printable(refined)}\n"
        if (longer := expansions(snapshot, query).held()).records():
            yield "\nPhrases that extend it\n"
            yield longer

    return replace(rows.page(limit, offset), beside={"refined": refined}, appendix=appendix)


def kept_words(snapshot: Snapshot, query: str) -> list[str]:
    return [row["word"] for row in refine(snapshot, query).records() if row["keep"]]


@question(Job.APPLY, COUNTS, [{"query": "the tariff"}])
def expansions(snapshot: Snapshot, query: Query, limit: Limit = 10, offset: Offset = 0) -> Rows:
    """List the phrases that extend the words which `refine` keeps of a search query.

    In a store without phrases, the ranked n-grams stand in.
    """
    words = kept_words(snapshot, query)
    cursor = snapshot.cursor()
    cursor.register("candidates", cursor.table("phrases" if "phrases" in snapshot.tables else "top_ngrams"))
    parameters = {"words": words, **page(limit, offset)}
    return Rows(cursor, [cursor.sql(statement("expansions"), params=parameters)], snapshot)
