"""How much of other documents, such as a test set, the corpus holds."""

from collections.abc import Iterator
from typing import Annotated, Any

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.overlap import EXAMPLES, NO_EXAMPLE, Overlap, find_overlap
from termchurn.corpus.shards.original_text import readable
from termchurn.questions.declaration import TableLayout, question, shortened
from termchurn.questions.given_documents import Given, read_given, reading_settings
from termchurn.questions.parameters import Inputs, Limit, Offset, Option
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.settings import TAG_SETTINGS, Settings
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.tokens import token_spans

RUN_LENGTH = 13

RunLength = Annotated[int, Option("The fewest tokens in a row that count as shared.", least=1, most=1000)]

_FIGURES = ("place", "tokens", "covered", "longest", "documents")
_SCHEMA = pa.schema(
    {"id": pa.string(), "passage": pa.large_string(), "example_doc_ids": pa.list_(pa.int64())}
    | dict.fromkeys(_FIGURES, pa.int64())
)


@question(
    {"id": str, "tokens": int, "covered": int, "share": float, "longest": int, "documents": int}
    | {"examples": list[str], "example_doc_ids": list[int], "passage": str | None},
    [{"inputs": ["test-set.jsonl"], "length": 8}],
    layout=TableLayout(cells={"passage": shortened("passage", 40), "examples": "array_to_string(examples, ', ')"}),
    settings=TAG_SETTINGS,
    costly=True,
)
def overlap(
    snapshot: Snapshot,
    inputs: Inputs,
    length: RunLength = RUN_LENGTH,
    limit: Limit = 0,
    offset: Offset = 0,
    **reading: Any,
) -> Rows:
    """Find how much of each given document the corpus has.

    `covered` counts its tokens in a run of --length or more that a corpus document has too, whatever the punctuation.
    `longest` is the length of the longest such run, which is `passage`, and `documents` counts those that hold one.

    An INPUT is read as `run` reads it. The tokeniser is the store's, and by default so are --markup and --ignore.
    """
    settings, corpus, cursor = reading_settings(snapshot, reading), corpus_of(snapshot), snapshot.whole.cursor()

    def joined(table: pa.Table) -> duckdb.DuckDBPyRelation:
        cursor.register("given", table)
        return cursor.sql(statement("audit/overlap"))

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        passed = 0
        for given in read_given(inputs, settings):
            first, passed = passed, passed + len(given.ids)
            if passed > offset:
                table = _table(given, find_overlap(given.shard, corpus, length), settings)
                yield joined(table[max(0, offset - first) : offset + limit - first if limit else None])
            if limit and passed >= offset + limit:
                break
        yield joined(_SCHEMA.empty_table())

    return Rows(cursor, parts(), snapshot)


def _table(given: Given, found: Overlap, settings: Settings) -> pa.Table:
    passages: list[str | None] = [None] * len(given.ids)
    shared = np.flatnonzero(found.longest)
    text, lengths = TEXT_BREAK.join(given.wording.texts(shared.tolist())), given.shard.lengths[shared]
    (starts, ends), firsts = token_spans(text, settings), lengths.cumsum() - lengths + found.longest_starts[shared]
    for document, start, end in zip(shared, starts[firsts], ends[firsts + found.longest[shared] - 1], strict=True):
        passages[document] = readable(text[start:end])
    example_edges = np.concatenate([[0], np.minimum(found.documents, EXAMPLES).cumsum()])
    examples = pa.ListArray.from_arrays(example_edges, found.examples[found.examples != NO_EXAMPLE])
    figures = np.arange(len(given.ids)), given.shard.lengths, found.covered, found.longest, found.documents
    return pa.table([given.ids, passages, examples, *figures], schema=_SCHEMA)
