"""Finds the words of one list in another. Each list comes with its keys: a word's hash above its number, sorted."""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import LOOK_AHEAD, compare_bytes
from termchurn.native import I64, LOW, U8, U32, U64, kernel
from termchurn.native.machine import prefetch

# A short list passes over the keys of a long one in strides.
STRIDE = 128


@kernel
def find_words(wanted: U8, wanted_offsets: I64, wanted_keys: U64, text: U8, offsets: I64, keys: U64, ids: U32) -> None:
    """Write the id of each wanted word, or `BREAK`. It merges the keys, and the bytes decide among equal hashes."""
    low = 0
    for key in wanted_keys:
        least = key >> np.uint64(32) << np.uint64(32)
        while low + STRIDE < len(keys) and keys[low + STRIDE] < least:
            low += STRIDE
        while low < len(keys) - 1 and keys[low] < least:
            low += 1
        ids[np.int64(key) & LOW] = low

    # Each id is still the word's first place among the keys. Apart from the merge, misses of the cache can overlap.
    for i in range(len(wanted_keys)):
        if i + LOOK_AHEAD < len(wanted_keys):
            prefetch(offsets, np.int64(keys[ids[np.int64(wanted_keys[i + LOOK_AHEAD]) & LOW]]) & LOW)
            prefetch(text, offsets[np.int64(keys[ids[np.int64(wanted_keys[i + LOOK_AHEAD // 2]) & LOW]]) & LOW])
        key = np.int64(wanted_keys[i])
        word = key & LOW
        start, end, place = wanted_offsets[word], wanted_offsets[word + 1], np.int64(ids[word])
        ids[word] = BREAK
        while place < len(keys) and np.int64(keys[place]) >> 32 == key >> 32:
            other = np.int64(keys[place]) & LOW
            if compare_bytes(wanted, start, end, text, offsets[other], offsets[other + 1]) == 0:
                ids[word] = other
            place += 1
