"""Pieces for Parquet and Arrow files. Each holds the needed columns of some rows, as an Arrow stream."""

import io
import itertools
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

# A batch and the names of the columns that were too long to read; or how many rows cannot be read, and why.
Rows = tuple[pa.RecordBatch, tuple[str, ...]] | tuple[int, Unreadable]

BATCH_BYTES = 1 << 20
SAMPLE_ROWS = 20

# What a cell costs beside its text, so that rows of no text fill a piece too.
_CELL_BYTES = 8


def chosen_columns(
    names: list[str], settings: Settings, first_rows: Callable[[], pa.RecordBatch]
) -> tuple[list[str], list[str]]:
    """The columns that a run needs, and the others that hold fields."""
    if path := next((path for path in settings.text_field if not first_step(path, names)), None):
        sample = first_rows()
        rows = zip(*map(python_values, sample.columns), strict=True)
        raise missing_text(path, [dict(zip(sample.schema.names, row, strict=True)) for row in rows], settings)
    needed = needed_columns(names, settings)
    outer = replace(settings, fields=(*settings.fields, *(path.partition(".")[0] for path in settings.fields)))
    return needed, [name for name in FieldKeeper(outer).kept(names) if name not in needed and names.count(name) == 1]


def cut_rows(parts: Iterator[Rows], kind: str, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    row = 1
    try:
        for batch, context in parts:
            if isinstance(batch, int):
                yield Piece(b"", row, context)
                row += batch
                continue
            batch = _plain(batch)
            sizes = np.array([_text_sizes(column) for column in batch.columns])
            is_over = sizes[np.isin(batch.schema.names, needed_columns(batch.schema.names, settings))].sum(0) > limit
            numbers = ((sizes + _CELL_BYTES).sum(0).cumsum() - 1) // piece_bytes
            ends = np.flatnonzero((numbers[1:] != numbers[:-1]) | is_over[1:] | is_over[:-1]) + 1
            for start, end in itertools.pairwise([0, *ends.tolist(), len(batch)]):
                if is_over[start]:
                    yield Piece(b"", row + start, Unreadable(too_large(limit)))
                else:
                    yield Piece(_serialised(batch[start:end]), row + start, context)
            row += len(batch)
    except (Fault, pa.ArrowException, OSError, UnicodeDecodeError) as problem:
        raise (problem if isinstance(problem, Fault) else damaged(kind, problem)).at(row) from None


def _serialised(batch: pa.RecordBatch) -> bytes:
    with pa.ipc.new_stream(sink := io.BytesIO(), batch.schema) as writer:
        writer.write_batch(batch)
    return sink.getvalue()


def merged(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Join small batches, since each costs many calls."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in filter(len, batches):
        held.append(batch)
        if (size := size + batch.nbytes) >= BATCH_BYTES:
            yield pa.concat_batches(held) if held[1:] else batch
            held, size = [], 0
    if held:
        yield pa.concat_batches(held)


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


def parse(file: InputFile, piece: Piece[tuple[str, ...]], settings: Settings, rejects: Rejects) -> Documents:
    table = pa.ipc.open_stream(piece.data).read_all()
    documents = read_table(table, np.arange(piece.line, piece.line + len(table)), settings, rejects)
    documents.long_fields.update(piece.context)
    return documents
