"""A user's own SQL, which is trusted. console.py is for SQL that is not."""

import re
from typing import Annotated, Any

import duckdb

from termchurn.questions.declaration import TableLayout, question
from termchurn.questions.parameters import Argument, Limit, Offset
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot, connect
from termchurn.snapshot.typed_text import encodable
from termchurn.snapshot.user_sql import naming_flags, statements_of, without_final_semicolon

_TEXT_TABLES = re.compile(r"\b(hits|texts)\b", re.IGNORECASE)


@question(
    {},
    [{"query": "SHOW TABLES"}, {"query": "SELECT word, entropy FROM words WHERE tf > 1000"}],
    layout=TableLayout(rounded=False),
    route=False,
)
def sql(
    snapshot: Snapshot,
    query: Annotated[str, Argument("The SQL, or - to read it from standard input.", "QUERY", stdin=True)],
    parameters: Any = None,
    limit: Limit = 0,
    offset: Offset = 0,
) -> Rows:
    """Ask the store in DuckDB's SQL.

    The store is read-only, and the query may use your files. `hits(PATTERN)` and `texts` read the corpus itself.
    """
    cursor = snapshot.cursor()
    query = without_final_semicolon(encodable(query))
    reads_text = _TEXT_TABLES.search(query)
    if any(found.type != duckdb.StatementType.SELECT for found in statements_of(cursor, query)) or reads_text:
        # It may change settings, or make tables and functions, which other queries must not see.
        cursor = connect(snapshot.path)
    if reads_text:
        from termchurn.snapshot.text_tables import add_text_tables

        add_text_tables(cursor, snapshot)
    with naming_flags(snapshot):
        relation = cursor.sql(query, params=parameters)
    return Rows(cursor, [relation], snapshot).page(limit, offset)
