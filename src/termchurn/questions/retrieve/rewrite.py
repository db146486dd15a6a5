"""`rewrite`: a search query as weighted terms."""

from dataclasses import asdict
from typing import Annotated, Literal

import pyarrow as pa

from termchurn.errors import UsageError
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, Option, SearchQuery
from termchurn.questions.retrieve import query_syntax
from termchurn.questions.retrieve.terms import RELATED_WORDS, Wanted, rewritten
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.tokens import plain_text

_TERMS = pa.schema({"term": pa.string(), "weight": pa.float64(), "kind": pa.string()})


@question({"term": str, "weight": float, "kind": str}, [{"query": "the tariff on steel rails"}])
def rewrite(
    snapshot: Snapshot,
    query: SearchQuery,
    syntax: Annotated[Literal["lucene", "elasticsearch"] | None, Option("Give it as a query for this engine.")] = None,
    field: Annotated[str | None, Option("The field to search: for Elasticsearch, text by default.", "NAME")] = None,
    related: Annotated[int, Option("How many words to take from the best documents.", most=200)] = RELATED_WORDS,
    limit: Limit = 0,
    offset: Offset = 0,
) -> Rows | str:
    """Expand a search query into weighted terms.

    To the words that `refine` keeps it adds the corpus's phrases and word forms, and words of the best documents.
    """
    if field and not syntax:
        raise UsageError("--field is for a query in an engine's syntax. Add --syntax lucene or --syntax elasticsearch.")
    terms, _ = rewritten(snapshot, Wanted.typed(snapshot, query), related)
    terms = terms[offset:][: limit or None]
    if syntax:
        weights = {plain_text(term.term, snapshot.tokenization).strip(): term.weight for term in terms}
        return query_syntax.WRITERS[syntax](weights, field)
    return snapshot.listing(pa.Table.from_pylist(list(map(asdict, terms)), _TERMS))
