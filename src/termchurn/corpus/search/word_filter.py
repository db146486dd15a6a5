"""Says of most words that a shard lacks them, without a look at its files: a Bloom (1970) filter of one hash."""

import numpy as np

from termchurn.corpus.kernels.words import hash_words
from termchurn.native import I64, U8, U32

# About one absent word in as many passes.
BITS_PER_WORD = 8


def hashes_of(text: U8, offsets: I64) -> U32:
    """Of words that lie end to end."""
    hashes = np.empty(len(offsets) - 1, np.uint32)
    hash_words(text, offsets[:-1], offsets[1:], hashes)
    return hashes


class WordFilter:
    def __init__(self, hashes: U32) -> None:
        self._size = BITS_PER_WORD * len(hashes)
        is_set = np.zeros(self._size, bool)
        is_set[hashes % np.int64(self._size)] = True
        self._bits = np.packbits(is_set, bitorder="little").tobytes()

    def may_have_all(self, hashes: list[int]) -> bool:
        bits = (value % self._size for value in hashes)
        return all(self._bits[bit // 8] >> bit % 8 & 1 for bit in bits)
