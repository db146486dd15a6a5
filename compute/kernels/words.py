"""A hash table from words to ids, and the order of words.

Word i is `text[offsets[i]:offsets[i + 1]]`, and word 0, the break, is empty. The table is probed linearly. A slot
holds a word's 32-bit hash above its id, or 0. A hash only narrows the search: the bytes decide.
"""

import numpy as np

from termchurn.compute.kernels.machine import load_word, prefetch, store_word
from termchurn.compute.kernels.native import I64, U8, U32, inline, kernel

GOLDEN = -0x61C8864680B583EB  # 2^64 divided by the golden ratio, as a signed word
LOW = 0xFFFFFFFF
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(8)] + [-1], np.int64)
LOOK_AHEAD = 16


@inline
def chunk(data: U8, at: int, end: int) -> int:
    """Up to 8 bytes of `data[at:end]` as one number."""
    word = 0
    if at + 8 <= len(data):
        word = int(np.int64(load_word(data, at)))
    else:
        for i in range(len(data) - at):
            word |= int(np.int64(data[at + i])) << 8 * i
    return word & FIRST_BYTES[min(end - at, 8)]


@inline
def stir(value: int) -> int:
    value *= GOLDEN
    return value ^ ((value >> 32) & LOW)


@kernel
def hash_words(data: U8, starts: I64, ends: I64, hashes: U32) -> None:
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        mixed = stir(chunk(data, start, end) + end - start)
        at = start + 8
        while at < end:
            mixed = stir(mixed ^ chunk(data, at, end))
            at += 8
        hashes[i] = (mixed * GOLDEN) >> 32


@inline
def same_bytes(data: U8, start: int, end: int, text: U8, at: int) -> bool:
    while start < end:
        if chunk(data, start, end) != np.int64(load_word(text, at)) & FIRST_BYTES[min(end - start, 8)]:
            return False
        start += 8
        at += 8
    return True


@kernel
def intern_words(
    data: U8, starts: I64, ends: I64, hashes: U32, slots: I64, text: U8, offsets: I64, size: int, ids: U32
) -> int:
    """Write the id of each range of `data`, adding new words in order of arrival. Return the new size.

    The caller leaves room for every word to be new, and 8 spare bytes of `text`.
    """
    mask = (len(slots) - 1) & LOW
    for i in range(len(starts)):
        prefetch(slots, hashes[min(i + LOOK_AHEAD, len(starts) - 1)] & mask)
        start, end = starts[i], ends[i]
        tag = np.int64(hashes[i])
        slot = tag & mask
        word = 0
        while start < end:
            word = slots[slot] & LOW
            if word == 0:
                word = size
                size += 1
                slots[slot] = tag << 32 | word
                for at in range(0, end - start, 8):
                    store_word(text, offsets[word] + at, np.uint64(chunk(data, start + at, end)))
                offsets[size] = offsets[word] + end - start
                break
            is_alike = ((slots[slot] >> 32) & LOW) == tag and offsets[word + 1] - offsets[word] == end - start
            if is_alike and same_bytes(data, start, end, text, offsets[word]):
                break
            slot = (slot + 1) & mask
        ids[i] = word
    return size


@kernel
def move_slots(old: I64, new: I64) -> None:
    """Enter every word of `old` in the larger, zeroed `new`."""
    mask = len(new) - 1
    for entry in old:
        if entry:
            slot = (entry >> 32) & mask
            while new[slot]:
                slot = (slot + 1) & mask
            new[slot] = entry


@inline
def comes_before(text: U8, offsets: I64, first: int, second: int) -> bool:
    a, b = offsets[first], offsets[second]
    while a < offsets[first + 1] and b < offsets[second + 1]:
        if text[a] != text[b]:
            return text[a] < text[b]
        a += 1
        b += 1
    return b < offsets[second + 1]


@kernel
def sort_words(text: U8, offsets: I64, keys: I64, ids: U32) -> int:
    """Merge-sort the ids by their words' bytes, and return where in `ids` the result starts.

    `keys` and `ids` have two elements a word: each pass merges from one half into the other.
    """
    size = len(offsets) - 1
    for word in range(size):
        first_bytes = chunk(text, offsets[word], offsets[word + 1])
        key = 0
        for byte in range(7):
            key = key << 8 | (first_bytes >> 8 * byte) & 0xFF
        keys[word], ids[word] = key, word

    source, target, run = 0, size, 1
    while run < size:
        for start in range(0, size, 2 * run):
            left = source + start
            right = middle = source + min(start + run, size)
            end = source + min(start + 2 * run, size)
            for out in range(target + start, target + end - source):
                if left == middle or right == end:
                    from_right = left == middle
                elif keys[left] == keys[right]:
                    from_right = comes_before(text, offsets, ids[right], ids[left])
                else:
                    from_right = keys[right] < keys[left]
                taken = left + (right - left) * from_right
                keys[out], ids[out] = keys[taken], ids[taken]
                right += from_right
                left += 1 - from_right
        source, target, run = target, source, 2 * run
    return source


@kernel
def add_counts(ids: U32, counts: I64, totals: I64) -> None:
    for i in range(len(ids)):
        totals[ids[i]] += counts[i]


@kernel
def translate(tokens: U32, ids: U32, out: U32) -> None:
    """`out[:len(tokens)] = ids[tokens]`, without NumPy's copy of the indices as 64-bit numbers."""
    for i in range(len(tokens)):
        out[i] = ids[tokens[i]]
