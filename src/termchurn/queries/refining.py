"""A search query's words that matter, and the phrases that extend it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Annotated

import pyarrow as pa

from termchurn.escaping import printable
from termchurn.queries.arguments import page
from termchurn.queries.declaring import Heading, question
from termchurn.queries.parameters import Argument, Limit, Offset
from termchurn.queries.query_words import is_function_word, judged
from termchurn.queries.rankings import COUNTS
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot
from termchurn.text.tokenizer import plain_text

SearchQuery = Annotated[str, Argument("A search query.", "QUERY", route_name="q", joined=True)]


_WORDS = pa.schema(
    {"word": pa.string()}
    | dict.fromkeys(("entropy", "idf", "weight"), pa.float64())
    | {"keep": pa.bool_(), "reason": pa.string()}
)


@question(
    Heading.APPLY,
    {"word": str, "entropy": float | None, "idf": float | None, "weight": float, "keep": bool, "reason": str | None},
    [{"query": "is any of the tariff from cuba"}],
    beside={"refined": str},
)
def refine(snapshot: Snapshot, query: SearchQuery, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Weigh a search query's words, and drop the empty ones."""
    words = [word for segment in judged(snapshot, query) for word in segment]
    kept = [word.facts.word for word in words if not word.reason]
    refined, times = plain_text(" ".join(kept), snapshot.tokenization).strip(), Counter(kept)
    # To say a word twice does not make it matter more.
    shared = (replace(word.facts, weight=word.facts.weight / times.get(word.facts.word, 1)) for word in words)
    records = [
        asdict(facts) | {"keep": not word.reason, "reason": word.reason}
        for word, facts in zip(words, shared, strict=True)
    ]
    cursor = snapshot.cursor()
    rows = Rows(cursor, [cursor.from_arrow(pa.Table.from_pylist(records, _WORDS))], snapshot)

    def appendix() -> Iterator[str | Rows]:
        yield f"\nRefined query: {printable(refined)}\n"
        if (longer := expansions.answer(snapshot, query).held()).records():
            yield "\nPhrases that extend it\n"
            yield longer

    return replace(rows.page(limit, offset), beside={"refined": refined}, appendix=appendix)


@question(Heading.APPLY, COUNTS, [{"query": "the tariff"}])
def expansions(snapshot: Snapshot, query: SearchQuery, limit: Limit = 10, offset: Offset = 0) -> Rows:
    """List the phrases that extend the words which `refine` keeps of a search query.

    In a store without phrases, the ranked n-grams stand in.
    """
    kept = [word.facts.word for segment in judged(snapshot, query) for word in segment if not word.reason]
    words = [word for word in kept if not is_function_word(snapshot, word)] or kept
    cursor = snapshot.cursor()
    cursor.register("candidates", cursor.table("phrases" if "phrases" in snapshot.tables else "top_ngrams"))
    parameters = {"words": words, **page(limit, offset)}
    return Rows(cursor, [cursor.sql(statement("expansions"), params=parameters)], snapshot)
