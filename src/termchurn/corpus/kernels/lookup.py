"""Finds the words of one list in another. Each list comes with its keys: a word's hash above its number, sorted."""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import compare_bytes
from termchurn.native import I64, LOW, U8, U32, U64, kernel

# A short list passes over the keys of a long one in strides.
STRIDE = 128


@kernel
def find_words(wanted: U8, wanted_offsets: I64, wanted_keys: U64, text: U8, offsets: I64, keys: U64, ids: U32) -> None:
    """Write the id of each wanted word, or `BREAK`. It merges the keys, and the bytes decide among equal hashes."""
    low = 0
    for key in wanted_keys:
        word = np.int64(key) & LOW
        least, most = key - np.uint64(word), key | np.uint64(LOW)
        while low + STRIDE < len(keys) and keys[low + STRIDE] < least:
            low += STRIDE
        while low < len(keys) and keys[low] < least:
            low += 1
        start, end, place = wanted_offsets[word], wanted_offsets[word + 1], low
        ids[word] = BREAK
        while place < len(keys) and keys[place] <= most:
            other = np.int64(keys[place]) & LOW
            if compare_bytes(wanted, start, end, text, offsets[other], offsets[other + 1]) == 0:
                ids[word] = other
            place += 1
