"""A shard's index: a suffix array that is cut at depth 2, so that no text can make it slow to build.

The tokens are indexed in sections of equal size. A section's positions, counted from its start, are in order of their
word, then of the next word that is no break, and then of position. Each takes three bytes, lowest first.
The highest of its 24 bits says that a break follows the word.

Every `FENCE_STRIDE`th place has a fence: its word above its next word, in one number. A search narrows its range by
the fences, which lie close together, before it looks at any token.
"""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import LOW, U8, U32, U64, inline, kernel
from termchurn.native.machine import prefetch

POSITION_BYTES = 3
BEFORE_BREAK = 1 << 23
FENCE_STRIDE = 32


@inline
def next_word(tokens: U32, position: int) -> int:
    """The first word after a position, past any breaks and the ends of documents. The last word has a break."""
    position += 1
    while position < len(tokens) - 1 and tokens[position] == BREAK:
        position += 1
    return int(np.int64(tokens[min(position, len(tokens) - 1)]))


@inline
def position_at(positions: U8, place: int) -> int:
    at = POSITION_BYTES * place
    entry = int(np.int64(positions[at]) | np.int64(positions[at + 1]) << 8 | np.int64(positions[at + 2]) << 16)
    return entry & (BEFORE_BREAK - 1)


@kernel
def sort_section(
    tokens: U32, start: int, by_next: U32, next_ends: U32, word_starts: U32, positions: U8, fences: U64
) -> None:
    """Index `len(by_next)` tokens from `start` on, with two stable counting sorts: by the next word, then by the word.

    `by_next` is scratch, and so are `next_ends` and `word_starts`, which come with a zero for each word.
    """
    section = tokens[start : start + len(by_next)]
    last_next = next_word(tokens, start + len(section) - 1)
    following = last_next
    for back in range(len(section)):
        word = int(np.int64(section[np.uint64(len(section) - 1 - back)]))
        word_starts[np.uint64(word)] += 1
        next_ends[np.uint64(following)] += 1
        following = following if word == BREAK else word

    nexts = words = 0
    for word in range(len(word_starts)):
        nexts += next_ends[word]
        next_ends[word] = nexts
        words, word_starts[word] = words + word_starts[word], words

    following = last_next
    for back in range(len(section)):
        position = np.uint64(len(section) - 1 - back)
        next_ends[np.uint64(following)] -= 1
        by_next[next_ends[np.uint64(following)]] = position
        following = following if section[position] == BREAK else int(np.int64(section[position]))

    last = len(by_next) - 1
    for place in range(len(by_next)):
        prefetch(section, by_next[min(place + 32, last) & LOW])
        prefetch(positions, POSITION_BYTES * np.int64(word_starts[section[by_next[min(place + 12, last) & LOW]]]))
        position = by_next[place]
        at = POSITION_BYTES * np.int64(word_starts[section[position]])
        word_starts[section[position]] += 1
        is_before_break = tokens[min(start + position + 1, len(tokens) - 1) & LOW] == BREAK
        entry = np.int64(position) | BEFORE_BREAK * is_before_break
        for byte in range(POSITION_BYTES):
            positions[np.uint64(at + byte)] = entry >> 8 * byte

    for fence in range(len(fences)):
        fenced = start + position_at(positions, fence * FENCE_STRIDE)
        fences[fence] = np.int64(tokens[fenced]) << 32 | next_word(tokens, fenced)


@inline
def first_from(tokens: U32, positions: U8, start: int, low: int, high: int, word: int, following: int) -> int:
    """The first place from `low` to `high`, in the section at `start`, whose two words are not below these."""
    while low < high:
        middle = (low + high) // 2
        position = start + position_at(positions, middle)
        found = tokens[position]
        if found < word or (found == word and next_word(tokens, position) < following):
            low = middle + 1
        else:
            high = middle
    return low
