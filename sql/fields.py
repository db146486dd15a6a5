"""Builds the table `fields`, whose columns and their types depend on the corpus, so that it cannot be a model."""

import logging
from pathlib import Path
from typing import Any

import duckdb

MOST_FIELDS = 200

_COMMENT = "One row per document, with a column for each field that was kept. Absent with --lean."
_DAY_FIRST = "coalesce(as_day_first(value), as_plain_date(value))"
_MONTH_FIRST = "coalesce(as_month_first(value), as_plain_date(value))"

log = logging.getLogger("termchurn")


def build_fields(connection: duckdb.DuckDBPyConnection, records: Any, date_format: str | None) -> list[str]:
    """Create the table from an Arrow stream of `doc_id`, `own` and `inherited`, and return the fields' names.

    `own` and `inherited` are flat JSON objects or null: a document's own fields, and those that its path gives.
    """
    connection.execute(Path(__file__).with_name("field_readings.sql").read_text(encoding="utf-8"))
    connection.register("input_records", records.__arrow_c_stream__())
    connection.execute(
        "CREATE TEMPORARY TABLE records AS "
        "SELECT doc_id, json_merge_patch(inherited, coalesce(own, '{}')) AS record FROM input_records"
    )
    keys = _commonest_keys(connection)
    pointers = ["/" + key.replace("~", "~0").replace("/", "~1") for key in keys]
    cells = "".join(
        f", nullif(trim(texts[{at}]), '') AS value_{at}, kinds[{at}] = 'ARRAY' AS is_list_{at}"
        for at in range(1, len(keys) + 1)
    )
    connection.execute(
        f"CREATE TEMPORARY TABLE cells AS SELECT doc_id {cells} "
        "FROM (SELECT doc_id, json_extract_string(record, $1) AS texts, json_type(record, $1) AS kinds FROM records)",
        [pointers or ["/"]],
    )
    names = _column_names(keys)
    columns = [
        duckdb.SQLExpression(_column(connection, at, date_format)).alias(name) for at, name in enumerate(names, 1)
    ]
    connection.register("typed", connection.sql("FROM cells").project(duckdb.ColumnExpression("doc_id"), *columns))
    connection.execute("CREATE TABLE fields AS FROM typed ORDER BY doc_id")
    connection.execute("DROP TABLE records; DROP TABLE cells")
    describe_fields(connection)
    return names


def describe_fields(connection: duckdb.DuckDBPyConnection) -> None:
    statements = [f"COMMENT ON TABLE fields IS '{_COMMENT}'"]
    for name in connection.table("fields").columns:
        comment = "The document, as in documents" if name == "doc_id" else "A field of the record, or of its path"
        quoted = name.replace('"', '""')
        statements.append(f"COMMENT ON COLUMN fields.\"{quoted}\" IS '{comment}'")
    connection.execute(";".join(statements))


def _commonest_keys(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """In the order in which the records first have them, with those of the path last."""
    found = connection.execute(
        "SELECT key, count(*) OVER (), min(doc_id * 100000 + place) AS first "
        "FROM (SELECT doc_id, unnest(keys) AS key, generate_subscripts(keys, 1) AS place "
        "FROM (SELECT doc_id, json_keys(record) AS keys FROM records)) "
        "GROUP BY key ORDER BY count(*) DESC, key LIMIT ?",
        [MOST_FIELDS],
    ).fetchall()
    if found and found[0][1] > MOST_FIELDS:
        log.warning(f"The records have {found[0][1]:,} fields. The {MOST_FIELDS} commonest are kept: see --fields.")
    return [key for key, _, _ in sorted(found, key=lambda row: (row[0] in ("file", "folder"), row[2]))]


def _column_names(keys: list[str]) -> list[str]:
    """SQL tells no two names apart by their case alone."""
    taken = {"doc_id": "doc_id"}
    for key in keys:
        name = key.replace("\0", " ").strip() or "unnamed"
        while name.lower() in taken:
            name += "_1"
        taken[name.lower()] = name
    return list(taken.values())[1:]


def _column(connection: duckdb.DuckDBPyConnection, at: int, date_format: str | None) -> str:
    """The expression that gives a field's cells their type. If any is a list, all are."""
    if not connection.execute(f"FROM cells WHERE is_list_{at} LIMIT 1").fetchall():
        reading = _reading(connection, f"SELECT value_{at} AS value FROM cells", date_format)
        return reading.replace("(value", f"(value_{at}")
    items = (
        f"CASE WHEN is_list_{at} THEN list_filter(json_extract_string(value_{at}, '$[*]'), lambda x: trim(x) <> '') "
        f"WHEN value_{at} IS NOT NULL THEN [value_{at}] END"
    )
    reading = _reading(connection, f"SELECT unnest({items}) AS value FROM cells", date_format)
    return f"list_transform({items}, lambda value: {reading})"


def _reading(connection: duckdb.DuckDBPyConnection, values: str, date_format: str | None) -> str:
    """The first way to read `value` that suits a whole column. A wrong one is usually ruled out by the first rows."""

    def holds(claim: str) -> bool:
        return not connection.execute(f"FROM ({values}) WHERE value IS NOT NULL AND NOT ({claim}) LIMIT 1").fetchall()

    def suits(reading: str) -> bool:
        return holds(f"{reading} IS NOT NULL")

    def date_or_time(reading: str) -> str:
        return f"({reading})::DATE" if holds(f"({reading})::TIME = '0:00'") else reading

    if holds("false"):
        return "(value)"
    if date_format and "%" in date_format and _is_known(connection, date_format):
        stated = f"try_strptime(value, {duckdb.ConstantExpression(date_format)})::TIMESTAMP"
        if suits(stated):
            return date_or_time(stated)
    for reading in ("as_integer(value)", "as_real(value)", "as_boolean(value)"):
        if suits(reading):
            return reading
    if suits("as_plain_date(value)"):
        return date_or_time("as_plain_date(value)")
    orders = [reading for reading in (_DAY_FIRST, _MONTH_FIRST) if suits(reading)]
    if len(orders) == 1 or (orders and holds(f"{_DAY_FIRST} = {_MONTH_FIRST}")):
        return date_or_time(orders[0])
    return "(value)"


def _is_known(connection: duckdb.DuckDBPyConnection, date_format: str) -> bool:
    """Python, which reads the dates of --group-by, has a few directives that DuckDB lacks."""
    try:
        connection.execute("SELECT try_strptime('', ?)", [date_format])
    except duckdb.Error:
        return False
    return True
