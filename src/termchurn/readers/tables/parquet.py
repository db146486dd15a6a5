"""Parquet, a few pages at a time."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from termchurn.inputs.faults import too_large
from termchurn.inputs.files import InputFile, Piece, Unreadable
from termchurn.inputs.streams import seekable
from termchurn.readers.kept_fields import MOST_VALUE_BYTES
from termchurn.readers.tables.batches import BATCH_BYTES, SAMPLE_ROWS, Rows, chosen_columns, cut_rows, merged, parse
from termchurn.readers.tables.parquet_pages import Page, pages
from termchurn.settings import Settings

__all__ = ["cut", "open_parquet", "parse"]

# This many bytes may be inflated at once, whatever the document limit.
_HARMLESS_BYTES = 1 << 27
_MOST_BATCH_ROWS = 1 << 12


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_rows(_rows(file, settings, limit), "Parquet", settings, piece_bytes, limit)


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
        # The stored Arrow schema has a type that Arrow lacks, such as Polars' Int128. Use Parquet's own types.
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
        names = source.schema_arrow.names

        def is_short(name: str) -> bool:
            """A column of pictures or embeddings is not worth reading for its fields."""
            chunks = [chunk for group in groups for chunk in _chunks(source, group, [name])]
            is_small = sum(map(_size_as_text, chunks)) <= max(BATCH_BYTES, MOST_VALUE_BYTES * sum(groups.values()))
            return is_small and not _is_oversized(_large_pages(stream, chunks), limit)

        def batches(group: int, columns: list[str], rows: int) -> Iterator[pa.RecordBatch]:
            return source.reader.iter_batches(rows, [group], _leaves(source, columns), use_threads=False)

        def sample() -> pa.RecordBatch:
            first = {name: _large_pages(stream, _chunks(source, min(groups), [name])) for name in names}
            usable = [name for name in names if not _is_oversized(first[name], limit)]
            return next(batches(min(groups), usable, SAMPLE_ROWS))

        needed, others = chosen_columns(names, settings, sample)
        long_fields = tuple(name for name in others if not is_short(name))
        wanted = needed + [name for name in others if name not in long_fields]
        for group, rows in groups.items():
            found = _large_pages(stream, chunks := _chunks(source, group, wanted))
            if _is_oversized(found, limit):
                remedy = "Split any such document, or save the file with smaller pages or row groups"
                yield rows, Unreadable(too_large(limit, remedy, f"a page in this row group of {rows:,} rows"))
            else:
                read = batches(group, wanted, _batch_rows(chunks, found, rows))
                yield from ((batch, long_fields) for batch in merged(read))


def _leaves(source: pq.ParquetFile, names: list[str]) -> list[int]:
    return [leaf for leaf, path in enumerate(source.reader.column_paths) if path[0] in names]


def _chunks(source: pq.ParquetFile, group: int, names: list[str]) -> list[pq.ColumnChunkMetaData]:
    # Reading no rows raises for damaged metadata, on which `column` would abort the process.
    if leaves := _leaves(source, names):
        next(source.reader.iter_batches(0, [group], leaves, use_threads=False), None)
    return [source.metadata.row_group(group).column(leaf) for leaf in leaves]


def _size_as_text(chunk: pq.ColumnChunkMetaData) -> int:
    digits = 16 if chunk.physical_type in ("FLOAT", "DOUBLE") else 2
    return max(chunk.total_uncompressed_size, chunk.num_values * digits)


def _large_pages(stream: BinaryIO, chunks: list[pq.ColumnChunkMetaData]) -> list[Page]:
    """The pages of the columns that are too large to be inflated at once."""
    return [
        page for chunk in chunks if chunk.total_uncompressed_size > _HARMLESS_BYTES for page in pages(stream, chunk)
    ]


def _is_oversized(found: list[Page], limit: int) -> bool:
    """Arrow inflates a page whole. One page holds many documents, so it may be somewhat over their limit."""
    return any(page.inflated_bytes > max(limit + limit // 4, _HARMLESS_BYTES) for page in found)


def _batch_rows(chunks: list[pq.ColumnChunkMetaData], found: list[Page], rows: int) -> int:
    """How many rows fit in memory at once, even where they are longest, or each repeats a whole dictionary."""
    most = min(_MOST_BATCH_ROWS, BATCH_BYTES * rows // (sum(chunk.total_uncompressed_size for chunk in chunks) + 1))
    for page in found:
        if page.values:
            most = min(most, _HARMLESS_BYTES // 8 * page.values // (page.inflated_bytes + 1))
    for chunk in chunks:
        if chunk.has_dictionary_page and chunk.physical_type == "BYTE_ARRAY":
            share = (chunk.data_page_offset - chunk.dictionary_page_offset) / (chunk.total_compressed_size + 1)
            most = min(most, int(_HARMLESS_BYTES / max(share * chunk.total_uncompressed_size, 1)))
    return max(1, most)
