"""Parts too large to sort in memory: an external radix sort, a word at a time, so that no part decides the peak.

Rows that share n words are divided by ranges of their next word until each range fits. An n-gram that alone has too
many rows is a heavy hitter: it is counted as it streams by, and then divided in turn.

Memory: two blocks, and a few counts for each word of the dictionary. The ranges wait in scratch.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.state import WorkerState
from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.kernels import classes
from termchurn.compute.kernels.scatter import NOWHERE, scatter_rows
from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import F64, I64, U8, U32, Rows

Reader = Callable[[Rows], Iterator[Rows]]


@dataclass(frozen=True)
class Sortable:
    """Rows in memory, in arrival order. They hold every occurrence of their n-grams of more than `counted` words."""

    rows: Rows
    counted: int


@dataclass(frozen=True)
class HeavyHitter:
    """One n-gram with too many rows to sort, or none after `where`. It answers what `SortedClasses` does."""

    words: Rows
    tf: I64
    df: I64
    after: I64
    before: I64
    groups: I64
    read: Reader

    def where(self, wanted: np.ndarray) -> Self:
        return replace(self, words=self.words[wanted], tf=self.tf[wanted], df=self.df[wanted])

    def neighbours(self, column: int, kinds: U8) -> tuple[F64, I64, I64]:
        sums, (strongest, numbers) = np.empty(1, np.float64), np.empty((2, 1), np.int64)
        counts = self.after if column == self.words.shape[1] else self.before
        classes.describe_histogram(counts, kinds, sums, strongest, numbers)
        return sums[: len(self.tf)], strongest[: len(self.tf)], numbers[: len(self.tf)]

    def by_group(self, counts: Rows) -> np.ndarray:
        tf, df = self.groups.reshape(-1, 2).T
        groups = np.flatnonzero(tf)
        return np.column_stack([np.zeros_like(groups), groups, tf[groups], df[groups]])


class ExternalSorter:
    """Gives a part as `Sortable`s that fit `buffer`, and `HeavyHitter`s, in order. Each lasts until the next."""

    def __init__(self, worker: WorkerState, layout: Layout, buffer: Rows) -> None:
        self._worker, self._layout, self._buffer = worker, layout, buffer
        self._block = worker.workspace.block(layout.width)
        self._arena = worker.workspace.block(1).ravel()

    def divide(self, bins: Bins, index: int) -> Iterator[Sortable | HeavyHitter]:
        read = partial(bins.read, index)
        if bins.sizes[index] <= len(self._buffer):
            return (Sortable(rows, 0) for rows in read(self._buffer))
        return self._divide(read, [])

    def _divide(self, read: Reader, prefix: list[int]) -> Iterator[Sortable | HeavyHitter]:
        """`read` gives too many rows that start with `prefix`, and perhaps some that end within it."""
        while True:
            heavy = self._tally(read, prefix)
            if prefix:
                yield heavy
            following = np.flatnonzero(heavy.after[1:]) + 1
            # Where all go on with the same word, as in a word repeated without end, nothing need be moved.
            if len(prefix) == self._layout.longest or len(following) != 1:
                break
            if heavy.after[following[0]] <= len(self._buffer):
                break
            prefix = [*prefix, int(following[0])]
        if len(prefix) == self._layout.longest or not len(following):
            return

        bin_of_word, first_words = _ranges(heavy.after, following, len(self._buffer))
        with self._worker.bins(len(first_words), self._layout.width, self._arena) as bins:
            self._distribute(read, len(prefix), bin_of_word, bins)
            del heavy, following, bin_of_word
            for index, word in enumerate(first_words):
                if bins.sizes[index] <= len(self._buffer):
                    yield from (Sortable(rows, len(prefix)) for rows in bins.read(index, self._buffer))
                else:
                    yield from self._divide(partial(bins.read, index), [*prefix, word])

    def _tally(self, read: Reader, prefix: list[int]) -> HeavyHitter:
        layout, words = self._layout, len(self._worker.dictionary)
        after = np.zeros(words if len(prefix) < layout.length else 0, np.int64)
        before = np.zeros(words if layout.with_context else 0, np.int64)
        groups = np.zeros(2 * self._worker.group_count if layout.with_group else 0, np.int64)
        figures = np.zeros(3, np.int64)
        figures[classes.LAST_DOCUMENT] = -1
        for rows in read(self._block):
            classes.tally_heavy_hitter(rows, layout.length, len(prefix), figures, after, before, groups)
        tf, df = figures[[[classes.TF], [classes.DF]],]
        return HeavyHitter(np.array([prefix], np.uint32), tf, df, after, before, groups, read)

    def _distribute(self, read: Reader, n: int, bin_of_word: U32, bins: Bins) -> None:
        for rows in read(self._block):
            named, sizes = np.empty(len(rows), np.uint32), np.zeros_like(bins.sizes)
            classes.bin_by_word(rows, n, bin_of_word, named, sizes)
            scatter_rows(rows, named, edges_of(sizes), bins.room(sizes))
        # Deeper levels use the same arena.
        bins.spill()


def _ranges(counts: I64, words: I64, capacity: int) -> tuple[U32, list[int]]:
    """Cut `words` into ranges of at most `capacity` rows, or of one word. Give each word's range, and their firsts."""
    edges = edges_of(counts[words])
    bin_of_word = np.empty(len(counts), np.uint32)
    bin_of_word[BREAK] = NOWHERE
    first_words: list[int] = []
    start = 0
    while start < len(words):
        stop = max(start + 1, int(np.searchsorted(edges, edges[start] + capacity, side="right")) - 1)
        bin_of_word[words[start:stop]] = len(first_words)
        first_words.append(int(words[start]))
        start = stop
    return bin_of_word, first_words
