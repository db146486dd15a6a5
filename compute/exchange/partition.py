"""How many parts there are, and which worker reduces each."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from termchurn.compute.kernels.scatter import weigh_parts
from termchurn.native import I64, U32

# A part of this size sorts within the processor's cache. More parts than the most would make writes to them too small.
ROWS_PER_PART = 100_000
MOST_PARTS = 2048

# Spreading a word over many parts multiplies its partials, but costs suffixes nothing, and keeps `the` in the cache.
SUB_FOR_SUFFIXES = 64

# A round scans all tokens again, which costs far less than a spill. The first few cost less even than fresh pages do.
MOST_ROUNDS = 24
ROUNDS_TO_SAVE_PAGES = 4
ROUND_BYTES = 40 << 20


def balance(loads: Sequence[int], workers: int) -> list[list[int]]:
    """The items of each worker, in order: the heaviest item goes first, to whoever has least."""
    shares: list[list[int]] = [[] for _ in range(workers)]
    lightest = [(0, worker) for worker in range(workers)]
    for item in sorted(range(len(loads)), key=lambda item: -loads[item]):
        load, worker = lightest[0]
        heapq.heapreplace(lightest, (load + loads[item] + 1, worker))
        shares[worker].append(item)
    return [sorted(share) for share in shares]


def choose_parts(tokens: int, workers: int, sortable_rows: int) -> int:
    for_speed = min(tokens // ROWS_PER_PART, MOST_PARTS)
    return min(max(for_speed, 4 * workers, 4 * tokens // sortable_rows), 65536)


def choose_sub(most_rows: int, tokens: int, workers: int, sortable_rows: int) -> int:
    """The least that lets a word of so many rows sort in memory, and keeps it from unbalancing the workers."""
    largest_share = max(1, min(sortable_rows // 2, max(tokens // (4 * workers), ROWS_PER_PART)))
    return min(max(1, math.ceil(most_rows / largest_share)), 65536)


@dataclass(frozen=True)
class Round:
    """Number `index` of `count`, in which a pass takes the suffixes that start with these `words`."""

    words: range = range(1, 2**31)
    index: int = 0
    count: int = 1

    def progress(self, done: int, total: int) -> tuple[int, int]:
        """How far the pass has come, given how far this round has."""
        return self.index * total + done, self.count * total


ALL_AT_ONCE = Round()


def choose_rounds(tf: I64, record_bytes: int, arena_bytes: int) -> list[Round]:
    """Ranges of words with about equal tf. The bytes are one worker's: those of all its records, and of its arena."""
    to_fit = math.ceil(1.15 * record_bytes / arena_bytes)
    count = min(max(to_fit, min(record_bytes // ROUND_BYTES, ROUNDS_TO_SAVE_PAGES)), MOST_ROUNDS)
    running = tf.cumsum()
    cuts = sorted({1, *running.searchsorted(np.arange(1, count) * running[-1] / count).tolist(), len(tf)})
    return [Round(range(*words), index, len(cuts) - 1) for index, words in enumerate(pairwise(cuts))]


@dataclass(frozen=True)
class Partition:
    """Parts are numbered anew as bins, in which each worker's come together: `first_bins[w]` to `first_bins[w + 1]`."""

    sub: int
    parts_of_worker: list[list[int]]
    bin_of_part: U32
    first_bins: list[int]
    round: Round = ALL_AT_ONCE

    @classmethod
    def of(cls, parts_of_worker: list[list[int]], sub: int = 1) -> Self:
        in_order = [part for parts in parts_of_worker for part in parts]
        first_bins = np.cumsum([0, *map(len, parts_of_worker)]).tolist()
        return cls(sub, parts_of_worker, np.argsort(in_order).astype(np.uint32), first_bins)

    @classmethod
    def balanced(cls, tf: I64, sub: int, parts: int, workers: int, round: Round = ALL_AT_ONCE) -> Self:
        loads = np.zeros(parts, np.int64)
        weigh_parts(tf[round.words.start : round.words.stop], round.words.start, sub, loads)
        return replace(cls.of(balance(loads.tolist(), workers), sub), round=round)

    def no_sizes(self) -> I64:
        return np.zeros(len(self.bin_of_part), np.int64)
