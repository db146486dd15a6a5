"""A table as a file."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, BinaryIO

from termchurn.errors import UsageError
from termchurn.permissions import admitted_by, audience_of, restrict
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Argument, FilePath, Limit, Option
from termchurn.snapshot import row_formats
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot

PARQUET_GROUP_ROWS = 250_000

# The tables that are lists of terms: the column of each, and its order.
TERM_LISTS = {"stoplist": ("word", "word"), "phrases": ("ngram", "rank"), "top_ngrams": ("ngram", "n, rank")}


@question(None, [{"table": "phrases", "path": "phrases.csv"}], route=False)
def export(
    snapshot: Snapshot,
    table: Annotated[str, Argument("A table of the store.", "TABLE")],
    path: Annotated[FilePath, Argument("The file, which appears only when it is whole.", "FILE")],
    limit: Limit = 0,
    exact: Annotated[bool, Option(row_formats.EXACT_HELP)] = False,
) -> Path:
    """Write a table to a .parquet, .csv, .jsonl or .txt file.

    A .txt file has a term a line and nothing else, as search engines read stoplists and phrase lists.
    """
    target = Path(path).expanduser().absolute()
    kind = target.suffix.lower().removeprefix(".")
    if kind not in ("parquet", "csv", "jsonl", "txt"):
        raise UsageError(f"Cannot tell what to write to {path}. End its name in .parquet, .csv, .jsonl or .txt.")
    snapshot.require(table.lower())
    if table.lower() not in snapshot.tables:
        public = dict.fromkeys(row["table"] for row in snapshot.rows("explore/tables").records())
        raise UsageError(f"There is no table {table!r}. The tables are: {', '.join(public)}.")
    rows = _rows(snapshot, table.lower(), only_terms=kind == "txt").page(limit, 0)
    unfinished = target.with_name(f".termchurn-{os.urandom(8).hex()}") / target.name
    # A file that it replaces may have been closed on purpose.
    audience = audience_of([snapshot.whole.path]) & admitted_by(target if target.exists() else snapshot.whole.path)
    try:
        # Nobody else can open it before it is closed to them.
        unfinished.parent.mkdir(0o700)
        with unfinished.open("xb") as file:
            if kind == "parquet":
                _write_parquet(rows, file)
            else:
                texts = _lines(rows) if kind == "txt" else row_formats.written(rows, kind, exact)
                file.writelines(text.encode() for text in texts)
        restrict(unfinished, audience)
        unfinished.replace(target)
    except OSError as problem:
        raise UsageError(f"Cannot write {target}: {problem.strerror}. Give another file.") from None
    finally:
        shutil.rmtree(unfinished.parent, ignore_errors=True)
    return target


def _rows(snapshot: Snapshot, table: str, only_terms: bool) -> Rows:
    cursor = snapshot.cursor()
    relation = cursor.table(table)
    if only_terms:
        if table not in TERM_LISTS:
            raise UsageError(
                f"A .txt file is for a list of terms: {', '.join(TERM_LISTS)}. "
                f"Write {table} to a .parquet, .csv or .jsonl file."
            )
        column, order = TERM_LISTS[table]
        relation = relation.order(order).select(column)
    return Rows(cursor, [relation], snapshot)


def _lines(rows: Rows) -> Iterator[str]:
    [terms] = rows.parts
    return (f"{term}\n" for batch in rows.stream(terms) for (term,) in batch)


def _write_parquet(rows: Rows, file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    [relation] = rows.parts
    batches = relation.to_arrow_reader(PARQUET_GROUP_ROWS)
    with pq.ParquetWriter(file, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
