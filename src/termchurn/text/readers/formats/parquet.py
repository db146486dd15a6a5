"""Parquet. A piece holds the needed columns of some rows, as an Arrow stream."""

import contextlib
import io
import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from termchurn.errors import TransientError
from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.text.readers.archives import compression, raw_blocks, unopenable
from termchurn.text.readers.columns import needed_columns, read_table
from termchurn.text.readers.faults import Fault, Rejects, too_large
from termchurn.text.readers.keeping import MOST_VALUE_BYTES, FieldKeeper
from termchurn.text.readers.model import Documents, Format, InputFile, Piece, Unreadable
from termchurn.text.readers.parquet_pages import page_sizes

FORMAT = Format(extensions=("parquet", "pq"), start=rb"PAR1\x15", unit="row")

_BATCH_BYTES = 1 << 20
# A batch stays under this even if each of its rows repeats the largest value of a dictionary.
_WORST_BATCH_BYTES = 1 << 27
_MOST_BATCH_ROWS = 1 << 12
# What a row costs beside its text, so that rows of no text fill a piece too.
_ROW_BYTES = 8
_LONG_FIELDS = b"termchurn.long_fields"
_ARROW_FAILURES = (pa.ArrowException, OSError, UnicodeDecodeError)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    held: list[pa.RecordBatch] = []
    size, first_row = 0, 1

    def piece() -> Iterator[Piece]:
        nonlocal size, first_row
        if held:
            rows = sum(map(len, held))
            yield Piece(_drained(held), first_row, None)
            size, first_row = 0, first_row + rows

    try:
        for rows, part in _parts(file, settings, limit):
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
    except (Fault, *_ARROW_FAILURES) as problem:
        yield from piece()
        raise Fault(str(problem) if isinstance(problem, Fault) else _damaged(problem), first_row) from None
    yield from piece()


def _damaged(problem: Exception) -> str:
    cause = str(problem).partition("\n")[0].rstrip(". ")
    return f"the file is truncated, damaged or not Parquet ({cause}). Fetch it again, or check --format."


def _drained(batches: list[pa.RecordBatch]) -> bytes:
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, batches[0].schema) as writer:
        writer.write_batch(_joined(batches))
    return sink.getvalue()


@contextlib.contextmanager
def _opened(file: InputFile) -> Iterator[BinaryIO]:
    try:
        stream = open(file.path, "rb")  # noqa: PTH123, SIM115
    except OSError as problem:
        raise unopenable(problem) from None
    with stream:
        if not compression(stream.peek(10)):
            yield stream
            return
    # Parquet is read from its end, so a compressed file is unpacked first.
    with tempfile.TemporaryFile() as unpacked:
        try:
            # A writer of its own, so that a full disk fails here and not again when the file is closed.
            with open(unpacked.fileno(), "wb", closefd=False) as writer:
                writer.writelines(raw_blocks(file))
        except OSError as problem:
            raise TransientError(
                f"Cannot unpack {file.name} in {tempfile.gettempdir()}: {problem.strerror}. Make room, or set TMPDIR."
            ) from None
        yield unpacked


def _parts(file: InputFile, settings: Settings, limit: int) -> Iterator[tuple[int, Any]]:
    """Runs of rows: how many, and either a batch with each row's size or why they are `Unreadable`."""
    with _opened(file) as stream:
        if not stream.seek(0, io.SEEK_END):
            return
        source = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20, page_checksum_verification=True)
        if not source.metadata.num_rows:
            return
        names = needed_columns(source.schema_arrow.names, settings)
        leaves = [leaf for leaf, path in enumerate(source.reader.column_paths) if path[0] in names]
        field_leaves, long_fields = _field_leaves(stream, source, leaves, settings)
        note = {_LONG_FIELDS: json.dumps(long_fields)}
        for number in range(source.num_row_groups):
            group = source.metadata.row_group(number)
            if not group.num_rows:
                continue
            columns = _chunks(source, number, leaves)
            if reason := _oversized_page(stream, columns, limit):
                yield group.num_rows, Unreadable(f"{reason} Its row group of {group.num_rows:,} rows cannot be read.")
                continue
            rows = _batch_rows(stream, columns, [group.column(leaf) for leaf in field_leaves], group.num_rows)
            batches = source.reader.iter_batches(rows, [number], sorted(leaves + field_leaves), use_threads=False)
            for batch in _merged(batches):
                yield from _within(limit, _plain(batch).replace_schema_metadata(note), names)


def _field_leaves(
    stream: BinaryIO, source: pq.ParquetFile, needed: list[int], settings: Settings
) -> tuple[list[int], list[str]]:
    """The other leaves to read, and the names of the columns that are not worth it: most of their values are long."""
    paths = source.reader.column_paths
    used = {paths[leaf][0] for leaf in needed}
    wanted = [path.partition(".")[0] for path in settings.fields]
    kept = FieldKeeper(replace(settings, fields=tuple(wanted))).kept(source.schema_arrow.names)
    kept += FieldKeeper(settings).kept(source.schema_arrow.names)
    leaves, long_fields = [], []
    for name in sorted(set(kept) - used):
        own = [leaf for leaf, path in enumerate(paths) if path[0] == name]
        try:
            chunks = [chunk for number in range(source.num_row_groups) for chunk in _chunks(source, number, own)]
            size = sum(max(chunk.total_uncompressed_size, _spelt_size(chunk)) for chunk in chunks)
            is_long = size > max(_BATCH_BYTES, MOST_VALUE_BYTES * source.metadata.num_rows)
            if is_long or _oversized_page(stream, chunks, 0):
                long_fields.append(name)
            else:
                leaves += own
        except (Fault, *_ARROW_FAILURES):
            continue
    return leaves, long_fields


def _spelt_size(chunk: Any) -> int:
    return chunk.num_values * (16 if chunk.physical_type in ("FLOAT", "DOUBLE") else 2)


def _chunks(source: pq.ParquetFile, group: int, leaves: list[int]) -> list[Any]:
    # Reading no rows raises for damaged metadata, on which `column` would abort the process.
    next(source.reader.iter_batches(0, [group], leaves, use_threads=False), None)
    return [source.metadata.row_group(group).column(leaf) for leaf in leaves]


def _oversized_page(stream: BinaryIO, columns: list[Any], limit: int) -> str | None:
    """Arrow inflates a page whole. One page holds many documents, so it may be somewhat over their limit."""
    most = max(limit + limit // 4, 1 << 27)
    for column in columns:
        if column.total_uncompressed_size > most and any(size > most for size in page_sizes(stream, column)):
            remedy = "Split any such document, save the file with smaller pages"
            return too_large(limit, remedy, "a page of documents from here on")
    return None


def _batch_rows(stream: BinaryIO, columns: list[Any], fields: list[Any], rows: int) -> int:
    def dictionary(column: Any) -> int:
        is_coded = column.physical_type == "BYTE_ARRAY" and any("DICTIONARY" in name for name in column.encodings)
        return next(page_sizes(stream, column), 0) if is_coded else 0

    stored = sum(column.total_uncompressed_size for column in columns + fields)
    dictionaries = max([sum(map(dictionary, columns)), *map(dictionary, fields)])
    return max(1, min(_MOST_BATCH_ROWS, _BATCH_BYTES * rows // (stored + 1), _WORST_BATCH_BYTES // (dictionaries + 1)))


def _merged(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Join small batches, since each costs many calls."""
    held: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        batch_size = batch.get_total_buffer_size()
        if held and size + batch_size > _BATCH_BYTES:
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
    return pa.record_batch(
        [column.cast(_plain_type(column.type), safe=False) for column in columns], batch.schema.names
    )


def _plain_type(kind: pa.DataType) -> pa.DataType:
    """The type with no dictionary, view or nanoseconds, which slices cheaply and converts to Python."""
    if pa.types.is_dictionary(kind):
        return _plain_type(kind.value_type)
    if pa.types.is_string_view(kind) or pa.types.is_string(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind) or pa.types.is_binary(kind):
        return pa.large_binary()
    if pa.types.is_timestamp(kind) and kind.unit == "ns":
        return pa.timestamp("us", kind.tz)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(_plain_type(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, _plain_type(field.type)) for field in kind])
    return kind


def _within(limit: int, batch: pa.RecordBatch, needed: list[str]) -> Iterator[tuple[int, Any]]:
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
