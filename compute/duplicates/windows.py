"""Counts the documents that hold each window of some words, whatever the breaks.

Rows: the window's words, its document and, if wanted, its position there.
Order: by part, which is a hash of all the words. Within a part, a document's rows are together, and nothing is sorted.
Memory: the arena holds the rows, and spills. A part streams past a hash table of its distinct windows, so a window
that every document has costs no more than any other.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.duplicates.kernels import windows
from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.exchange.partition import Partition, balance, choose_parts
from termchurn.compute.exchange.shuffle import Binned, shuffle
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import translate
from termchurn.native import U32, Rows


@dataclass(frozen=True)
class Counted:
    """Some rows of a part. `entries` gives each row's window in `df` and `first_documents`, which cover the whole part.

    `is_first` is false where a document repeats a window. The worker's earlier parts had `earlier` windows.
    """

    rows: Rows
    entries: U32
    is_first: np.ndarray
    df: U32
    first_documents: U32
    earlier: int


def count_windows(worker: WorkerState, length: int, with_positions: bool, pad: bool) -> Iterator[Counted]:
    """With `pad`, a document that is too short for a window is one itself. Each block lasts until the next."""
    width, team = length + 1 + with_positions, worker.team
    at_once = worker.workspace.sortable_rows(2 * width)
    parts = choose_parts(worker.corpus.tokens, team.size, at_once)
    partition = Partition.of(balance([1] * parts, team.size))
    with worker.bins_for(partition, width) as bins:
        shuffle(team, partition, _binned_windows(worker, partition, length, width, pad), bins)
        # This is room for any part that has no very common window.
        table = _Table(length, min(at_once, worker.corpus.tokens * 5 // (4 * parts) + 1), width)
        earlier = 0
        for index in range(len(bins.sizes)):
            yield from table.count(bins, index, earlier)
            earlier += table.size
            worker.report_progress("shared", index + 1, len(bins.sizes))


def _binned_windows(worker: WorkerState, partition: Partition, length: int, width: int, pad: bool) -> Iterator[Binned]:
    rows = worker.workspace.block(width)
    named, extras = np.empty(len(rows), np.uint32), np.empty((width - length, len(rows)), np.uint32)
    for number, (placed, shard, ids) in enumerate(worker.translated_shards(), 1):
        own, lengths = shard.tokens[shard.tokens != BREAK], shard.lengths
        if pad and (missing := np.maximum(length - lengths, 0) * (lengths > 0)).any():
            own, lengths = np.insert(own, lengths.cumsum().repeat(missing), BREAK), lengths + missing
        words, edges = np.zeros(len(own) + width, np.uint32), edges_of(lengths)
        translate(own, ids, words)
        for start in range(0, len(own), len(rows)):
            sizes, bins = partition.no_sizes(), named[: len(own) - start]
            place = start, int(edges.searchsorted(start, "right")) - 1, placed.first_document
            windows.bin_windows(words, edges, *place, length, partition.bin_of_part, bins, sizes, extras)
            windows.scatter_windows(words[start:], extras, bins, edges_of(sizes), rows)
            yield rows[: sizes.sum()], sizes
        worker.report_progress("windows", number, len(worker.shards_of_worker[worker.team.rank]))


class _Table:
    """The distinct windows of one part at a time, and a buffer for its rows."""

    def __init__(self, length: int, capacity: int, width: int) -> None:
        self._length, self.size = length, 0
        self._buffer = np.empty((capacity, width), np.uint32)
        self._hashes, self._entries = np.empty((2, capacity), np.uint32)
        self._is_first = np.empty(capacity, np.uint8)
        self._reserve(capacity)

    def _reserve(self, capacity: int) -> None:
        self._table = np.empty((capacity, windows.FIGURES + self._length), np.uint32)
        self._slots = np.empty(1 << (capacity * 5 // 4).bit_length(), np.int64)

    def count(self, bins: Bins, index: int, earlier: int) -> Iterator[Counted]:
        while not self._fill(bins, index):
            self._reserve(2 * len(self._table))
        table, size = self._table[: self.size], bins.sizes[index]
        figures = table[:, windows.DF].copy(), table[:, windows.FIRST_DOCUMENT], earlier
        is_held = size <= len(self._buffer)
        if not is_held:
            table[:, windows.LAST_DOCUMENT] = np.iinfo(np.uint32).max
        for rows in [self._buffer[:size]] if is_held else bins.read(index, self._buffer):
            if not is_held:
                self._tally(rows)
            yield Counted(rows, self._entries[: len(rows)], self._is_first[: len(rows)].view(bool), *figures)

    def _fill(self, bins: Bins, index: int) -> bool:
        self.size, self._slots[:] = 0, 0
        return all(self._tally(rows) for rows in bins.read(index, self._buffer))

    def _tally(self, rows: Rows) -> bool:
        windows.hash_windows(rows, self._length, self._hashes)
        table = self._slots, self._table, self.size
        self.size = windows.tally_windows(rows, self._hashes, *table, self._entries, self._is_first)
        return self.size != windows.FULL
