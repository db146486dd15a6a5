"""Pieces for Parquet and Arrow files. Each holds the needed columns of some rows, as an Arrow stream."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.inputs.faults import Fault, Rejects, damaged, too_large
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.native import I64
from termchurn.readers.field_paths import first_step
from termchurn.readers.kept_fields import FieldKeeper
from termchurn.readers.suggestions import missing_text
from termchurn.readers.tables.columns import needed_columns, python_values, read_table
from termchurn.settings import Settings

# A run of rows: how many, and either a batch with each row's size or why they cannot be read.
Rows = tuple[int, tuple[pa.RecordBatch, I64] | Unreadable]

BATCH_BYTES = 1 << 20
SAMPLE_ROWS = 20
ARROW_FAILURES = (pa.ArrowException, OSError, UnicodeDecodeError)

# What a row costs beside its text, so that rows of no text fill a piece too.
_ROW_BYTES = 8
_LONG_FIELDS = b"termchurn.long_fields"


def chosen_columns(
    names: list[str], settings: Settings, first_rows: Callable[[], pa.RecordBatch | None]
) -> tuple[list[str], list[str]]:
    """The columns that a run needs, and the others that hold fields."""
    for path in settings.text_field:
        if not first_step(path, names):
            sample = first_rows()
            columns = dict(zip(sample.schema.names, map(python_values, sample.columns), strict=True)) if sample else {}
            rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
            raise missing_text(path, [dict.fromkeys(names) | row for row in rows or [{}]], settings)
    needed = needed_columns(names, settings)
    outer = replace(settings, fields=(*settings.fields, *(path.partition(".")[0] for path in settings.fields)))
    return needed, [name for name in FieldKeeper(outer).kept(names) if name not in needed and names.count(name) == 1]


def sized_rows(
    batches: Iterable[pa.RecordBatch], needed: list[str], long_fields: list[str], limit: int
) -> Iterator[Rows]:
    note = {_LONG_FIELDS: json.dumps(long_fields)}
    for batch in _merged(batches):
        yield from _within(limit, _plain(batch).replace_schema_metadata(note), needed)


def cut_rows(parts: Iterator[Rows], piece_bytes: int, kind: str) -> Iterator[Piece]:
    held: list[pa.RecordBatch] = []
    size, first_row = 0, 1

    def piece() -> Iterator[Piece]:
        nonlocal size, first_row
        if held:
            rows = sum(map(len, held))
            yield Piece(_drained(held), first_row, None)
            size, first_row = 0, first_row + rows

    try:
        for rows, part in parts:
            if isinstance(part, Unreadable):
                yield from piece()
                yield Piece(b"", first_row, part)
                first_row += rows
                continue
            batch, sizes = part
            totals, start = np.concatenate(([0], (sizes + _ROW_BYTES).cumsum())), 0
            while start < rows:
                end = min(int(totals.searchsorted(totals[start] + piece_bytes - size)), rows)
                held.append(batch[start:end])
                size, start = size + int(totals[end] - totals[start]), end
                if size >= piece_bytes:
                    yield from piece()
    except (Fault, *ARROW_FAILURES) as problem:
        yield from piece()
        raise (problem if isinstance(problem, Fault) else damaged(kind, problem)).at(first_row) from None
    yield from piece()


def _drained(batches: list[pa.RecordBatch]) -> bytes:
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, batches[0].schema) as writer:
        writer.write_batch(_joined(batches))
    return sink.getvalue()


def _merged(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Join small batches, since each costs many calls."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        batch_size = batch.get_total_buffer_size()
        if held and size + batch_size > BATCH_BYTES:
            yield _joined(held)
            size = 0
        held.append(batch)
        size += batch_size
    if held:
        yield _joined(held)


def _joined(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    """The batches as one. The list is emptied, to free them."""
    batch = batches[0] if len(batches) == 1 else pa.concat_batches(batches)
    batches.clear()
    return batch


def _plain(batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = [column.storage if isinstance(column, pa.JsonArray) else column for column in batch.columns]
    # Arrow cannot look values up in a dictionary of views, as Polars writes them.
    columns = [column.cast(with_leaves(column.type, _with_plain_values), safe=False) for column in columns]
    columns = [column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column for column in columns]
    columns = [column.cast(with_leaves(column.type, _plain_type), safe=False) for column in columns]
    return pa.record_batch(columns, batch.schema.names)


def with_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """The type with each type in it changed that is no list or struct."""
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(with_leaves(kind.value_type, change))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, with_leaves(field.type, change)) for field in kind])
    return change(kind)


def _with_plain_values(kind: pa.DataType) -> pa.DataType:
    return pa.dictionary(kind.index_type, _plain_type(kind)) if pa.types.is_dictionary(kind) else kind


def _plain_type(kind: pa.DataType) -> pa.DataType:
    """The type with no dictionary, view or nanoseconds, which slices cheaply and converts to Python."""
    if pa.types.is_dictionary(kind):
        return with_leaves(kind.value_type, _plain_type)
    if pa.types.is_string_view(kind) or pa.types.is_string(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind) or pa.types.is_binary(kind):
        return pa.large_binary()
    if pa.types.is_timestamp(kind) and kind.unit == "ns":
        return pa.timestamp("us", kind.tz)
    if kind in (pa.time64("ns"), pa.duration("ns")):
        return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
    return kind


def _within(limit: int, batch: pa.RecordBatch, needed: list[str]) -> Iterator[Rows]:
    by_column = np.array([_text_sizes(column) for column in batch.columns])
    is_needed = np.isin(batch.schema.names, needed)
    sizes, start = by_column.sum(axis=0) + _ROW_BYTES * (batch.num_columns - len(needed)), 0
    for row in [*(by_column[is_needed].sum(axis=0) > limit).nonzero()[0].tolist(), len(batch)]:
        yield row - start, (batch[start:row], sizes[start:row])
        if row < len(batch):
            yield 1, Unreadable(too_large(limit))
        start = row + 1


def _text_sizes(column: pa.Array) -> I64:
    """How many bytes of text each row holds."""
    if column.type in (pa.large_string(), pa.large_binary()):
        return pc.binary_length(column).fill_null(0).to_numpy()
    if pa.types.is_large_list(column.type):
        totals = np.concatenate(([0], (_text_sizes(column.values) + 1).cumsum()))
        return np.diff(totals[column.offsets.to_numpy()])
    if pa.types.is_struct(column.type):
        return np.sum([_text_sizes(inner) for inner in column.flatten()], axis=0)
    return np.zeros(len(column), np.int64)


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    table = pa.ipc.open_stream(piece.data).read_all()
    documents = read_table(table, np.arange(piece.line, piece.line + len(table)), settings, rejects)
    documents.long_fields.update(json.loads(table.schema.metadata[_LONG_FIELDS]))
    return documents
