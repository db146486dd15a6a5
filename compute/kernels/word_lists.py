"""Merges lists of words that lie end to end, as in a `Vocabulary`, and are in the order of their bytes."""

from termchurn.corpus.kernels.words import compare_bytes, copy_bytes, same_bytes
from termchurn.native import I64, U8, U32, kernel


@kernel
def merge_words(
    one: U8, one_offsets: I64, one_ids: U32, other: U8, other_offsets: I64, other_ids: U32, text: U8, offsets: I64
) -> int:
    """Write the union of two lists in byte order, and the id in it of each of their words. Return its size.

    The caller leaves room for every word to differ, and 8 spare bytes of `text`.
    """
    i = j = size = offsets[0] = 0
    while i < len(one_ids) or j < len(other_ids):
        order = -1 if j == len(other_ids) else 1
        if i < len(one_ids) and j < len(other_ids):
            order = compare_bytes(
                one, one_offsets[i], one_offsets[i + 1], other, other_offsets[j], other_offsets[j + 1]
            )
        if order <= 0:
            copy_bytes(one, one_offsets[i], one_offsets[i + 1], text, offsets[size])
            offsets[size + 1] = offsets[size] + one_offsets[i + 1] - one_offsets[i]
            one_ids[i] = size
            i += 1
        else:
            copy_bytes(other, other_offsets[j], other_offsets[j + 1], text, offsets[size])
            offsets[size + 1] = offsets[size] + other_offsets[j + 1] - other_offsets[j]
        if order >= 0:
            other_ids[j] = size
            j += 1
        size += 1
    return size


@kernel
def place_words(some: U8, some_offsets: I64, text: U8, offsets: I64, ids: U32) -> None:
    """Write the id of each word of one list in another, which has them all in the same order."""
    word = 0
    for i in range(len(ids)):
        start, end = some_offsets[i], some_offsets[i + 1]
        while offsets[word + 1] - offsets[word] != end - start or not same_bytes(some, start, end, text, offsets[word]):
            word += 1
        ids[i] = word
        word += 1
