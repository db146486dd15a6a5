"""`find`: documents, ranked by what they say."""

import re
from collections.abc import Iterator
from typing import Annotated

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.errors import UsageError
from termchurn.questions.declaration import TableLayout, question, shortened
from termchurn.questions.parameters import Argument, Limit, Offset, Option, Shown
from termchurn.questions.retrieve.terms import RELATED_WORDS, Wanted, by_stems, rewritten
from termchurn.snapshot.expressions import with_shown
from termchurn.snapshot.hits import HOW_TO_KEEP_TEXT
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable

PASSAGE_WORDS = 30
ROWS_AT_ONCE = 1000

# What other search engines read as an operator.
_OPERATOR = re.compile(r'\w\*|"[^"]+"|\b(AND|NOT)\b|(^| )[-+][^\W\d]')


@question(
    {"rank": int, "score": float, "doc_id": int, "id": str, "path": str, "line": int, "passage": str},
    [{"query": "building the panama canal"}, {"like": "1941_franklin_d_roosevelt_d", "where": "year > 1945"}],
    layout=TableLayout(cells={"path": "parse_filename(path)", "passage": shortened("passage", 300)}),
)
def find(
    snapshot: Snapshot,
    query: Annotated[str | None, Argument("A search query.", "QUERY", route_name="q", joined=True)] = None,
    plain: Annotated[bool, Option("Seek only the query's own words, and the other forms of their stems.")] = False,
    like: Annotated[str | None, Option("Take the query from the document with this id.", "ID")] = None,
    like_doc_id: Annotated[int | None, Option("Take the query from the document with this doc_id.")] = None,
    limit: Limit = 10,
    offset: Offset = 0,
    show: Shown = None,
) -> Rows:
    """Rank the documents for a search query, or by their likeness to one.

    The score is BM25 over the terms of `rewrite`. `passage` is the stretch of text where they are thickest.
    """
    if (query, like, like_doc_id).count(None) != 2:
        raise UsageError("Give one of: a query, --like ID, or --like-doc-id N.")
    run = snapshot.whole
    if query is None:
        wanted = Wanted.like(snapshot, _doc_id(run, like, like_doc_id))
    elif not (wanted := Wanted.typed(snapshot, query)).times:
        raise UsageError(f"{query!r} has no word to look for.")
    ranking = by_stems(snapshot, wanted) if plain else rewritten(snapshot, wanted, RELATED_WORDS)[1]
    doc_ids, scores = ranking.best((limit and offset + limit) or None)
    ranked = pa.table({"rank": np.arange(len(doc_ids)) + 1, "score": scores, "doc_id": doc_ids})
    cursor = run.cursor()

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        for start in range(offset, max(len(ranked), offset + 1), ROWS_AT_ONCE):
            some = ranked[start : start + ROWS_AT_ONCE]
            stretches = (ranking.passage(doc_id, PASSAGE_WORDS) for doc_id in some["doc_id"].to_pylist())
            passages = pa.array([stretch.text(run.tokenization) for stretch in stretches], pa.string())
            cursor.register("ranked", some.append_column("passage", passages))
            yield cursor.sql(statement("retrieve/find"))

    notes = [f"The passages are tokens, not the text. {HOW_TO_KEEP_TEXT}"] if snapshot.recorded.lean else []
    if not wanted.times:
        notes.append("No other document has a content word of this one.")
    if query and _OPERATOR.search(query):
        notes.append(
            "A query is plain words: quotes, *, AND, NOT and - have no meaning in it. "
            """To require or exclude a phrase or a pattern, add --where "has('PATTERN')" or "NOT has('PATTERN')"."""
        )
    return with_shown(snapshot, Rows(cursor, parts(), snapshot, notes), show)


def _doc_id(run: Snapshot, id: str | None, doc_id: int | None) -> int:
    """The document need not be in the slice that is searched."""
    column, value = ("doc_id", doc_id) if id is None else ("id", encodable(str(id)))
    found = run.cursor().execute(f"SELECT doc_id FROM documents WHERE {column} = ? ORDER BY 1", [value]).fetchall()
    if not found:
        raise UsageError(f"No document has the {column} {value!r}.")
    if len(found) > 1:
        raise UsageError(f"{len(found):,} documents have the id {id!r}. Name one, such as --like-doc-id {found[0][0]}.")
    return int(found[0][0])
