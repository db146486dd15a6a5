"""Builds the table `fields`, whose columns and their types depend on the corpus, so that it cannot be a model."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import duckdb

from termchurn.errors import InputError
from termchurn.settings import Settings
from termchurn.settings.values import COUNTED_DATES, by_field, field_and_unit
from termchurn.sql.names import quoted, unique_names
from termchurn.sql.values import Column, Reading, Unsettled, define_readings

if TYPE_CHECKING:
    import pyarrow as pa

MOST_FIELDS = 200

_COMMENT = "One row per document, with a column for each field that was kept. Absent with --lean."
# Each key, with how many documents have it, and where it first stands. Most records have the same keys as many others.
_KEYS = """
WITH layouts AS (
    SELECT json_keys(record) AS keys, count(*) AS documents, min(doc_id) AS first FROM records GROUP BY keys
    UNION ALL
    SELECT json_keys(record), documents, NULL FROM path_records
)
SELECT key, count(*) OVER (), bool_or(first NOT NULL), bool_or(first IS NULL), min([first, place])
FROM (SELECT unnest(keys) AS key, generate_subscripts(keys, 1) AS place, documents, first FROM layouts)
GROUP BY key
HAVING sum(documents) > 0
ORDER BY list_contains($named, lower(key)) DESC, sum(documents) DESC, key
LIMIT $most
"""

log = logging.getLogger("termchurn")


def build_fields(
    connection: duckdb.DuckDBPyConnection, records: "pa.RecordBatchReader", of_paths: "pa.Table", settings: Settings
) -> list[str]:
    """Create the table, and return the fields' names.

    `records` has `doc_id`, `source_id` and `record`, a flat JSON object or null. `of_paths` has a `record` for each
    `source_id`, with the fields that its path gives to the documents that lack their own.
    """
    connection.register("input_records", records.__arrow_c_stream__())
    connection.register("input_paths", of_paths.__arrow_c_stream__())
    connection.execute(
        "CREATE TEMPORARY TABLE records AS FROM input_records;"
        "CREATE TEMPORARY TABLE path_records AS "
        "SELECT source_id, record, documents FROM input_paths JOIN source_files USING (source_id)"
    )
    define_readings(connection)
    keys = _extract_cells(connection, settings)
    names = unique_names(["doc_id", *(key.replace("\0", " ").strip() or "unnamed" for key in keys)])[1:]
    _require_named_fields(names, settings)
    [may_be_lists] = connection.execute("SELECT bool_or(starts_with(COLUMNS(*)::VARCHAR, '[')) FROM cells").fetchall()
    columns = [
        f", {_column(connection, at, key, name, may_be_lists[at], settings)} AS {quoted(name)}"
        for at, (key, name) in enumerate(zip(keys, names, strict=True), 1)
    ]
    connection.execute(f"CREATE TABLE fields AS SELECT doc_id {''.join(columns)} FROM cells ORDER BY cells.doc_id")
    connection.execute("DROP TABLE records; DROP TABLE path_records; DROP TABLE cells")
    describe_fields(connection)
    return names


def describe_fields(connection: duckdb.DuckDBPyConnection) -> None:
    statements = [f"COMMENT ON TABLE fields IS '{_COMMENT}'"]
    for name in connection.table("fields").columns:
        comment = "The document, as in documents" if name == "doc_id" else "A field of the record, or of its path"
        statements.append(f"COMMENT ON COLUMN fields.{quoted(name)} IS '{comment}'")
    connection.execute(";".join(statements))


def _pointer(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


def _extract_cells(connection: duckdb.DuckDBPyConnection, settings: Settings) -> list[str]:
    """Make the table `cells`, with a column of text for each of the commonest keys, and return those keys.

    They are in the order in which the records first have them, with those of the path last.
    """
    named = [*by_field(settings.date_format + settings.decimal_mark), _grouping_field(settings)[0]]
    found = connection.execute(_KEYS, {"most": MOST_FIELDS, "named": named}).fetchall()
    if found and found[0][1] > MOST_FIELDS:
        log.warning(f"The records have {found[0][1]:,} fields. The {MOST_FIELDS} commonest are kept: see --fields.")
    found.sort(key=lambda row: (row[0] in ("file", "folder"), not row[2], row[4][0] or 0, row[4][1], row[0]))
    cells = ""
    for at, (_, _, is_own, is_of_path, _) in enumerate(found, 1):
        texts = [f"own[{at}]"] * is_own + [f"of_path[{at}]"] * is_of_path
        cells += f', trimmed(coalesce({", ".join(texts)})) AS "cell {at}"'
    keys = [key for key, *_ in found]
    connection.execute(
        f"CREATE TEMPORARY TABLE cells AS SELECT doc_id {cells} "
        "FROM (SELECT doc_id, source_id, json_extract_string(record, $1) AS own FROM records) "
        "JOIN (SELECT source_id, json_extract_string(record, $1) AS of_path FROM path_records) USING (source_id)",
        [list(map(_pointer, keys)) or ["/"]],
    )
    return keys


def _grouping_field(settings: Settings) -> tuple[str, str | None]:
    return field_and_unit((settings.group_by or "").strip().lower())


def _require_named_fields(names: list[str], settings: Settings) -> None:
    known = {"", *map(str.lower, names)}
    for flag, given in {"--date-format": settings.date_format, "--decimal-mark": settings.decimal_mark}.items():
        if unknown := sorted(by_field(given).keys() - known):
            raise InputError(f"No document has a field {unknown[0]!r} for {flag}. The fields are: {', '.join(names)}.")


def _column(
    connection: duckdb.DuckDBPyConnection, at: int, key: str, name: str, may_be_list: bool, settings: Settings
) -> str:
    """The expression that gives a field's cells their type. If any is a list, all are."""
    cell, json = f'cells."cell {at}"', f"record, {duckdb.ConstantExpression(_pointer(key))}"

    def exists(rows: str) -> bool:
        return bool(connection.execute(f"{rows} LIMIT 1").fetchall())

    def were_numbers() -> bool:
        texts = f"""SELECT unnest(regexp_extract_all(json_extract({json})::VARCHAR, '"([^"]*)"', 1)) AS text"""
        return not exists(
            f"FROM ({texts} FROM (FROM records UNION ALL BY NAME FROM path_records)) WHERE NOT is_missing(text)"
        )

    reading_of = partial(_reading, connection, name, settings, were_numbers)
    lists = f"FROM records WHERE json_type({json}) = 'ARRAY'"
    if not (may_be_list and exists(lists)):
        return reading_of(f"SELECT {cell} AS value FROM cells")(cell)
    items = (
        f"CASE WHEN starts_with({cell}, '[') AND json_valid({cell}) "
        f"THEN list_filter(list_transform(json_extract_string({cell}, '$[*]'), lambda x: trim(x)), lambda x: x <> '') "
        f"WHEN {cell} IS NOT NULL THEN [{cell}] END"
    )
    return f"list_transform({items}, lambda item: {reading_of(f'SELECT unnest({items}) AS value FROM cells')('item')})"


def _reading(
    connection: duckdb.DuckDBPyConnection, name: str, settings: Settings, were_numbers: Callable[[], bool], texts: str
) -> Reading:
    """How to read a field. A flag that names it must fit it, and one for all fields applies only where it fits."""
    formats, marks = by_field(settings.date_format), by_field(settings.decimal_mark)
    asked = Column(connection, name, texts, skips=settings.on_error == "skip")
    try:
        if name.lower() in formats:
            return asked.dates(formats[name.lower()])
        if name.lower() in marks:
            return asked.numbers(marks[name.lower()])
    except Unsettled as problem:
        raise InputError(str(problem)) from None
    column, (grouping, unit) = Column(connection, name, texts), _grouping_field(settings)
    with suppress(Unsettled):
        # Any number could be a count of seconds, so only a field that is known to hold dates is read as one.
        format, holds_dates = formats.get(""), unit and grouping == name.lower()
        if format and (holds_dates or format not in COUNTED_DATES) and column.fits(format):
            return column.dates(format)
        return column.typed(marks.get(""), were_numbers) or str
    return str
