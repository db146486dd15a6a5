"""What finds a word, or two in a row, in a shard without reading it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.corpus.kernels.pairs import FENCE_STRIDE, POSITION_BYTES, sort_section
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.stored import Stored
from termchurn.corpus.shards.vocabulary import word_keys
from termchurn.native import I64, U8, U64

_NO_FENCES = np.empty(0, np.uint64)


@dataclass(frozen=True)
class Index(Stored):
    """`word_keys` finds a word's id: see `kernels.lookup`. See `kernels.pairs` for `positions` and `fences`.

    `section` is one number: the tokens in a section. Each section's fences follow those of the one before.
    """

    SUFFIX = ".index"

    word_keys: U64
    section: I64
    positions: U8
    fences: U64

    @classmethod
    def of(cls, shard: Shard, section: int) -> Self:
        """Beside the result, it needs four bytes for each token of one section."""
        size, fences = len(shard.tokens), [_NO_FENCES]
        positions, scratch = np.empty(POSITION_BYTES * size, np.uint8), np.empty(min(section, size), np.uint32)
        for start in range(0, size, section):
            by_next, counters = scratch[: size - start], np.zeros((2, len(shard.tf)), np.uint32)
            fences.append(np.empty(fence_count(len(by_next)), np.uint64))
            next_ends, word_starts = counters
            own = positions[POSITION_BYTES * start :]
            sort_section(shard.tokens, start, by_next, next_ends, word_starts, own, fences[-1])
        return cls(word_keys(*shard.word_bytes()), np.array([section]), positions, np.concatenate(fences))

    @classmethod
    def of_words(cls, shard: Shard) -> Self:
        """For a shard that was kept without an index. With no positions, a search scans its tokens."""
        return cls(word_keys(*shard.word_bytes()), np.array([len(shard.tokens)]), np.empty(0, np.uint8), _NO_FENCES)


def fence_count(tokens: int) -> int:
    return -(-tokens // FENCE_STRIDE)
