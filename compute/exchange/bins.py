"""Rows of 32-bit numbers, kept by bin in a fixed arena of memory, and in a scratch file when that is full."""

import errno
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import IO, Self

import numpy as np

from termchurn.compute.kernels.scatter import join_ranges
from termchurn.compute.metrics import Metrics
from termchurn.native import I64, U32, Rows


def as_rows(buffer: U32, width: int) -> Rows:
    return buffer[: len(buffer) // width * width].reshape(-1, width)


def edges_of(sizes: I64) -> I64:
    """Where each bin starts when they lie in order, and then where the last one ends."""
    edges = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=edges[1:])
    return edges


@dataclass(frozen=True)
class _Delivery:
    """Bin b has rows `edges[b]` to `edges[b + 1]` of the arena, or of the file."""

    sender: int
    edges: I64
    is_spilled: bool


class Bins:
    """First fill, then read. A bin is read sender by sender, in arrival order, so a document's rows stay together."""

    def __init__(self, count: int, width: int, arena: U32, scratch: Path, metrics: Metrics) -> None:
        self.width = width
        self.sizes = np.zeros(count, np.int64)
        self._arena = as_rows(arena, width)
        self._scratch, self._metrics = scratch, metrics
        self._deliveries: list[_Delivery] = []
        self._rows_in_arena = self._rows_in_file = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._rows_in_file:
            self._file.close()

    def anew(self, count: int) -> Self:
        """Empty bins in the same arena, for when these have been read."""
        return type(self)(count, self.width, self._arena.ravel(), self._scratch, self._metrics)

    @property
    def capacity(self) -> int:
        return len(self._arena)

    @property
    def free_rows(self) -> int:
        return self.capacity - self._rows_in_arena

    def room(self, sizes: I64, sender: int = 0) -> Rows:
        """Space for the caller to fill with `sizes[b]` rows for each bin b in turn. They must fit the empty arena."""
        edges = edges_of(sizes)
        if edges[-1] > self.free_rows:
            self.spill()
        edges += self._rows_in_arena
        self._rows_in_arena = int(edges[-1])
        if edges[-1] > edges[0]:
            self._deliveries.append(_Delivery(sender, edges, is_spilled=False))
            self.sizes += sizes
        return self._arena[edges[0] : edges[-1]]

    def append(self, rows: Rows) -> None:
        """Add any number of rows, where there is only one bin."""
        for start in range(0, len(rows), len(self._arena)):
            block = rows[start : start + len(self._arena)]
            self.room(np.array([len(block)]))[:] = block

    def spill(self) -> None:
        """Empty the arena, writing each sender's rows for a bin as one stretch of the file."""
        held = [delivery for delivery in self._deliveries if not delivery.is_spilled]
        self._deliveries = [delivery for delivery in self._deliveries if delivery.is_spilled]
        for sender in sorted({delivery.sender for delivery in held}):
            edges = np.stack([delivery.edges for delivery in held if delivery.sender == sender], axis=1)
            for starts, stops in pairwise(edges):
                for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
                    self._file.write(self._arena[start:stop].data)
            written = edges_of(np.diff(edges, axis=0).sum(axis=1)) + self._rows_in_file
            self._deliveries.append(_Delivery(sender, written, is_spilled=True))
            self._rows_in_file = int(written[-1])
        self._metrics.bytes_spilled += self._arena[: self._rows_in_arena].nbytes
        self._rows_in_arena = 0

    def read(self, index: int, buffer: Rows) -> Iterator[Rows]:
        """The rows of one bin, in blocks that fill `buffer`. Each block overwrites the last."""
        spilled, edges = self._directory
        if not self._rows_in_file and 0 < self.sizes[index] <= len(buffer):
            join_ranges(self._arena, edges[index], edges[index + 1], buffer)
            yield buffer[: self.sizes[index]]
            return
        filled = 0
        for is_spilled, start, stop in zip(spilled, edges[index].tolist(), edges[index + 1].tolist(), strict=True):
            while start < stop:
                target = buffer[filled : filled + stop - start]
                if is_spilled:
                    self._read_file(start, target)
                else:
                    target[:] = self._arena[start : start + len(target)]
                start += len(target)
                filled += len(target)
                if filled == len(buffer):
                    yield buffer
                    filled = 0
        if filled:
            yield buffer[:filled]

    def _read_file(self, row: int, target: Rows) -> None:
        self._file.flush()
        if os.preadv(self._file.fileno(), [target.data], row * target[0].nbytes) != target.nbytes:
            raise OSError(errno.EIO, "a spill file is shorter than what was written", str(self._scratch))

    @cached_property
    def _file(self) -> IO[bytes]:
        # It has no name, so it is gone however the rank ends.
        return tempfile.TemporaryFile(dir=self._scratch, buffering=1 << 20)

    @cached_property
    def _directory(self) -> tuple[list[bool], np.ndarray]:
        deliveries = sorted(self._deliveries, key=lambda delivery: delivery.sender)
        edges = np.array([delivery.edges for delivery in deliveries], np.int64).reshape(-1, len(self.sizes) + 1)
        return [delivery.is_spilled for delivery in deliveries], edges.T.copy()
