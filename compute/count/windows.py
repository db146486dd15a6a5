"""Counts each window of some words, whatever the breaks. Repeated passages and duplicates are both found from these.

Rows: the window's words, its document and, if wanted, its position there and the words before and after it.
Order: by part, which is a hash of all the words. Within a part, a document's rows are together, and nothing is sorted.
Memory: the arena holds the rows of a round, and spills. A part streams past a hash table of its distinct windows, so a
window that every document has costs no more than any other.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.exchange.partition import ALL_AT_ONCE, Partition, balance, choose_parts, choose_rounds
from termchurn.compute.exchange.shuffle import Binned, shuffle
from termchurn.compute.kernels import windows
from termchurn.compute.kernels.scatter import NOWHERE
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import translate
from termchurn.native import I64, U32, Rows


@dataclass(frozen=True)
class Counted:
    """Some rows of a part. `entries` gives each row's window in `tf` and `figures`, which cover the whole part.

    `is_first` is false where a document repeats a window. The worker's earlier parts had `earlier` windows.
    """

    rows: Rows
    entries: U32
    is_first: np.ndarray
    tf: I64
    figures: Rows
    earlier: int

    def of_rows(self, figure: int) -> U32:
        """A figure of `kernels.windows`, for the window of each row."""
        return self.figures[:, figure][self.entries]

    def where(self, wanted: np.ndarray) -> Self:
        kept = np.flatnonzero(wanted)
        return replace(self, rows=self.rows[kept], entries=self.entries[kept], is_first=self.is_first[kept])


def count_windows(worker: WorkerState, length: int, with_context: bool, pad: bool, stage: str) -> Iterator[Counted]:
    """With `pad`, a document that is too short for a window is one itself. Each block lasts until the next."""
    width, team, tokens = length + (windows.WITH_CONTEXT if with_context else 1), worker.team, worker.corpus.tokens
    at_once = worker.workspace.sortable_rows(2 * width)
    rounds = choose_rounds(worker.dictionary.tf, 4 * width * tokens // team.size, worker.workspace.arena.nbytes)
    # The screening of duplicates may have left no word.
    rounds = rounds or [ALL_AT_ONCE]
    parts = choose_parts(tokens // len(rounds), team.size, at_once)
    partition = Partition.of(balance([1] * parts, team.size))
    # This is room for any part that has no very common window.
    table, earlier = _Table(length, min(at_once, tokens * 5 // (4 * parts * len(rounds)) + 1), width), 0
    for round in rounds:
        bin_of_part = np.full((len(rounds), parts), NOWHERE, np.uint32)
        bin_of_part[round.index] = partition.bin_of_part
        with worker.bins_for(partition, width) as bins:
            shuffle(team, partition, _binned_windows(worker, partition, bin_of_part.ravel(), length, width, pad), bins)
            for index in range(len(bins.sizes)):
                yield from table.count(bins, index, earlier)
                earlier += table.size
                worker.report_progress(stage, *round.progress(index + 1, len(bins.sizes)))


def _binned_windows(
    worker: WorkerState, partition: Partition, bin_of_part: U32, length: int, width: int, pad: bool
) -> Iterator[Binned]:
    rows = worker.workspace.block(width)
    named, extras = np.empty(len(rows), np.uint32), np.empty((width - length, len(rows)), np.uint32)
    for placed, shard, ids in worker.translated_shards():
        own, lengths = shard.tokens[shard.tokens != BREAK], shard.lengths
        if pad and (missing := np.maximum(length - lengths, 0) * (lengths > 0)).any():
            own, lengths = np.insert(own, lengths.cumsum().repeat(missing), BREAK), lengths + missing
        words, edges = np.zeros(len(own) + width, np.uint32), edges_of(lengths)
        translate(own, ids, words)
        for start in range(0, len(own), len(rows)):
            sizes, bins = partition.no_sizes(), named[: len(own) - start]
            place = start, int(edges.searchsorted(start, "right")) - 1, placed.first_document
            windows.bin_windows(words, edges, *place, length, bin_of_part, bins, sizes, extras)
            windows.scatter_windows(words[start:], extras, bins, edges_of(sizes), rows)
            yield rows[: sizes.sum()], sizes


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
        self._tf = np.empty(capacity, np.int64)
        self._slots = np.empty(1 << (capacity * 5 // 4).bit_length(), np.int64)

    def count(self, bins: Bins, index: int, earlier: int) -> Iterator[Counted]:
        while not self._fill(bins, index):
            self._reserve(2 * len(self._table))
        table, size = self._table[: self.size], bins.sizes[index]
        figures = self._tf[: self.size], table, earlier
        is_held = size <= len(self._buffer)
        if not is_held:
            # The rows are tallied again to find their entries, which counts them twice.
            figures = self._tf[: self.size].copy(), table[:, : windows.FIGURES].copy(), earlier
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
        table = self._slots, self._table, self._tf, self.size
        self.size = windows.tally_windows(rows, self._hashes, *table, self._entries, self._is_first)
        return self.size != windows.FULL
