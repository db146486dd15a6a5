"""Rows as CSV and JSON Lines. DuckDB turns the values into text, so that none is rounded on its way through Python."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence

import duckdb

from termchurn.snapshot.rows import Rows
from termchurn.sql.names import unique_names

EXACT_HELP = "Leave text in CSV as it is, even where a spreadsheet or a terminal would obey it."

# What a terminal might obey. Tabs and line ends stay.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|\r(?!\n)")
_PLAIN_NUMBER = r"[-+]\d+(\.\d+)?"
_NUMBER = re.compile(r"u?(tiny|small|big|huge)int|u?integer|bignum|decimal|float|double")


def is_number(kind: duckdb.sqltypes.DuckDBPyType) -> bool:
    return bool(_NUMBER.fullmatch(kind.id))


def is_real(kind: duckdb.sqltypes.DuckDBPyType) -> bool:
    return kind.id in ("float", "double")


def columns_of(relation: duckdb.DuckDBPyRelation) -> list[tuple[str, duckdb.sqltypes.DuckDBPyType]]:
    """An expression for each column, by position since names may repeat, and its type."""
    return [(f"#{position}", kind) for position, kind in enumerate(relation.types, 1)]


def written(rows: Rows, output: str, exact: bool = False) -> Iterator[str]:
    return csv(rows, exact) if output == "csv" else jsonl(rows)


def csv(rows: Rows, exact: bool = False) -> Iterator[str]:
    """Rows as CSV. Unless `exact`, text that a spreadsheet or a terminal would obey is escaped."""
    cell, escape = functools.partial(_csv_text, exact=exact), None if exact else _python_escape
    for number, part in enumerate(rows.parts):
        cells = [column if is_number(kind) else cell(f"{column}::VARCHAR") for column, kind in columns_of(part)]
        # An empty line would be no row at all.
        line = "concat(" + ", ',', ".join(cells) + ")" if len(cells) > 1 else f"""coalesce({cells[0]}::VARCHAR, '""')"""
        header = ""
        if number == 0:
            names = rows.cursor.execute(f"SELECT {cell('name')} FROM unnest(?) AS _(name)", [part.columns])
            header = _lines([(",".join(name for (name,) in names.fetchall()),)], escape)
        # The header waits for the first rows, so that a query that fails prints nothing.
        for batch in rows.stream(part.project(line)):
            yield header + _lines(batch, escape)
            header = ""
        yield header


def _csv_text(text: str, exact: bool) -> str:
    is_formula = rf"regexp_matches({text}, '^(\s*[-=+@]|[\t\r])') AND NOT regexp_full_match({text}, '{_PLAIN_NUMBER}')"
    defused = text if exact else f"CASE WHEN {is_formula} THEN '''' || {text} ELSE {text} END"
    quoted = f"""'"' || replace({defused}, '"', '""') || '"'"""
    return rf"""CASE WHEN regexp_matches({text}, '[",;\t\r\n]|^$') THEN {quoted} ELSE {defused} END"""


def jsonl(rows: Rows) -> Iterator[str]:
    """Rows as JSON Lines, with exact values. JSON has no NaN or infinity, so those are strings."""
    for part in rows.parts:
        members = [
            duckdb.SQLExpression(_json_value(column, kind)).alias(name)
            for name, (column, kind) in zip(unique_names(part.columns), columns_of(part), strict=True)
        ]
        record = duckdb.FunctionExpression("to_json", duckdb.FunctionExpression("struct_pack", *members))
        for batch in rows.stream(part.project(record)):
            yield _lines(batch, _json_escape)


def _json_value(column: str, kind: duckdb.sqltypes.DuckDBPyType) -> str:
    if is_real(kind):
        return f"CASE WHEN isfinite({column}) THEN to_json({column}) ELSE to_json({column}::VARCHAR) END"
    return column


def _lines(batch: Sequence[tuple[str]], escape: Callable[[re.Match[str]], str] | None) -> str:
    text = "\n".join([line for (line,) in batch]) + "\n"
    return _CONTROL.sub(escape, text) if escape else text


def _python_escape(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]


def _json_escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"
