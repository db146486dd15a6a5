"""SQL from someone who may only read the store. It runs in a sandbox, on a connection of its own."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from termchurn.errors import UsageError
from termchurn.sandbox import pool
from termchurn.settings import checked, parsing
from termchurn.snapshot import row_formats
from termchurn.snapshot.rows import Rows, explaining_queries
from termchurn.snapshot.run import Snapshot, connect
from termchurn.snapshot.typed_text import encodable
from termchurn.snapshot.user_sql import naming_flags, statements_of, without_final_semicolon
from termchurn.sql.names import unique_names

SECONDS = pool.SECONDS
ROWS = 1000
RESULT_CHARACTERS = 16_000_000

_ONLY_READING = "The console runs one statement at a time, and only one that reads, such as SELECT."
# DuckDB makes several statements of a PIVOT.
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN, duckdb.StatementType.MULTI)


@dataclass(frozen=True)
class Answer:
    """`rows` hold JSON values, and `csv` is the same rows. `numeric` says which columns are numbers."""

    columns: list[str]
    numeric: list[bool]
    rows: list[dict[str, Any]]
    csv: str
    truncated: bool


def console(snapshot: Snapshot, query: str, seconds: float = SECONDS, max_rows: int = ROWS) -> Answer:
    max_rows = checked("max_rows", max_rows, parsing.whole(1))
    with naming_flags(snapshot):
        return pool.call(partial(_confined, snapshot.path, encodable(query), max_rows), pool.Allowance(seconds))


def _confined(path: Path, query: str, max_rows: int) -> Answer:
    with explaining_queries(), connect(path, temp_directory="", threads=2) as connection:
        connection.execute("SET disabled_filesystems = 'LocalFileSystem'; SET lock_configuration = true")
        query = without_final_semicolon(query)
        first, *others = statements_of(connection, query)
        if others or first.type not in _READING:
            raise UsageError(_ONLY_READING)
        return _answer(connection, query, max_rows)


def _answer(connection: duckdb.DuckDBPyConnection, query: str, max_rows: int) -> Answer:
    if (relation := connection.sql(query)) is None:
        raise UsageError(_ONLY_READING)
    try:
        found = relation.limit(max_rows + 1).materialize()
    except duckdb.DataError:
        # That counted the lines of the statement around the query. By itself, it fails at the user's own line.
        connection.execute(query).fetchmany(max_rows + 1)
        raise
    shown = Rows(connection, [found.limit(max_rows)])
    lines = "".join(row_formats.jsonl(shown))
    if len(lines) > RESULT_CHARACTERS:
        raise UsageError(f"The result is over the console's {RESULT_CHARACTERS:,} characters. Ask for less.")
    return Answer(
        columns=unique_names(found.columns),
        numeric=[row_formats.is_number(kind) for kind in found.types],
        rows=[json.loads(line, parse_constant=str) for line in lines.split("\n") if line],
        csv="".join(row_formats.csv(shown)),
        truncated=len(found) > max_rows,
    )
