"""Counts a long list of plain phrases in a shard whose index has one section.

It needs no binary search of the tokens: a word's places follow from the counts of the words before it, and a pair's
from the fences. All ranges are found before any is read, so that their memory can be asked for early.
"""

import numpy as np

from termchurn.corpus.kernels.pairs import FENCE_STRIDE, POSITION_BYTES, position_at
from termchurn.corpus.kernels.postings import STRIDE_BITS, mark_documents, stands_at
from termchurn.native import I64, LOW, U8, U32, U64, Rows, inline, kernel
from termchurn.native.machine import prefetch

# A row for each phrase that the shard may have: its number, the word of it to look up, and that word's places.
PHRASE, ANCHOR, LOW_PLACE, HIGH_PLACE = range(RANGE_WIDTH := 4)
# How many phrases or places ahead the memory is asked for.
AHEAD = 8


@inline
def first_fence(fences: U64, low: int, high: int, key: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if np.int64(fences[middle & LOW]) < key else (low, middle)
    return low


@inline
def anchor_of(words: U32, ids: U32, tf: U32) -> int:
    """The rarest word or, if even that is common, the first of the rarest pair. It is -1 if the shard lacks a word."""
    anchor, fewest = 0, LOW
    for at in range(len(words)):
        count = int(np.int64(tf[ids[words[at]]]))
        if count == 0:
            return -1
        anchor, fewest = (at, count) if count < fewest else (anchor, fewest)
    if fewest > FENCE_STRIDE:
        fewest = LOW << 31
        for at in range(len(words) - 1):
            count = int(np.int64(tf[ids[words[at]]])) * int(np.int64(tf[ids[words[at + 1]]]))
            anchor, fewest = (at, count) if count < fewest else (anchor, fewest)
    return anchor


@kernel
def count_phrases(
    tokens: U32,
    ends: I64,
    word_tf: U32,
    word_df: U32,
    positions: U8,
    fences: U64,
    wanted: U8,
    ids: U32,
    words: U32,
    edges: I64,
    ranges: Rows,
    phrase: U32,
    word_ends: U32,
    document_at: I64,
    counted_for: I64,
    tf: I64,
    df: I64,
) -> None:
    """Add to `tf` and `df`. Phrase p is `ids[words[edges[p]:edges[p + 1]]]`.

    `wanted` masks the documents, unless it is empty.
    Scratch: `ranges` has a row for each phrase, `phrase` room for the longest, `word_ends` an element for each word,
    `document_at` one for each stride of the tokens, and `counted_for` one for each document.
    """
    end = len(tokens)
    for back in range(len(word_tf)):
        word_ends[len(word_tf) - 1 - back] = end
        end -= word_tf[len(word_tf) - 1 - back]
    mark_documents(ends, document_at)
    counted_for[:] = -1

    size = 0
    for number in range(len(tf)):
        own = words[edges[number] : edges[number + 1]]
        if len(own) == 1 and len(wanted) == 0:
            tf[number] += word_tf[ids[own[0]]]
            df[number] += word_df[ids[own[0]]]
            continue
        anchor = anchor_of(own, ids, word_tf)
        if anchor < 0:
            continue
        word = int(np.int64(ids[own[anchor]]))
        low, high = int(np.int64(word_ends[word - 1])), int(np.int64(word_ends[word]))
        if high - low > FENCE_STRIDE and anchor + 1 < len(own):
            key, last = word << 32 | int(np.int64(ids[own[anchor + 1]])), (high - 1) // FENCE_STRIDE + 1
            fence = first_fence(fences, low // FENCE_STRIDE, last, key)
            low = max(low, (fence - 1) * FENCE_STRIDE)
            while fence < last and np.int64(fences[fence]) == key:
                fence += 1
            high = min(high, fence * FENCE_STRIDE)
        ranges[size, PHRASE], ranges[size, ANCHOR] = number, anchor
        ranges[size, LOW_PLACE], ranges[size, HIGH_PLACE] = low, high
        size += 1

    for row in range(size):
        prefetch(positions, POSITION_BYTES * np.int64(ranges[min(row + 2 * AHEAD, size - 1), LOW_PLACE]))
        soon = min(row + AHEAD // 2, size - 1)
        for place in range(ranges[soon, LOW_PLACE], min(ranges[soon, HIGH_PLACE], ranges[soon, LOW_PLACE] + 2 * AHEAD)):
            prefetch(tokens, position_at(positions, place))
        number, anchor = int(np.int64(ranges[row, PHRASE])), int(np.int64(ranges[row, ANCHOR]))
        length, high = edges[number + 1] - edges[number], int(np.int64(ranges[row, HIGH_PLACE]))
        for at in range(length):
            phrase[at] = ids[words[edges[number] + at]]
        for place in range(np.int64(ranges[row, LOW_PLACE]), high):
            prefetch(tokens, position_at(positions, min(place + 2 * AHEAD, high - 1)))
            start = position_at(positions, place) - anchor
            if stands_at(tokens, start, phrase[:length]):
                document = document_at[start >> STRIDE_BITS]
                while ends[document] <= start:
                    document += 1
                if len(wanted) == 0 or wanted[document]:
                    tf[number] += 1
                    df[number] += counted_for[document] != number
                    counted_for[document] = number
