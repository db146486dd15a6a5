"""The tables that ranks leave for the SQL stage, as Arrow streams: cheaper than Parquet to write and to load."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

COLUMNS_SUFFIX = "columns.schema"
SECONDS_BETWEEN_LOOKS = 0.2


def schemas(is_narrow: bool, with_ngram_ids: bool) -> dict[str, pa.Schema]:
    """Loading costs by the column and by the byte, so counts have 32 bits where the corpus is too small to need 64."""
    text, small, large, real, flag = pa.string(), pa.int32(), pa.int64(), pa.float64(), pa.bool_()
    count = small if is_narrow else large
    counts = {"tf": count, "df": count}
    ngram = {"ngram": text, "n": small, "tf": count}
    partials = {"left_partial": real, "right_partial": real}
    phrase_counts = "left_strongest", "right_strongest", "left_numbers", "right_numbers", "own_numbers"
    tables = {
        "stoplist": {"word": text},
        "words": {"word_id": small, "word": pa.large_string(), **counts, "is_stop": flag},
        "partials": {
            "word_id": small,
            "part": small,
            "left_total": count,
            "right_total": count,
            **partials,
            "partial": real,
        },
        "neighbors": {"word_id": small, "neighbor_id": small, "left_count": count, "right_count": count},
        "ngrams": {**ngram, "signed_df": count, **({"ngram_id": large} if with_ngram_ids else {})},
        "phrases": {**ngram, "df": count, **partials, **dict.fromkeys(phrase_counts, count)},
        "group_counts": {"ngram_id": large, "group_id": small, **counts, "corpus_tf": count},
        "repeats": {"text": text, "n": large, "tf": large, "df": large, "doc_id": large},
    }
    return {name: pa.schema(columns) for name, columns in tables.items()}


class Output(ExitStack):
    """One rank's files. The first rank writes an empty one for each table, so that every table has its columns."""

    def __init__(self, folder: Path, rank: int, schemas: dict[str, pa.Schema], file_bytes: int) -> None:
        super().__init__()
        self._folder, self._rank, self._schemas, self._file_bytes = folder, rank, schemas, file_bytes
        self._numbers = itertools.count()
        self._files: dict[tuple[str, int], _File] = {}
        self.callback(self._close_files)
        for table in schemas if rank == 0 else ():
            _File(folder / f"{table}-{COLUMNS_SUFFIX}", schemas[table]).close()

    def write(self, table: str, section: int = 0, /, **columns: Any) -> None:
        """Add rows. Sections load in order, which lets a query skip those of no interest to it."""
        schema = self._schemas[table]
        arrays = [_as_arrow(columns[field.name], field.type) for field in schema]
        if not len(arrays[0]):
            return
        if (table, section) not in self._files:
            name = f"{table}-{section:04}-{self._rank}-{next(self._numbers):06}.arrows"
            self._files[table, section] = _File(self._folder / name, schema)
        if self._files[table, section].write(pa.RecordBatch.from_arrays(arrays, schema=schema)) >= self._file_bytes:
            self._files.pop((table, section)).close()

    def buffers(self, table: str, rows: int) -> tuple[str, dict[str, np.ndarray]]:
        """The name of a table's first column, and an array of the right type for each other one."""
        first, *numeric = self._schemas[table]
        return first.name, {field.name: np.empty(rows, _numpy_type(field.type)) for field in numeric}

    def _close_files(self) -> None:
        while self._files:
            self._files.popitem()[1].close()


class _File:
    """It gets its name only when it is whole."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self._path, self._unfinished = path, path.with_suffix(".partial")
        self._file = pa.OSFile(str(self._unfinished), "wb")
        self._writer = pa.ipc.new_stream(self._file, schema)

    def write(self, batch: pa.RecordBatch) -> int:
        """Return its size so far."""
        self._writer.write_batch(batch)
        return int(self._file.tell())

    def close(self) -> None:
        with self._file:
            self._writer.close()
        self._unfinished.replace(self._path)


def _numpy_type(kind: pa.DataType) -> str:
    return f"{'i' if pa.types.is_integer(kind) else 'f'}{kind.byte_width}"


def _as_arrow(values: Any, kind: pa.DataType) -> pa.Array:
    if isinstance(values, np.ndarray) and values.dtype != bool:
        # NumPy converts several times as fast as Arrow does.
        values = np.ascontiguousarray(values, _numpy_type(kind))
        return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])
    return values if isinstance(values, pa.Array) else pa.array(values, kind)


def read_output(folder: Path) -> dict[str, pa.RecordBatchReader]:
    """Each table's rows from every rank, once all have ended."""
    tables = (path.name.partition("-")[0] for path in folder.glob(f"*-{COLUMNS_SUFFIX}"))
    return {table: _reader(folder, table, _batches(folder, table)) for table in tables}


def follow_output(folder: Path, table: str, has_ended: threading.Event) -> pa.RecordBatchReader:
    """A table's rows as the ranks finish their files. Reading waits for more until `has_ended` is set."""

    def batches() -> Iterator[pa.RecordBatch]:
        while not has_ended.wait(SECONDS_BETWEEN_LOOKS):
            yield from _batches(folder, table)
        yield from _batches(folder, table)

    while not (folder / f"{table}-{COLUMNS_SUFFIX}").exists() and not has_ended.wait(SECONDS_BETWEEN_LOOKS):
        pass
    return _reader(folder, table, batches())


def _reader(folder: Path, table: str, batches: Iterator[pa.RecordBatch]) -> pa.RecordBatchReader:
    return pa.RecordBatchReader.from_batches(pa.ipc.open_stream(folder / f"{table}-{COLUMNS_SUFFIX}").schema, batches)


def _batches(folder: Path, table: str) -> Iterator[pa.RecordBatch]:
    """A file is deleted once it is read, so that its pages serve the next, and most never reach the disk."""
    for path in sorted(folder.glob(f"{table}-*.arrows")):
        with pa.OSFile(str(path)) as file:
            yield from pa.ipc.open_stream(file)
        path.unlink()
