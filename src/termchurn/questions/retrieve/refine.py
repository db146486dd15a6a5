"""`refine`: the words of a search query that matter."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from termchurn.escaping import printable
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, SearchQuery
from termchurn.questions.retrieve.expansions import expansions
from termchurn.questions.retrieve.query_words import judged, topic_weights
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
    kept = [word.word for word in words if not word.reason]
    refined = plain_text(" ".join(kept), snapshot.tokenization).strip()
    records = snapshot.rows("retrieve/query_words", words=[word.word for word in words]).records()
    tf, df = (np.array([record[name] for record in records]) for name in ("tf", "df"))
    for word, record, weight in zip(words, records, topic_weights(tf, df, snapshot.documents), strict=True):
        record |= {"weight": weight, "keep": not word.reason, "reason": word.reason}
    rows = snapshot.listing(pa.Table.from_pylist(records, _WORDS))

    def appendix() -> Iterator[str | Rows]:
        yield f"\nRefined query: {printable(refined)}\n"
        if (longer := expansions.answer(snapshot, query).held()).records():
            yield "\nPhrases that extend it\n"
            yield longer

    return replace(rows.page(limit, offset), beside={"refined": refined}, appendix=appendix)
