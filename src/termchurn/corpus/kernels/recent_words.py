"""A small cache of short words' ids, which stays in the processor's own, in front of a vocabulary's hash table.

An entry is two numbers that hold the whole word, so a hit needs no other look-up: its first eight bytes, and then its
next three and its length above its id. An entry of zeros is the break's.
"""

import numpy as np

from termchurn.corpus.kernels.words import GOLDEN, LOW, chunk
from termchurn.native import I64, U8, U32, inline, kernel

ENTRY_BITS = 14
CACHE_NUMBERS = 2 << ENTRY_BITS
LONGEST_BYTES = 11


@inline
def entry_of(data: U8, start: int, end: int) -> tuple[int, int, int]:
    """Where a word's entry is, its first number, and the upper half of its second."""
    head = chunk(data, start, end)
    tail = (chunk(data, min(start + 8, end), end) & 0xFFFFFF) << 7 | min(end - start, LONGEST_BYTES + 1)
    return ((head + tail) * GOLDEN >> 63 - ENTRY_BITS) & (CACHE_NUMBERS - 2), head, tail


@kernel
def recall(data: U8, starts: I64, ends: I64, cache: I64, ids: U32, missed: U32) -> int:
    """Write the ids of the ranges that the cache has, and return how many it lacks.

    Those move, in order, to the front of `starts` and `ends`, and `missed` gets where they were.
    """
    count = 0
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        at, head, tail = entry_of(data, start, end)
        ids[i] = cache[at + 1]
        starts[count & LOW], ends[count & LOW], missed[count & LOW] = start, end, i
        count += (cache[at] != head) | (cache[at + 1] >> 32 != tail)
    return count


@kernel
def remember(data: U8, starts: I64, ends: I64, missed: U32, found: U32, cache: I64, ids: U32) -> None:
    """Put the ids that were `found` for the missed ranges in their places, and those of short words in the cache."""
    for i in range(len(found)):
        ids[missed[i]] = found[i]
        if ends[i] - starts[i] <= LONGEST_BYTES:
            at, head, tail = entry_of(data, starts[i], ends[i])
            cache[at], cache[at + 1] = head, tail << 32 | np.int64(found[i])
