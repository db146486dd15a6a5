"""How much of other documents, such as a test set, the corpus holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.overlap import EXAMPLES, NO_EXAMPLE, Overlap, find_overlap
from termchurn.corpus.shards.original_text import readable
from termchurn.native import I64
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
_MATCHES = pa.schema({"doc_id": pa.int64(), "item_id": pa.string(), "passage": pa.string(), "tokens": pa.int64()})


@question(
    {"id": str, "tokens": int, "covered": int | None, "share": float | None, "longest": int | None}
    | {"documents": int | None, "examples": list[str], "example_doc_ids": list[int], "passage": str | None},
    [{"inputs": ["test-set.jsonl"], "length": 8}],
    layout=TableLayout(cells={"passage": shortened("passage", 40), "examples": "array_to_string(examples, ', ')"}),
    settings=TAG_SETTINGS,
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
    A document that is shorter than --length is sought whole. One of under 5 tokens is not judged, and gets nulls.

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


def matched_documents(snapshot: Snapshot, inputs: Any, length: int, settings: Settings) -> tuple[pa.Table, list[Path]]:
    """The rows of `audit/overlapping.sql`, and the files of this machine that they may quote."""
    tables, files = [_MATCHES.empty_table()], set[Path]()
    for given in read_given(inputs, settings):
        files.update(Path(file.name) for file in given.files if Path(file.name).is_file())
        doc_ids, items, starts, sizes = find_overlap(given.shard, corpus_of(snapshot), length).matches.T
        columns = [doc_ids, given.ids.take(items), _passages(given, items, starts, sizes, settings), sizes]
        tables.append(pa.table(columns, schema=_MATCHES))
    cursor = snapshot.whole.cursor()
    cursor.register("matches", pa.concat_tables(tables))
    return cursor.sql(statement("audit/overlapping")).to_arrow_table(), sorted(files)


def _table(given: Given, found: Overlap, settings: Settings) -> pa.Table:
    places, shared = np.arange(len(given.ids)), np.flatnonzero(found.longest)
    passages = np.full(len(places), None)
    passages[shared] = _passages(given, shared, found.longest_starts[shared], found.longest[shared], settings)
    example_edges = np.concatenate([[0], np.minimum(found.documents, EXAMPLES).cumsum()])
    examples = pa.ListArray.from_arrays(example_edges, found.examples[found.examples != NO_EXAMPLE])
    figures = (pa.array(each, mask=~found.is_judged) for each in (found.covered, found.longest, found.documents))
    return pa.table([given.ids, passages.tolist(), examples, places, given.shard.lengths, *figures], schema=_SCHEMA)


def _passages(given: Given, items: I64, firsts: I64, sizes: I64, settings: Settings) -> list[str]:
    """The original text of some runs of tokens, each in one of the given documents."""
    quoted, places = np.unique(items, return_inverse=True)
    text, lengths = TEXT_BREAK.join(given.original_text.texts(quoted.tolist())), given.shard.lengths[quoted]
    (starts, ends), firsts = token_spans(text, settings), (lengths.cumsum() - lengths)[places] + firsts
    return [readable(text[start:end]) for start, end in zip(starts[firsts], ends[firsts + sizes - 1], strict=True)]
