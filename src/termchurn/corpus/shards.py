"""A shard: some documents as word ids, with their own vocabulary. docs/store.md has the file format."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from termchurn.cache import sealed


@dataclass(frozen=True)
class Shard:
    """Every document has a token, and ends with a break. `words`, `tf` and `df` start with the break's own entry.

    `files` and `reject_files` number the files of the shard's split from 0, and `digests` hashes what was read of each.
    `totals` counts the bytes read, the oversized tokens, and the documents that seem to be HTML.
    """

    tokens: np.ndarray
    words: pa.Array
    tf: np.ndarray
    df: np.ndarray
    ends: np.ndarray
    lengths: np.ndarray
    files: np.ndarray
    lines: np.ndarray
    ids: pa.Array
    groups: pa.Array
    reject_files: np.ndarray
    reject_lines: np.ndarray
    reject_reasons: pa.Array
    digests: np.ndarray
    totals: np.ndarray

    def write(self, path: Path, unfinished: Path) -> None:
        """Write to `unfinished`, which is on the same file system, and then rename."""
        row = pa.record_batch({field.name: _as_list(getattr(self, field.name)) for field in fields(self)})
        with sealed(path, unfinished) as file, pa.ipc.new_stream(file, row.schema) as writer:
            writer.write_batch(row)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Map the file: only what is used is read, and nothing is copied."""
        with pa.memory_map(str(path)) as file:
            row = pa.ipc.open_stream(file.read_buffer()).read_next_batch()
        columns = {name: row[name].values for name in row.schema.names}
        return cls(**{name: _as_numpy(values) for name, values in columns.items()})

    @property
    def identified(self) -> int:
        """How many documents have an id."""
        return len(self.ids) - self.ids.null_count

    def spelling(self) -> tuple[np.ndarray, np.ndarray]:
        """The vocabulary's text and offsets."""
        _, offsets, text = self.words.buffers()
        return np.frombuffer(text, np.uint8), np.frombuffer(offsets, np.int64, len(self.words) + 1)


def strings(text: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """An Arrow array over words that lie end to end, without a copy."""
    kind = pa.large_string() if offsets.itemsize == 8 else pa.string()
    # Arrow would pad a file with whatever follows the last word.
    return pa.Array.from_buffers(
        kind, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(text[: offsets[-1]])]
    )


def _as_list(values: np.ndarray | pa.Array) -> pa.Array:
    return pa.LargeListArray.from_arrays([0, len(values)], pa.array(values))


def _as_numpy(values: pa.Array) -> np.ndarray | pa.Array:
    return values.to_numpy() if pa.types.is_integer(values.type) else values
