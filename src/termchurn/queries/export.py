"""A table as a file."""

import os
from pathlib import Path
from typing import Annotated, BinaryIO

from termchurn.errors import UsageError
from termchurn.queries import formats
from termchurn.queries.declaring import Job, question
from termchurn.queries.parameters import Argument, FilePath
from termchurn.queries.rows import Rows
from termchurn.queries.snapshot import Snapshot

PARQUET_GROUP_ROWS = 250_000


@question(Job.EXPLORE, None, [{"table": "phrases", "path": "phrases.csv"}], route=False)
def export(
    snapshot: Snapshot,
    table: Annotated[str, Argument("A table of the store.", "TABLE")],
    path: Annotated[FilePath, Argument("The file, which appears only when it is whole.", "FILE")],
) -> Path:
    """Write a table to a .parquet, .csv or .jsonl file."""
    target = Path(path).expanduser().absolute()
    kind = target.suffix.lower().removeprefix(".")
    if kind != "parquet" and kind not in formats.WRITERS:
        raise UsageError(f"Cannot tell what to write to {path}. End its name in .parquet, .csv or .jsonl.")
    snapshot.require(table.lower())
    if table.lower() not in snapshot.tables:
        public = dict.fromkeys(row["table"] for row in snapshot.rows("tables").records())
        raise UsageError(f"There is no table {table!r}. The tables are: {', '.join(public)}.")
    cursor = snapshot.cursor()
    rows = Rows(cursor, [cursor.table(table.lower())], snapshot)
    unfinished = target.with_name(f".termchurn-{os.urandom(8).hex()}")
    try:
        with unfinished.open("xb") as file:
            if kind == "parquet":
                _write_parquet(rows, file)
            else:
                file.writelines(text.encode() for text in formats.WRITERS[kind](rows))
        unfinished.replace(target)
    except OSError as problem:
        raise UsageError(f"Cannot write {target}: {problem.strerror}. Give another file.") from None
    finally:
        if unfinished.exists():
            unfinished.unlink()
    return target


def _write_parquet(rows: Rows, file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    [relation] = rows.parts
    batches = relation.to_arrow_reader(PARQUET_GROUP_ROWS)
    with pq.ParquetWriter(file, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
