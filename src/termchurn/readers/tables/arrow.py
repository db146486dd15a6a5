"""Arrow's IPC files and streams, which Feather and Hugging Face's `save_to_disk` write."""

import io
import itertools
from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa

from termchurn.inputs.faults import Fault, too_large
from termchurn.inputs.files import InputFile, Piece
from termchurn.inputs.streams import seekable
from termchurn.readers.kept_fields import FieldKeeper
from termchurn.readers.tables.batches import BATCH_BYTES, SAMPLE_ROWS, Rows, chosen_columns, cut_rows, merged, parse
from termchurn.settings import Settings

__all__ = ["cut", "parse"]

_LEAST_BATCH_LIMIT = 1 << 27


class _Bounded(io.BufferedIOBase):
    """Refuses a read that is too large. Arrow reads a batch in one call, and tells its size in no other way."""

    def __init__(self, stream: BinaryIO, limit: int) -> None:
        self._stream, self._limit = stream, limit
        self.seek, self.tell = stream.seek, stream.tell  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        if size and size > max(self._limit, _LEAST_BATCH_LIMIT):
            raise Fault(too_large(self._limit, "Save the file as Parquet, or with smaller batches", "a batch of rows"))
        return self._stream.read(size or 0)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_rows(_rows(file, settings, limit), "Arrow", settings, piece_bytes, limit)


def _rows(file: InputFile, settings: Settings, limit: int) -> Iterator[Rows]:
    with seekable(file) as stream:
        batches = filter(len, _batches(stream, limit))
        if (first := next(batches, None)) is None:
            return
        needed, others = chosen_columns(first.schema.names, settings, lambda: _valid(first)[:SAMPLE_ROWS])
        most = max(BATCH_BYTES, FieldKeeper(settings).most_bytes * len(first))
        long_fields = tuple(name for name in others if first[name].nbytes > most)
        names = needed + [name for name in others if name not in long_fields]
        for batch in merged(_valid(batch.select(names)) for batch in itertools.chain([first], batches)):
            step = max(1, BATCH_BYTES * len(batch) // (batch.nbytes + 1))
            yield from ((batch[start : start + step], long_fields) for start in range(0, len(batch), step))


def _valid(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The format has no checksum, and Arrow would follow a damaged offset out of its buffer."""
    batch.validate(full=True)
    return batch


def _batches(stream: BinaryIO, limit: int) -> Iterator[pa.RecordBatch]:
    start = stream.read(6)
    stream.seek(0)
    source, options = pa.PythonFile(_Bounded(stream, limit), "r"), pa.ipc.IpcReadOptions(use_threads=False)
    if start == b"ARROW1":
        reader = pa.ipc.open_file(source, options=options)
        yield from map(reader.get_batch, range(reader.num_record_batches))
    elif start:
        yield from pa.ipc.open_stream(source, options=options)
