"""Parquet, a few pages at a time."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from termchurn.inputs.faults import Fault, too_large
from termchurn.inputs.files import InputFile, Piece, Unreadable
from termchurn.inputs.streams import seekable
from termchurn.readers.kept_fields import MOST_VALUE_BYTES
from termchurn.readers.tables.batches import (
    ARROW_FAILURES,
    BATCH_BYTES,
    SAMPLE_ROWS,
    Rows,
    chosen_columns,
    cut_rows,
    parse,  # noqa: F401
    sized_rows,
)
from termchurn.readers.tables.parquet_pages import page_sizes
from termchurn.settings import Settings

# A batch stays under this even if each of its rows repeats the largest value of a dictionary.
_WORST_BATCH_BYTES = 1 << 27
_MOST_BATCH_ROWS = 1 << 12


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_rows(_rows(file, settings, limit), piece_bytes, "Parquet")


def open_parquet(stream: BinaryIO) -> pq.ParquetFile:
    options = {
        "pre_buffer": False,
        "buffer_size": 1 << 20,
        "page_checksum_verification": True,
        # Nanoseconds, the default, reach only from 1677 to 2262.
        "coerce_int96_timestamp_unit": "us",
    }
    try:
        return pq.ParquetFile(stream, **options)
    except pa.ArrowNotImplementedError:
        # The writer's note of its own types has one that Arrow lacks, such as Polars' Int128. Parquet's types will do.
        stream.seek(-8, io.SEEK_END)
        stream.seek(-8 - int.from_bytes(stream.read(4), "little"), io.SEEK_END)
        footer = io.BytesIO(b"PAR1" + stream.read().replace(b"ARROW:schema", b"ARROW:unread"))
        return pq.ParquetFile(stream, metadata=pq.read_metadata(footer), **options)


def _rows(file: InputFile, settings: Settings, limit: int) -> Iterator[Rows]:
    with seekable(file) as stream:
        if not stream.seek(0, io.SEEK_END):
            return
        source = open_parquet(stream)
        # Some writers leave the footer's total at 0.
        sizes = [source.metadata.row_group(group).num_rows for group in range(source.num_row_groups)]
        if not (groups := {group: rows for group, rows in enumerate(sizes) if rows}):
            return
        needed, others = chosen_columns(
            source.schema_arrow.names, settings, lambda: _sample(stream, source, min(groups))
        )
        fields = [name for name in others if _is_short(stream, source, groups, name)]
        long_fields = [name for name in others if name not in fields]
        leaves, field_leaves = _leaves(source, needed), _leaves(source, fields)
        for group, rows in groups.items():
            columns = _chunks(source, group, leaves)
            if reason := _oversized_page(stream, columns, limit):
                yield rows, Unreadable(f"{reason} Its row group of {rows:,} rows cannot be read.")
                continue
            batch_rows = _batch_rows(stream, columns, _chunks(source, group, field_leaves), rows)
            batches = source.reader.iter_batches(batch_rows, [group], sorted(leaves + field_leaves), use_threads=False)
            yield from sized_rows(batches, needed, long_fields, limit)


def _leaves(source: pq.ParquetFile, names: list[str]) -> list[int]:
    return [leaf for leaf, path in enumerate(source.reader.column_paths) if path[0] in names]


def _sample(stream: BinaryIO, source: pq.ParquetFile, group: int) -> pa.RecordBatch | None:
    chunks = enumerate(_chunks(source, group, _leaves(source, source.schema_arrow.names)))
    leaves = [
        leaf
        for leaf, chunk in chunks
        if chunk.physical_type == "BYTE_ARRAY" and not _oversized_page(stream, [chunk], 0)
    ]
    return next(source.reader.iter_batches(SAMPLE_ROWS, [group], leaves, use_threads=False), None)


def _is_short(stream: BinaryIO, source: pq.ParquetFile, groups: dict[int, int], name: str) -> bool:
    """Whether a column is worth reading for its fields. One of pictures or embeddings is not."""
    leaves = _leaves(source, [name])
    try:
        chunks = [chunk for group in groups for chunk in _chunks(source, group, leaves)]
        size = sum(max(chunk.total_uncompressed_size, _spelt_size(chunk)) for chunk in chunks)
        return size <= max(BATCH_BYTES, MOST_VALUE_BYTES * sum(groups.values())) and not _oversized_page(
            stream, chunks, 0
        )
    except (Fault, *ARROW_FAILURES):
        return False


def _spelt_size(chunk: Any) -> int:
    return chunk.num_values * (16 if chunk.physical_type in ("FLOAT", "DOUBLE") else 2)


def _chunks(source: pq.ParquetFile, group: int, leaves: list[int]) -> list[Any]:
    # Reading no rows raises for damaged metadata, on which `column` would abort the process.
    if leaves:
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
    return max(1, min(_MOST_BATCH_ROWS, BATCH_BYTES * rows // (stored + 1), _WORST_BATCH_BYTES // (dictionaries + 1)))
