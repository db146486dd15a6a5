"""The tables that ranks leave for the SQL stage, as Arrow streams: cheaper than Parquet to write and to load."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa

_TEXT, _ID, _COUNT, _REAL = pa.string(), pa.uint32(), pa.int64(), pa.float64()
_NGRAM = {"ngram": _TEXT, "n": pa.uint8(), "tf": _COUNT, "df": _COUNT}

SCHEMAS = {
    name: pa.schema(columns)
    for name, columns in {
        "documents": {
            "doc_id": _COUNT,
            "id": _TEXT,
            "source_id": _ID,
            "line": _COUNT,
            "tokens": _COUNT,
            "group_name": _TEXT,
        },
        "rejects": {"source_id": _ID, "line": _COUNT, "reason": _TEXT},
        "stoplist": {"word": _TEXT},
        "words": {"word_id": _ID, "word": pa.large_string(), "tf": _COUNT, "df": _COUNT, "is_stop": pa.bool_()},
        "partials": {
            "word_id": _ID,
            "part": _ID,
            "left_total": _COUNT,
            "right_total": _COUNT,
            "left_partial": _REAL,
            "right_partial": _REAL,
            "partial": _REAL,
        },
        "neighbors": {"word_id": _ID, "neighbor_id": _ID, "left_count": _COUNT, "right_count": _COUNT},
        "ngrams": {**_NGRAM, "is_stop": pa.bool_(), "ngram_id": _COUNT},
        "phrases": {
            **_NGRAM,
            "left_partial": _REAL,
            "right_partial": _REAL,
            "left_strongest": _COUNT,
            "right_strongest": _COUNT,
        },
        "groups": {"group_id": _ID, "group_name": _TEXT},
        "group_counts": {"ngram_id": _COUNT, "group_id": _ID, "tf": _COUNT, "df": _COUNT, "corpus_tf": _COUNT},
        "repeats": {"text": _TEXT, "n": _COUNT, "tf": _COUNT, "df": _COUNT, "doc_id": _COUNT},
    }.items()
}


class Output(ExitStack):
    """One rank's files."""

    def __init__(self, folder: Path, rank: int) -> None:
        super().__init__()
        self._folder, self._rank = folder, rank
        self._writers: dict[str, pa.ipc.RecordBatchStreamWriter] = {}

    def write(self, table: str, section: int = 0, **columns: Any) -> None:
        """Add rows; a column left out is null. Sections load in order, which lets queries skip those of no interest."""
        size = len(next(iter(columns.values())))
        if not size:
            return
        schema = SCHEMAS[table]
        name = f"{table}-{section:02}-{self._rank}.arrows"
        if name not in self._writers:
            file = self.enter_context(pa.OSFile(str(self._folder / name), "wb"))
            self._writers[name] = self.enter_context(pa.ipc.new_stream(file, schema))
        arrays = [
            pa.array(columns[field.name], field.type) if field.name in columns else pa.nulls(size, field.type)
            for field in schema
        ]
        self._writers[name].write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))


def read_output(folder: Path, table: str) -> pa.RecordBatchReader:
    """A table's rows from every rank, to be read once."""

    def batches() -> Iterator[pa.RecordBatch]:
        for path in sorted(folder.glob(f"{table}-*.arrows")):
            with pa.OSFile(str(path)) as file:
                yield from pa.ipc.open_stream(file)

    return pa.RecordBatchReader.from_batches(SCHEMAS[table], batches())
