"""Repeated passages."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.search.open_shard import by_document
from termchurn.corpus.shards.array_file import MissingShard
from termchurn.corpus.shards.original_text import readable
from termchurn.questions.audit.variants import without_variants
from termchurn.questions.declaration import TableLayout, question, shortened
from termchurn.questions.parameters import Limit, Offset, Option
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import BATCH_ROWS, Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.tokens import token_spans


@question(
    {"text": str, "n": int, "tf": int, "df": int, "id": str, "path": str, "doc_id": int, "wording": str | None},
    [{}, {"by": "df"}],
    tokens=["text"],
    layout=TableLayout(
        first=["n", "tf", "df", "wording", "id", "path", "doc_id"],
        cells={
            "wording": shortened("wording", 70),
            "text": shortened("text", "if(wording IS NULL, 70, 15)"),
            "path": "parse_filename(path)",
        },
    ),
)
def repeats(
    snapshot: Snapshot,
    limit: Limit = 20,
    offset: Offset = 0,
    by: Annotated[Literal["tokens", "df"], Option("The tokens in all but one copy, or the documents.")] = "tokens",
    everything: Annotated[
        bool, Option("Rank filler like prose, and list each piece and variant of a passage.")
    ] = False,
) -> Rows:
    """Rank the repeated passages, such as boilerplate.

    The store must be built with --repeats. `wording` is a passage as its first document has it, and `text` its tokens.
    The table shows how they start; csv and jsonl have all. Filler, such as a hex dump, comes after the prose.
    """
    snapshot.require("repeats")
    cursor = snapshot.cursor()
    ranking = snapshot.cursor().sql(statement("audit/repeats"), params={"by": by, "everything": everything})
    batches = ranking.to_arrow_reader(BATCH_ROWS)
    every_row = (row for batch in batches for row in batch.to_pylist())
    rows = every_row if everything else without_variants(batches, snapshot.recorded.repeats or 0)
    wanted = itertools.islice(rows, offset, offset + limit if limit else None)

    def parts() -> Iterator[duckdb.DuckDBPyRelation]:
        while True:
            table = pa.Table.from_pylist(list(itertools.islice(wanted, BATCH_ROWS)), batches.schema)
            yield cursor.from_arrow(
                table.append_column("wording", pa.array(_original_texts(snapshot, table), pa.string()))
            )
            if len(table) < BATCH_ROWS:
                return

    return Rows(cursor, parts(), snapshot)


def _original_texts(snapshot: Snapshot, passages: pa.Table) -> list[str | None]:
    if not snapshot.whole.recorded.lean:
        with suppress(MissingShard):
            return _quoted(snapshot, passages)
    return [None] * len(passages)


def _quoted(snapshot: Snapshot, passages: pa.Table) -> list[str | None]:
    originals: list[str | None] = [None] * len(passages)
    corpus, texts = corpus_of(snapshot), passages["text"].to_pylist()
    groups = list(by_document(passages["doc_id"].to_numpy()))
    for (doc_id, rows), written in zip(groups, corpus.texts(doc_id for doc_id, _ in groups), strict=True):
        part, document = corpus.locate(doc_id)
        tokens = f" {part.token_text(*part.extent(np.array([document])), breaks=False)[0]} "
        starts, ends = token_spans(written, snapshot.tokenization)
        # Other Unicode tables than the run's may divide the text into other words.
        for row in rows.tolist() if len(starts) == part.shard.lengths[document] else ():
            first = tokens.count(" ", 0, tokens.index(f" {texts[row]} "))
            originals[row] = readable(written[starts[first] : ends[first + texts[row].count(" ")]])
    return originals
