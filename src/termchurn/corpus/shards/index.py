"""What finds a word, or two in a row, in a shard without reading it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.corpus.kernels.pairs import POSITION_BYTES, sort_section
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.stored import Stored
from termchurn.corpus.shards.vocabulary import byte_order
from termchurn.native import I64, U8, U32


@dataclass(frozen=True)
class Index(Stored):
    """`word_order` has the shard's ids in the order of their words' bytes. See `kernels.pairs` for `positions`.

    `section` is one number: the tokens in a section.
    """

    SUFFIX = ".index"

    word_order: U32
    section: I64
    positions: U8

    @classmethod
    def of(cls, shard: Shard, section: int) -> Self:
        """Beside the result, it needs four bytes for each token of one section."""
        size = len(shard.tokens)
        positions, scratch = np.empty(POSITION_BYTES * size, np.uint8), np.empty(min(section, size), np.uint32)
        for start in range(0, size, section):
            next_ends, word_starts = np.zeros((2, len(shard.words)), np.uint32)
            sort_section(
                shard.tokens,
                start,
                scratch[: size - start],
                next_ends,
                word_starts,
                positions[POSITION_BYTES * start :],
            )
        return cls(byte_order(*shard.spelling()), np.array([section]), positions)

    @classmethod
    def of_words(cls, shard: Shard) -> Self:
        """For a shard that was kept without an index. With no positions, a search scans its tokens."""
        return cls(byte_order(*shard.spelling()), np.array([len(shard.tokens)]), np.empty(0, np.uint8))
