"""Sorts rows that fit in memory, and finds their classes of equal n-grams."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termchurn.compute.count.layout import Layout
from termchurn.compute.kernels import classes, suffixes
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.radix import DIGIT_COUNTERS
from termchurn.native import F64, I64, U8, U32, Rows


class SuffixArray:
    """Buffers for up to `capacity` rows. `sort` fills `order`, `lcp` and `repeated`: see `kernels.suffixes`."""

    def __init__(self, layout: Layout, capacity: int, words: int) -> None:
        self.layout = layout
        self.buffer: Rows = np.empty((capacity, layout.width), np.uint32)
        self.rows = self.buffer[:0]
        self.order = np.empty(capacity, np.uint32)
        self.lcp, self.repeated = np.empty((2, capacity + 1 + suffixes.SPARE_ROWS), np.uint8)
        # The sort's scratch, which is free for others between sorts.
        self.wide, self.narrow = np.empty(3 * capacity, np.int64), np.empty(3 * capacity, np.uint32)
        self.count_of_word = np.zeros(words, np.uint32)
        self._counters = np.empty(DIGIT_COUNTERS, np.uint32)

    def sort(self, rows: Rows, cutoff: int = 1) -> None:
        self.rows = rows
        length, longest = self.layout.length, self.layout.longest
        scratch = self.wide, self.narrow, self.count_of_word, self._counters
        suffixes.sort_suffixes(rows, length, longest, cutoff, self.order, self.lcp, self.repeated, *scratch)

    def classes(self, n: int, cutoff: int, batch: int) -> Iterator["SortedClasses"]:
        """The n-grams with at least `cutoff` rows, in order, `batch` at a time."""
        size = len(self.rows)
        starts, (tf, df) = self.narrow[:size], self.wide[: 2 * size].reshape(2, size)
        count = suffixes.find_classes(self.lcp, self.repeated, size, n, cutoff, starts, tf, df)
        for first in range(0, count, batch):
            chosen = slice(first, min(first + batch, count))
            words = np.empty((chosen.stop - first, n), np.uint32)
            suffixes.gather_words(self.rows, self.order, starts[chosen], n, words)
            found = SortedClasses(self, starts[chosen], words, tf[chosen], df[chosen])
            yield found if cutoff > 1 or n <= self.layout.shortest else found.where((words != BREAK).all(axis=1))


@dataclass(frozen=True)
class SortedClasses:
    """Some n-grams of one length, as intervals of a suffix array. `HeavyHitter` has the same methods."""

    array: SuffixArray
    starts: U32
    words: Rows
    tf: I64
    df: I64

    def where(self, wanted: np.ndarray) -> Self:
        kept = np.flatnonzero(wanted)
        words = self.words.take(kept, axis=0)
        return replace(self, starts=self.starts[kept], words=words, tf=self.tf[kept], df=self.df[kept])

    def neighbours(self, column: int, kinds: U8) -> tuple[F64, I64, I64]:
        """See `kernels.classes.describe_neighbours`."""
        # The start of `narrow` holds the starts of the classes.
        array, partial = self.array, np.empty(len(self.tf), np.float64)
        strongest, numbers = np.empty((2, len(self.tf)), np.int64)
        scratch_and_results = array.count_of_word, array.narrow[len(array.rows) :], partial, strongest, numbers
        classes.describe_neighbours(array.rows, array.order, self.starts, self.tf, column, kinds, *scratch_and_results)
        return partial, strongest, numbers

    def by_group(self, counts: Rows) -> np.ndarray:
        """Rows of (which class, group, tf, df). `counts` is zeroed scratch, with two columns and a row a group."""
        array, n = self.array, self.words.shape[1]
        out = np.empty((min(self.tf.sum(), len(self.tf) * len(counts)), 4), np.uint32)
        return out[
            : classes.count_groups(array.rows, array.order, array.repeated, self.starts, self.tf, n, counts, out)
        ]
