"""The fields of a table's rows, as `keeping` spells them, but a column at a time."""

from contextlib import suppress
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.readers.kept_fields import FieldKeeper

CONVERSION_FAILURES = (pa.ArrowException, OverflowError, ValueError, KeyError)


def fields_of(table: pa.Table, keeper: FieldKeeper) -> pa.Array | list[bytes]:
    if keeper.is_whole or keeper.extra:
        rows = zip(*(python_values(column.combine_chunks()) for column in table.columns), strict=True)
        return [keeper.json(dict(zip(table.column_names, row, strict=True))) for row in rows]
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    columns = dict(zip(table.column_names, table.columns, strict=True))
    members = [_members(name, columns[name].combine_chunks(), keeper) for name in keeper.kept(columns)]
    if not members:
        return [b"{}"] * len(table)
    return _joined("{", pc.utf8_ltrim(_joined(*[member.fill_null("") for member in members]), ","), "}")


def _joined(*parts: Any) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _members(name: str, column: pa.Array, keeper: FieldKeeper) -> pa.Array:
    """For each row `,"name":value`, or null."""
    start, kind = f",{orjson.dumps(name).decode()}:", column.type
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return _joined(start, column.cast(pa.string()))
    if pa.types.is_floating(kind) and len(column):
        numbers = orjson.dumps(column.to_numpy(zero_copy_only=False), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        return _joined(
            start, pc.if_else(pc.is_finite(column), pc.split_pattern(pa.array([numbers.decode()]), ",")[0].values, None)
        )
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        with suppress(pa.ArrowException):
            times = pc.replace_substring_regex(column.cast(pa.string()), r" (\d\d:\d\d:\d\d)(?:\.0+(Z|\b))?", r"T\1\2")
            return _joined(f'{start}"', pc.if_else(pc.match_substring_regex(times, r"^\d{4}-"), times, None), '"')
    if kind in (pa.string(), pa.large_string()) and _is_valid(column):
        is_long = pc.greater(pc.binary_length(column), keeper.most_bytes)
        if is_long.true_count:
            keeper.long_fields.add(name)
            column = pc.if_else(is_long, None, column)
        column = column.cast(pa.string())
        if not pc.match_substring_regex(column, r'[\x00-\x1f"\\]').true_count:
            return _joined(f'{start}"', column, '"')
        return _joined(
            start,
            pa.array([orjson.dumps(text).decode() for text in column.to_pylist()], pa.string(), mask=_nulls(column)),
        )
    objects = [keeper.json({name: value}) for value in python_values(column)]
    return pa.array([b"," + found[1:-1] if found != b"{}" else None for found in objects], pa.string())


def _nulls(column: pa.Array) -> Any:
    return column.is_null().to_numpy(zero_copy_only=False)


def _is_valid(column: pa.Array) -> bool:
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def python_values(column: pa.Array) -> list[Any]:
    """A value that Python cannot hold, such as a date in the year 20,000, costs its field and not its document."""
    try:
        return column.to_pylist(maps_as_pydicts="strict")
    except CONVERSION_FAILURES:
        half = len(column) // 2
        return python_values(column[:half]) + python_values(column[half:]) if half else [None]
