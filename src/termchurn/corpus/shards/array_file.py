"""A file of named arrays of integers, in which each block is verified as it is read. docs/store.md has the layout.

Nothing is mapped: a mapped file can change after it was verified, and kills the process if it is cut short.
"""

import json
import os
import struct
import weakref
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, overload

import numpy as np
from xxhash import xxh3_64_digest

from termchurn.errors import UsageError

BLOCK_BYTES = 8192
CHECKSUM_BYTES = 8
# So much is still in the processor's cache when it is verified.
_BYTES_AT_ONCE = 32 * BLOCK_BYTES
# The signature, the sizes of the table of contents and of the blocks' checksums, and the checksum of those two parts.
_START = struct.Struct("<8sQQ8s")
_SIGNATURE = b"TCARRAYS"


class MissingShard(UsageError):
    """A shard's file is damaged, or is not there, as where only the database of a store was passed on."""


def damaged(path: Path) -> MissingShard:
    return MissingShard(
        f"The answer needs {path}, which is missing or damaged. "
        "Run termchurn again on the same inputs and store, and ask the newest run."
    )


class _Entry(NamedTuple):
    """An array is kept in the narrowest type that holds its values. `offset` counts from the end of the header.

    An array of 64-bit keys also has the first of each block, so that a search of sorted keys reads only one block.
    """

    type: str
    kept_type: str
    length: int
    offset: int
    first_block: int
    first_keys: Sequence[int] = ()


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], unfinished: Path) -> None:
    """Write to `unfinished`, which is on the same file system, and then rename."""
    entries, contents, checksums, offset = {}, [], b"", 0
    for name, values in arrays.items():
        kept = _narrowed(values)
        first_keys = kept[:: BLOCK_BYTES // 8].tolist() if kept.dtype == np.uint64 else []
        first_block = len(checksums) // CHECKSUM_BYTES
        entries[name] = _Entry(values.dtype.str, kept.dtype.str, len(kept), offset, first_block, first_keys)
        contents.append(kept.view(np.uint8).data)
        checksums += _checksums(contents[-1])
        offset += kept.nbytes
    table = json.dumps(entries).encode()
    start = _START.pack(_SIGNATURE, len(table), len(checksums), _tied_checksum(path, table + checksums))
    try:
        with unfinished.open("wb") as file:
            file.writelines([start, table, checksums, *contents])
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _narrowed(values: np.ndarray) -> np.ndarray:
    if values.itemsize == 1 or (values.dtype.kind == "i" and values.min(initial=0) < 0):
        return np.ascontiguousarray(values)
    return np.ascontiguousarray(values, np.min_scalar_type(values.max(initial=0)))


def _checksums(content: memoryview) -> bytes:
    return b"".join([xxh3_64_digest(content[at : at + BLOCK_BYTES]) for at in range(0, len(content), BLOCK_BYTES)])


def _tied_checksum(path: Path, header: bytes) -> bytes:
    """A checksum that covers the file's name too, so a file that was copied over another counts as damaged."""
    return xxh3_64_digest(path.name.encode() + header)


class ArrayFile:
    """An open file, which is closed when nothing refers to it. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self.path, self._descriptor = path, _open(path)
        weakref.finalize(self, os.close, self._descriptor)
        start = self._bytes(0, _START.size).ljust(_START.size)
        signature, table_size, checksums_size, checksum = _START.unpack(start)
        self._first_byte = _START.size + table_size + checksums_size
        if signature != _SIGNATURE or self._first_byte > os.fstat(self._descriptor).st_size:
            raise damaged(path)
        header = self._bytes(_START.size, table_size + checksums_size)
        if _tied_checksum(path, header) != checksum:
            raise damaged(path)
        self._entries: dict[str, list] = json.loads(header[:table_size].decode())
        self._checksums = header[table_size:]

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> "Column":
        return Column(self, _Entry(*self._entries[name]))

    def verify(self) -> None:
        """Read all of it, in little memory."""
        for name in self._entries:
            for _ in self[name].pieces(0, len(self[name])):
                pass

    def blocks(self, entry: _Entry, start: int, stop: int) -> bytes:
        """Some verified bytes of an array, from the start of a block to the end of one."""
        first_checksum = CHECKSUM_BYTES * (entry.first_block + start // BLOCK_BYTES)
        for _ in range(2):
            content = self._bytes(self._first_byte + entry.offset + start, stop - start)
            found = xxh3_64_digest(content) if len(content) <= BLOCK_BYTES else _checksums(memoryview(content))
            if len(content) == stop - start and self._checksums.startswith(found, first_checksum):
                return content
            # A run may have repaired the file since it was opened.
            os.dup2(again := _open(self.path), self._descriptor, inheritable=False)
            os.close(again)
        raise damaged(self.path)

    def _bytes(self, at: int, size: int) -> bytes:
        try:
            return os.pread(self._descriptor, size, at)
        except OSError:
            raise damaged(self.path) from None


def _open(path: Path) -> int:
    try:
        return os.open(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        raise damaged(path) from None
    except OSError as problem:
        raise MissingShard(f"Cannot read {path}: {problem.strerror}.") from None


class Column:
    """An array in a file. An index or a slice reads only the blocks that it needs."""

    def __init__(self, file: ArrayFile, entry: _Entry) -> None:
        self._file, self._entry, self._kept_type = file, entry, np.dtype(entry.kept_type)
        self._per_block = BLOCK_BYTES // self._kept_type.itemsize
        self._probed: dict[int, memoryview] = {}

    def __len__(self) -> int:
        return self._entry.length

    @overload
    def __getitem__(self, chosen: int) -> int: ...
    @overload
    def __getitem__(self, chosen: slice) -> np.ndarray: ...
    def __getitem__(self, chosen: int | slice) -> int | np.ndarray:
        if not isinstance(chosen, slice):
            return self._block(chosen // self._per_block)[chosen % self._per_block]
        start, stop, _ = chosen.indices(self._entry.length)
        values, done = np.empty(stop - start, self._entry.type), 0
        for piece in self.pieces(start, stop):
            values[done : done + len(piece)] = piece
            done += len(piece)
        return values

    def pieces(self, start: int, stop: int) -> Iterator[np.ndarray]:
        """The elements from `start` to `stop`, in the type that they are kept in."""
        at_once = _BYTES_AT_ONCE // self._kept_type.itemsize
        for first in range(start - start % self._per_block, stop, at_once):
            content = self._blocks(first, min(first + at_once, stop))
            yield np.frombuffer(content, self._kept_type)[max(0, start - first) : stop - first]

    def _block(self, number: int) -> memoryview:
        if (block := self._probed.get(number)) is None:
            content = self._blocks(number * self._per_block, number * self._per_block + 1)
            block = self._probed[number] = np.frombuffer(content, self._kept_type).data
        return block

    def _blocks(self, first: int, stop: int) -> bytes:
        stop = min(stop + -stop % self._per_block, self._entry.length)
        return self._file.blocks(self._entry, first * self._kept_type.itemsize, stop * self._kept_type.itemsize)


def first_not_below(keys: Column | np.ndarray, key: int, low: int, high: int) -> int:
    """`bisect_left`, for keys that are sorted from `low` to `high`."""
    if not isinstance(keys, Column) or not keys._entry.first_keys or low >= high:
        return bisect_left(keys, key, low, high)
    number = bisect_left(keys._entry.first_keys, key, low // keys._per_block + 1, -(-high // keys._per_block)) - 1
    block, first = keys._block(number), number * keys._per_block
    return first + bisect_left(block, key, max(low - first, 0), min(high - first, len(block)))
