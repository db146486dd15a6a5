"""Finds the words of one list in another, where both come with their order by bytes."""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import I64, U8, U32, inline, kernel


@inline
def compare_bytes(one: U8, start: int, end: int, other: U8, other_start: int, other_end: int) -> int:
    """Negative, zero or positive, as the range of `one` comes before that of `other`, equals it, or comes after."""
    while start < end and other_start < other_end:
        if one[start] != other[other_start]:
            return int(np.int64(one[start])) - int(np.int64(other[other_start]))
        start += 1
        other_start += 1
    return (end - start) - (other_end - other_start)


@kernel
def find_words(wanted: U8, wanted_offsets: I64, wanted_order: U32, text: U8, offsets: I64, order: U32, ids: U32) -> int:
    """Write the id of each wanted word, or `BREAK`, and return how many are missing.

    Each search starts where the last ended, and doubles its stride (Bentley and Yao), so a long list costs a merge.
    """
    low, missing = 0, len(wanted_order)
    for word in wanted_order:
        start, end = wanted_offsets[word], wanted_offsets[word + 1]
        ids[word] = BREAK
        high, stride = len(order), max(1, len(order) // len(wanted_order))
        while low < high:
            middle = min(low + stride - 1, (low + high) // 2)
            other = order[middle]
            side = compare_bytes(wanted, start, end, text, offsets[other], offsets[other + 1])
            if side == 0:
                ids[word], low, missing = other, middle + 1, missing - 1
                break
            low, high, stride = (middle + 1, high, 2 * stride) if side > 0 else (low, middle, stride)
    return missing
