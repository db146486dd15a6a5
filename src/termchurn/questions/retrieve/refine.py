"""`refine`: the words of a search query that matter."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace

import pyarrow as pa

from termchurn.escaping import printable
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, SearchQuery
from termchurn.questions.retrieve.expansions import expansions
from termchurn.questions.retrieve.query_words import judged
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.tokens import plain_text

_WORDS = pa.schema(
    {"word": pa.string()}
    | dict.fromkeys(("entropy", "idf", "weight"), pa.float64())
    | {"keep": pa.bool_(), "reason": pa.string()}
)


@question(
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
