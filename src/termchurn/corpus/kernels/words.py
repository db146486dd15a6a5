"""A hash table from words to ids, and the order of words.

Word i is `text[offsets[i]:offsets[i + 1]]`, and word 0, the break, is empty. The table is probed linearly. A slot
holds a word's 32-bit hash above its id, or 0. A hash only narrows the search: the bytes decide.
"""

import numpy as np

from termchurn.corpus.kernels.radix import sort_items
from termchurn.native import I64, U8, U32, Rows, inline, kernel
from termchurn.native.machine import load_word, prefetch, store_word

GOLDEN = -0x61C8864680B583EB  # 2^64 divided by the golden ratio, as a signed word
LOW = 0xFFFFFFFF
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(8)] + [-1], np.int64)
LOOK_AHEAD = 24


@inline
def chunk(data: U8, at: int, end: int) -> int:
    """Up to 8 bytes of `data[at:end]` as one number."""
    word = 0
    if at + 8 <= len(data):
        word = int(np.int64(load_word(data, at)))
    else:
        for i in range(len(data) - at):
            word |= int(np.int64(data[at + i])) << 8 * i
    return word & FIRST_BYTES[min(end - at, 8) & 15]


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


@inline
def compare_bytes(one: U8, start: int, end: int, other: U8, other_start: int, other_end: int) -> int:
    """Negative, zero or positive, as the range of `one` comes before that of `other`, equals it, or comes after."""
    while start < end and other_start < other_end:
        if one[start] != other[other_start]:
            return int(np.int64(one[start])) - int(np.int64(other[other_start]))
        start += 1
        other_start += 1
    return (end - start) - (other_end - other_start)


@inline
def copy_bytes(data: U8, start: int, end: int, text: U8, at: int) -> None:
    while start < end:
        store_word(text, at, np.uint64(chunk(data, start, end)))
        start += 8
        at += 8


@kernel
def gather_spans(data: U8, starts: I64, offsets: I64, text: U8) -> None:
    """Fill each `text[offsets[i]:offsets[i + 1]]` from `data[starts[i]:]`. `text` needs 8 spare bytes."""
    for i in range(len(starts)):
        prefetch(data, starts[min(i + LOOK_AHEAD, len(starts) - 1)])
        copy_bytes(data, starts[i], starts[i] + offsets[i + 1] - offsets[i], text, offsets[i])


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
        likely = slots[hashes[min(i + LOOK_AHEAD // 2, len(starts) - 1)] & mask] & LOW
        prefetch(offsets, likely)
        likely = slots[hashes[min(i + LOOK_AHEAD // 4, len(starts) - 1)] & mask] & LOW
        prefetch(text, offsets[likely])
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
                copy_bytes(data, start, end, text, offsets[word])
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


@kernel
def sort_words(text: U8, offsets: I64, items: I64, spare: I64, ties: Rows, counters: U32) -> None:
    """Leave the ids in the lower halves of `items`, in the order of their words' bytes.

    It sorts by three bytes, and then each run of ties by the next three. `items` and `spare` have an element a word,
    `ties` a row of three for every two words, and `counters` DIGIT_COUNTERS.
    """
    for word in range(len(items)):
        items[word] = word
    ties[0, 0], ties[0, 1], ties[0, 2] = 0, len(items), 0
    waiting = 1
    while waiting:
        waiting -= 1
        first, depth = np.int64(ties[waiting, 0]), np.int64(ties[waiting, 2])
        run = items[first : ties[waiting, 1]]
        for i in range(len(run)):
            prefetch(offsets, run[min(i + LOOK_AHEAD, len(run) - 1)] & LOW)
            prefetch(text, offsets[run[min(i + LOOK_AHEAD // 2, len(run) - 1)] & LOW] + depth)
            word = run[i] & LOW
            start, end = offsets[word] + depth, offsets[word + 1]
            three = chunk(text, start, end)
            # The length puts a word before one that goes on with NUL bytes.
            key = ((three & 0xFF) << 16 | three & 0xFF00 | (three >> 16) & 0xFF) << 2 | min(end - start, 3)
            run[i] = key << 32 | word
        sort_items(run, spare, counters)
        tie = 0
        for i in range(1, len(run) + 1):
            if i == len(run) or run[i] >> 32 != run[tie] >> 32:
                if i - tie > 1:
                    ties[waiting, 0], ties[waiting, 1], ties[waiting, 2] = first + tie, first + i, depth + 3
                    waiting += 1
                tie = i


@kernel
def add_counts(ids: U32, counts: I64, totals: I64) -> None:
    for i in range(len(ids)):
        totals[ids[i]] += counts[i]


@kernel
def translate(tokens: U32, ids: U32, out: U32) -> None:
    """`out[:len(tokens)] = ids[tokens]`, without NumPy's copy of the indices as 64-bit numbers."""
    for i in range(len(tokens)):
        out[i] = ids[tokens[i]]
