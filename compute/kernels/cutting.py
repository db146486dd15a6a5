"""Cuts a block of tokens into suffixes, as the rows that `Layout` describes, and writes each straight to its bin."""

import numpy as np

from termchurn.compute.kernels.scatter import part_of
from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import I64, LOW, U32, Rows, kernel
from termchurn.native.machine import load_word, prefetch, store_word

# With many rounds, the positions of one lie far apart.
LOOK_AHEAD = 24


@kernel
def find_wanted(tokens: U32, ids: U32, first_word: int, stop_word: int, start: int, words: U32, positions: U32) -> int:
    """Write the tokens' `ids` to `words` from `start` on. List the places of those in a range, and return how many."""
    found, span = 0, np.uint32(stop_word - first_word)
    for i in range(len(tokens)):
        word = words[(start + i) & LOW] = ids[tokens[i]]
        # if first_word <= word < stop_word: positions.append(start + i)
        positions[found & LOW] = start + i
        found += int(np.uint32(word - first_word) < span)
    return found


@kernel
def bin_suffixes(words: U32, positions: U32, shortest: int, sub: int, bin_of_part: U32, bins: U32, sizes: I64) -> int:
    """Keep the `positions` that have `shortest` words before any break, and name their bins. Return how many."""
    count = 0
    for i in range(len(positions)):
        prefetch(words, positions[min(i + LOOK_AHEAD, len(positions) - 1) & LOW])
        position = np.int64(positions[i])
        following = words[(position + 1) & LOW]
        is_whole, column = (following != BREAK) | (shortest == 1), 2
        while column < shortest:
            is_whole &= words[(position + column) & LOW] != BREAK
            column += 1
        found = bin_of_part[part_of(words[position & LOW], following, sub, len(bin_of_part))]
        positions[count & LOW], bins[count & LOW] = position, found
        sizes[found] += is_whole
        count += is_whole
    return count


@kernel
def write_suffixes(
    words: U32,
    positions: U32,
    bins: U32,
    ends: I64,
    documents: I64,
    groups: U32,
    length: int,
    with_context: int,
    cursors: I64,
    rows: Rows,
) -> None:
    """Write the suffix at each position to its bin's cursor. `words` must go on for `length` past the last.

    The places below `ends[d]` that no earlier end covers are of `documents[d]`, whose group is `groups[d]`.
    """
    width, document = rows.shape[1], 0
    for i in range(len(positions)):
        prefetch(words, np.int64(positions[min(i + LOOK_AHEAD, len(positions) - 1) & LOW]) + 2)
        position = np.int64(positions[i])
        while ends[document & LOW] <= position:
            document += 1
        row = cursors[bins[i]]
        cursors[bins[i]] = row + 1
        prefetch(rows, row * width + 32)
        column = 0
        # Two words at a time. The document overwrites a word too many.
        while column < length:
            store_word(rows, row * width + column, load_word(words, position + column))
            column += 2
        rows[row & LOW, length & LOW] = documents[document & LOW]
        if with_context:
            rows[row & LOW, (length + 1) & LOW] = words[(position - 1) & LOW]
        if len(groups):
            rows[row & LOW, (width - 1) & LOW] = groups[document & LOW]
