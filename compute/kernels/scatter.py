"""Sends records to bins: the two-level partitioner of Heafield's "Word Context Entropy" (2008), and counting sorts.

Each takes two passes. The first names a bin for every record and counts the bins; the second, given where each bin
starts, writes the records, which keep their order within a bin.
"""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import GOLDEN, stir
from termchurn.native import I64, LOW, U32, Rows, inline, kernel
from termchurn.native.machine import copy_elements, load_word, prefetch, store_word

NOWHERE = 0xFFFFFFFF
# Words that occur less often spread evenly over the parts.
RARE_TF = 256

# A pair's third column is its count, times two, plus the side that the neighbour is on.
LEFT, RIGHT = 0, 1


@inline
def hash_below(value: int, bound: int) -> int:
    """As good as hash(value) % bound, without a division: floor(hash / 2^32 * bound), for a hash of 32 bits."""
    return ((((stir(value) * GOLDEN) >> 32) & LOW) * bound >> 32) & LOW


@inline
def part_of(word: int, neighbour: int, sub: int, parts: int) -> int:
    """hash(word, hash(neighbour) % sub) % parts. The share is below 2^16, so it fits beside the word."""
    share = hash_below(int(np.int64(neighbour)), sub) if sub > 1 else 0
    return hash_below(int(np.int64(word)) << 16 | share, parts)


@kernel
def weigh_parts(tf: I64, first_word: int, sub: int, loads: I64) -> None:
    """Add to `loads` about how many suffixes each part will get, given the tf of each word from `first_word` on."""
    rare = 0
    for i in range(len(tf)):
        if tf[i] < RARE_TF:
            rare += tf[i]
        else:
            shares = min(sub, tf[i])
            for share in range(shares):
                loads[hash_below((first_word + i) << 16 | share, len(loads))] += tf[i] // shares
    for part in range(len(loads)):
        loads[part] += rare // len(loads)


@kernel
def pair_up(rows: Rows, distance: int, pairs: Rows) -> int:
    """Write (word, word `distance` later, 1) for each suffix that has no break so soon, and return how many."""
    count = 0
    for i in range(len(rows)):
        pairs[count, 0], pairs[count, 1], pairs[count, 2] = rows[i, 0], rows[i, distance], 1
        column = 1
        while column <= distance and rows[i, column] != BREAK:
            column += 1
        count += column > distance
    return count


@kernel
def bin_pairs(pairs: Rows, sub: int, bin_of_part: U32, bins: U32, sizes: I64) -> None:
    """Name two bins for each (first, second, count): one for each of its words."""
    for i in range(len(pairs)):
        for side in range(2):
            found = bin_of_part[part_of(pairs[i, 1 - side], pairs[i, side], sub, len(bin_of_part))]
            bins[2 * i + side] = found
            sizes[found] += 1


@kernel
def scatter_pairs(pairs: Rows, bins: U32, cursors: I64, out: Rows) -> None:
    """Write (word, neighbour, count and side) twice for each pair, as each of its words sees it."""
    for i in range(len(pairs)):
        for side in range(2):
            row = np.uint64(cursors[bins[2 * i + side]])
            cursors[bins[2 * i + side]] += 1
            prefetch(out, 3 * np.int64(row) + 32)
            out[row, 0], out[row, 1], out[row, 2] = pairs[i, 1 - side], pairs[i, side], 2 * pairs[i, 2] + side


@kernel
def scatter_rows(rows: Rows, bins: U32, cursors: I64, out: Rows) -> None:
    """Copy each row that has a bin, two columns at a time."""
    width = rows.shape[1]
    for i in range(len(rows)):
        if bins[i] != NOWHERE:
            row = cursors[bins[i]]
            cursors[bins[i]] += 1
            prefetch(out, row * width + 32)
            column = 0
            while column + 1 < width:
                store_word(out, row * width + column, load_word(rows, i * width + column))
                column += 2
            if column < width:
                out[row & LOW, column & LOW] = rows[i, column & LOW]


@kernel
def join_ranges(rows: Rows, starts: I64, stops: I64, out: Rows) -> None:
    """Copy each `rows[starts[i]:stops[i]]` to `out`, end to end."""
    width, at = rows.shape[1], 0
    for i in range(len(starts)):
        size = (stops[i] - starts[i]) * width
        copy_elements(rows, starts[i] * width, out, at, size)
        at += size
