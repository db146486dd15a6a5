"""Finds the words of one list in another, where both come with their order by bytes."""

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import compare_bytes
from termchurn.native import I64, U8, U32, kernel


@kernel
def find_words(
    wanted: U8, wanted_offsets: I64, wanted_order: U32, text: U8, offsets: I64, order: U32, ids: U32
) -> None:
    """Write the id of each wanted word, or `BREAK`.

    Each search starts where the last ended, and doubles its stride (Bentley and Yao), so a long list costs a merge.
    """
    low = 0
    for word in wanted_order:
        start, end = wanted_offsets[word], wanted_offsets[word + 1]
        ids[word] = BREAK
        high, stride = len(order), max(1, len(order) // len(wanted_order))
        while low < high:
            middle = min(low + stride - 1, (low + high) // 2)
            other = order[middle]
            side = compare_bytes(wanted, start, end, text, offsets[other], offsets[other + 1])
            if side == 0:
                ids[word], low = other, middle + 1
                break
            low, high, stride = (middle + 1, high, 2 * stride) if side > 0 else (low, middle, stride)
