"""The files of the shards folder: each is a dataclass of arrays, kept as a sealed Arrow stream of one row."""

import ctypes
import mmap
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa

from termchurn.cache import sealed


@dataclass(frozen=True)
class Stored:
    """Subclasses add NumPy arrays of integers and Arrow arrays of strings, of any lengths."""

    SUFFIX: ClassVar[str]

    mapping: pa.Buffer | None = field(default=None, kw_only=True, repr=False)

    def write(self, shard_path: Path, unfinished: Path) -> None:
        """Write to `unfinished`, which is on the same file system, and then rename."""
        arrays = {array.name: getattr(self, array.name) for array in fields(self) if array.name != "mapping"}
        row = pa.record_batch({name: _as_list(values) for name, values in arrays.items()})
        with (
            sealed(shard_path.with_suffix(self.SUFFIX), unfinished) as file,
            pa.ipc.new_stream(file, row.schema) as out,
        ):
            out.write_batch(row)

    @classmethod
    def read(cls, shard_path: Path) -> Self:
        """Map the file: only what is used is read, and nothing is copied."""
        with pa.memory_map(str(shard_path.with_suffix(cls.SUFFIX))) as file:
            mapping = file.read_buffer()
        row = pa.ipc.open_stream(mapping).read_next_batch()
        names = {array.name for array in fields(cls)}.intersection(row.schema.names)
        return cls(**{name: _as_numpy(row[name].values) for name in names}, mapping=mapping)

    def release(self) -> None:
        """Let go of the pages that were read, so that a pass over many files holds only one. They stay readable."""
        if self.mapping is not None:
            _madvise(ctypes.c_void_p(self.mapping.address), ctypes.c_size_t(self.mapping.size), mmap.MADV_DONTNEED)


# Python's own mmap would keep a descriptor open for each of thousands of files.
_madvise = ctypes.CDLL(None).madvise


def _as_list(values: np.ndarray | pa.Array) -> pa.Array:
    return pa.LargeListArray.from_arrays([0, len(values)], pa.array(values))


def _as_numpy(values: pa.Array) -> np.ndarray | pa.Array:
    return values.to_numpy() if pa.types.is_integer(values.type) else values
