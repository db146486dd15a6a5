"""Turns the columns of a table into documents, for CSV, TSV, Parquet and Arrow."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.inputs.faults import Fault, Rejects, quoted
from termchurn.inputs.files import Documents
from termchurn.native import I64
from termchurn.readers.field_paths import TEXT_BREAK, first_step, match_name, missing_field
from termchurn.readers.kept_fields import FieldKeeper, extra_field, keeps_fields
from termchurn.readers.records import read_records
from termchurn.settings import Settings
from termchurn.tokens.texts import Texts

CONVERSION_FAILURES = (pa.ArrowException, OverflowError, ValueError, KeyError)


def needed_columns(names: Collection[str], settings: Settings) -> list[str]:
    """The columns that hold the text, the id and any extra field."""
    wanted = [(path, "--text-field") for path in settings.text_field]
    if settings.id_field != Settings.id_field or first_step(settings.id_field, names):
        wanted.append((settings.id_field, "--id-field"))
    if (extra := extra_field(settings)) and first_step(extra, names):
        wanted.append((extra, "--group-by"))
    columns = []
    for path, flag in wanted:
        if not (step := first_step(path, names)):
            raise missing_field(path, names, flag)
        if flag != "--id-field" and list(names).count(step[0]) > 1:
            raise Fault(f"several columns are named {quoted(step[0])}. Rename all but one.")
        columns.append(step[0])
    return list(dict.fromkeys(columns))


def read_table(table: pa.Table, lines: I64, settings: Settings, rejects: Rejects) -> Documents:
    needed = table.select([table.column_names.index(name) for name in needed_columns(table.column_names, settings)])
    documents = _read_needed(needed, lines, replace(settings, fields=("none",), group_by=None), rejects)
    if not keeps_fields(settings):
        return documents
    if len(documents.lines) < len(lines):
        table = table.take(lines.searchsorted(documents.lines))
    keeper = FieldKeeper(settings)
    return replace(documents, fields=_fields(table, keeper), long_fields=keeper.long_fields)


def _fields(table: pa.Table, keeper: FieldKeeper) -> list[bytes]:
    # The text need not be converted, unless fields may lie beside it in a nested column.
    kept = set(table.column_names if keeper.is_whole or keeper.extra else keeper.kept(table.column_names))
    columns = {
        name: python_values(column.combine_chunks())
        for name, column in zip(table.column_names, table.columns, strict=True)
        if name in kept or pa.types.is_nested(column.type)
    }
    rows = zip(*columns.values(), strict=True) if columns else [()] * len(table)
    names = list(columns)
    if keeper.is_whole or keeper.extra or any(map(pa.types.is_nested, table.schema.types)):
        return [keeper.json(dict(zip(names, row, strict=True))) for row in rows]
    records: Iterator[dict[str, Any]] = map(dict, map(partial(zip, names), rows))
    if any(None in values for values in columns.values()):
        records = ({name: value for name, value in record.items() if value is not None} for record in records)
    return list(map(keeper.flat_json, records))


def python_values(column: pa.Array) -> list[Any]:
    """A value that Python cannot hold, such as a date in the year 20,000, becomes null."""
    try:
        return column.to_pylist(maps_as_pydicts="strict" if pa.types.is_nested(column.type) else None)
    except CONVERSION_FAILURES:
        half = len(column) // 2
        return python_values(column[:half]) + python_values(column[half:]) if half else [None]


def _read_needed(table: pa.Table, lines: I64, settings: Settings, rejects: Rejects) -> Documents:
    with suppress(*CONVERSION_FAILURES):
        table.validate(full=True)
        return _read_by_column(table, lines, settings) or read_records(
            zip(lines.tolist(), table.to_pylist(maps_as_pydicts="strict"), strict=True), settings, rejects
        )
    return read_records(_convertible_rows(table, lines, rejects), settings, rejects)


def _convertible_rows(table: pa.Table, lines: I64, rejects: Rejects) -> Iterator[tuple[int, Any]]:
    for row, line in enumerate(lines.tolist()):
        try:
            yield line, table[row : row + 1].to_pylist(maps_as_pydicts="strict")[0]
        except CONVERSION_FAILURES as problem:
            rejects.add(line, f"this row holds a bad value ({problem}). Fix it, and save the file again.")


def _read_by_column(table: pa.Table, lines: I64, settings: Settings) -> Documents | None:
    """The documents with no work per row, if the columns are plain and every row is good."""
    names = table.column_names
    columns = [match_name(path, names) for path in settings.text_field]
    if not all(name is not None and _is_string(table[name].type) for name in columns):
        return None
    ids = None
    if step := first_step(settings.id_field, names):
        ids = table[step[0]].combine_chunks()
        if step[1] or not (_is_string(ids.type) or pa.types.is_integer(ids.type)):
            return None
        ids = empty_as_null(ids.cast(pa.string()))
    return Documents(_joined([table[name] for name in columns]), lines, ids)


def _is_string(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def empty_as_null(strings: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.if_else(pc.equal(strings, ""), None, strings)


def _joined(columns: list[pa.ChunkedArray]) -> Texts:
    columns = [column.cast(pa.large_binary()) for column in columns]
    columns = [column.fill_null(b"") if column.null_count else column for column in columns]
    joined = columns[0]
    if len(columns) > 1:
        joined = pc.binary_join_element_wise(*columns, pa.scalar(TEXT_BREAK, pa.large_binary()))
    array = joined.chunk(0) if joined.num_chunks == 1 else joined.combine_chunks()
    _, offsets, data = array.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return Texts(np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0])
