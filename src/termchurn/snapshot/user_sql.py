"""Reading SQL that a user wrote, whether or not they are trusted."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from termchurn.errors import UsageError
from termchurn.snapshot.run import Snapshot


def statements_of(cursor: duckdb.DuckDBPyConnection, query: str) -> list[duckdb.Statement]:
    if not (found := cursor.extract_statements(query)):
        raise UsageError("The query is empty. Try: SELECT * FROM top_ngrams LIMIT 10")
    return found


def without_final_semicolon(query: str) -> str:
    """The query without its last semicolon and any comment after that, so that it can be a subquery."""
    text = query.encode()
    for start, kind in reversed(duckdb.tokenize(query)):
        if kind != duckdb.token_type.comment and text[start : start + 1] not in (b";", b""):
            break
        text = text[:start]
    return text.decode()


@contextmanager
def naming_flags(snapshot: Snapshot) -> Iterator[None]:
    """Say how to get a table that the store was built without."""
    try:
        yield
    except (duckdb.CatalogException, UsageError) as problem:
        if missing := re.search(r"Table with name (\w+) does not exist", str(problem)):
            snapshot.require(missing[1].lower())
        raise
