"""Parquet, which keeps its schema and its compression."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from termchurn.inputs.streams import seekable
from termchurn.readers import InputFile
from termchurn.readers.field_paths import first_step
from termchurn.readers.tables.batches import with_leaves
from termchurn.readers.tables.parquet import open_parquet
from termchurn.settings import Settings
from termchurn.writers.cuts import Cell, Cuts, Judged, cut_record, with_strings

GROUP_BYTES = 32 << 20
MOST_GROUP_ROWS = 1 << 17

_CODEC_NAMES = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}


def write_parquet(file: InputFile, pieces: Iterator[Judged], sink: BinaryIO, settings: Settings) -> None:
    kept = (
        (line - 1, cuts)
        for judged in pieces
        for line, cuts in zip(judged.documents.lines.tolist(), judged.verdicts, strict=True)
        if cuts
    )
    if not file.size:
        return
    with seekable(file) as stream:
        source, first_row, waiting = open_parquet(stream), 0, next(kept, None)
        groups = [source.metadata.row_group(number) for number in range(source.num_row_groups)]
        codec = groups[0].column(0).compression if groups else "ZSTD"
        with pq.ParquetWriter(sink, source.schema_arrow, compression=_CODEC_NAMES.get(codec, codec)) as writer:
            for number, group in enumerate(groups):
                # A group that the run could not read has no row to keep, and so is not read now.
                if not waiting or waiting[0] >= first_row + group.num_rows:
                    first_row += group.num_rows
                    continue
                at_once = min(1 + GROUP_BYTES * group.num_rows // (group.total_byte_size + 1), MOST_GROUP_ROWS)
                for batch in source.iter_batches(at_once, [number], use_threads=False):
                    rows: dict[int, Cuts] = {}
                    while waiting and waiting[0] < first_row + len(batch):
                        rows[waiting[0] - first_row], waiting = waiting[1], next(kept, None)
                    first_row += len(batch)
                    if rows:
                        writer.write_table(_edited(batch, rows, settings))


def _edited(batch: pa.RecordBatch, rows: dict[int, Cuts], settings: Settings) -> pa.Table:
    """Slices work on columns of every type, which Arrow's `take` does not."""
    numbers = np.fromiter(rows, np.int64)
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    table = pa.Table.from_batches([batch.slice(run[0], len(run)) for run in runs]).combine_chunks()
    changed = {place: cuts for place, cuts in enumerate(rows.values()) if cuts.ranges}
    names = {step[0] for path in settings.text_field if (step := first_step(path, table.column_names))}
    records = {place: _record(table, names, place) for place in changed}
    for place, cuts in changed.items():
        cut_record(records[place], cuts, settings)
    for name in names if changed else ():
        column, parts, done = table[name], list[pa.Array](), 0
        values = [with_strings(record[name], lambda cell: cell.written) for record in records.values()]  # type: ignore[attr-defined]
        new = pa.array(values, _for_python(column.type)).cast(column.type)
        for number, place in enumerate(changed):
            parts += *column[done:place].chunks, new[number : number + 1]
            done = place + 1
        column = pa.chunked_array([*parts, *column[done:].chunks]).combine_chunks()
        table = table.set_column(table.column_names.index(name), table.field(name), column)
    return table


def _record(table: pa.Table, names: set[str], place: int) -> dict[str, Any]:
    cells = {name: table[name][place : place + 1].cast(_for_python(table[name].type))[0] for name in names}
    return with_strings({name: cell.as_py(maps_as_pydicts="strict") for name, cell in cells.items()}, Cell.of)


def _for_python(kind: pa.DataType) -> pa.DataType:
    """Python has no nanoseconds, so those pass through it as numbers."""
    if "[ns" not in str(kind):
        return kind
    return with_leaves(kind, lambda leaf: pa.int64() if getattr(leaf, "unit", None) == "ns" else leaf)
