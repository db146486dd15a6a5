"""The tables that ranks leave for the SQL stage, as Arrow streams: cheaper than Parquet to write and to load."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa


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
    """One rank's files. The first rank starts one for each table, so that even an empty table has its columns."""

    def __init__(self, folder: Path, rank: int, schemas: dict[str, pa.Schema]) -> None:
        super().__init__()
        self._folder, self._rank, self._schemas = folder, rank, schemas
        self._writers: dict[tuple[str, int], pa.ipc.RecordBatchStreamWriter] = {}
        for table in schemas if rank == 0 else ():
            self._writer(table, 0)

    def write(self, table: str, section: int = 0, /, **columns: Any) -> None:
        """Add rows. Sections load in order, which lets a query skip those of no interest to it."""
        schema = self._schemas[table]
        arrays = [_as_arrow(columns[field.name], field.type) for field in schema]
        if len(arrays[0]):
            self._writer(table, section).write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))

    def buffers(self, table: str, rows: int) -> tuple[str, dict[str, np.ndarray]]:
        """The name of a table's first column, and an array of the right type for each other one."""
        first, *numeric = self._schemas[table]
        return first.name, {field.name: np.empty(rows, _numpy_type(field.type)) for field in numeric}

    def _writer(self, table: str, section: int) -> pa.ipc.RecordBatchStreamWriter:
        if (table, section) not in self._writers:
            file = self.enter_context(pa.OSFile(str(self._folder / f"{table}-{section:04}-{self._rank}.arrows"), "wb"))
            self._writers[table, section] = self.enter_context(pa.ipc.new_stream(file, self._schemas[table]))
        return self._writers[table, section]


def _numpy_type(kind: pa.DataType) -> str:
    return f"{'i' if pa.types.is_integer(kind) else 'f'}{kind.byte_width}"


def _as_arrow(values: Any, kind: pa.DataType) -> pa.Array:
    if isinstance(values, np.ndarray) and values.dtype != bool:
        # NumPy converts several times as fast as Arrow does.
        values = np.ascontiguousarray(values, _numpy_type(kind))
        return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])
    return values if isinstance(values, pa.Array) else pa.array(values, kind)


def read_output(folder: Path) -> dict[str, pa.RecordBatchReader]:
    """Each table's rows from every rank, to be read once."""

    def batches(table: str) -> Iterator[pa.RecordBatch]:
        for path in sorted(folder.glob(f"{table}-*.arrows")):
            with pa.OSFile(str(path)) as file:
                yield from pa.ipc.open_stream(file)

    firsts = {path.name.partition("-")[0]: path for path in folder.glob("*-0000-0.arrows")}
    return {
        table: pa.RecordBatchReader.from_batches(pa.ipc.open_stream(path).schema, batches(table))
        for table, path in firsts.items()
    }
