"""Sends records to bins: the two-level partitioner of Heafield's "Word Context Entropy" (2008), and counting sorts.

Each takes two passes. The first names a bin for every record and counts the bins; the second, given where each bin
starts, writes the records, which keep their order within a bin.
"""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import GOLDEN, stir
from termchurn.native import I64, LOW, U32, Rows, inline, kernel
from termchurn.native.machine import load_word, prefetch, store_word

NOWHERE = 0xFFFFFFFF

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
def weigh_parts(tf: I64, sub: int, loads: I64) -> None:
    """Add to `loads` about how many suffixes each part will get, given each word's tf."""
    for word in range(1, len(tf)):
        shares = min(sub, tf[word])
        for share in range(shares):
            loads[hash_below(word << 16 | share, len(loads))] += tf[word] // shares


@kernel
def bin_suffixes(tokens: U32, shortest: int, sub: int, bin_of_part: U32, bins: U32, sizes: I64) -> None:
    """Name the bin of each of the first `len(bins)` suffixes, or NOWHERE if a break comes within `shortest` tokens."""
    # Tokens since the last break: `0 if it is a break else clear + 1`.
    clear = 0
    for i in range(shortest - 1):
        clear = (clear + 1) * (tokens[i] != BREAK)
    for i in range(len(bins)):
        clear = (clear + 1) * (tokens[i + shortest - 1] != BREAK)
        found = bin_of_part[part_of(tokens[i], tokens[i + 1], sub, len(bin_of_part))]
        sizes[found] += clear >= shortest
        # NOWHERE if clear < shortest else found
        bins[i] = found | NOWHERE * (clear < shortest)


@kernel
def scatter_suffixes(tokens: U32, extras: Rows, bins: U32, cursors: I64, out: Rows) -> None:
    """Write a row for each suffix that has a bin: its first tokens, then its column of `extras` (one row or more).

    Tokens are copied two at a time, and past breaks, so `tokens` must go on for a row's width after the last suffix.
    """
    width = out.shape[1]
    length = width - len(extras)
    for i in range(len(bins)):
        if bins[i] != NOWHERE:
            row = np.uint64(cursors[bins[i]])
            cursors[bins[i]] += 1
            at = np.int64(row) * width
            prefetch(out, at + 32)
            column = 0
            while column < length:
                store_word(out, at + column, load_word(tokens, i + column))
                column += 2
            for extra in range(len(extras)):
                out[row, np.uint64(length + extra)] = extras[extra, i]


@kernel
def pair_up(tokens: U32, positions: int, distance: int, pairs: Rows) -> int:
    """Write (word, word `distance` later, 1) for each of the first `positions` tokens, unless a break is between."""
    count = clear = 0
    for i in range(positions + distance):
        clear = (clear + 1) * (tokens[i] != BREAK)
        if clear > distance:
            pairs[count, 0], pairs[count, 1], pairs[count, 2] = tokens[i - distance], tokens[i], 1
            count += 1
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
            out[row, 0], out[row, 1], out[row, 2] = pairs[i, 1 - side], pairs[i, side], 2 * pairs[i, 2] + side


@kernel
def scatter_rows(rows: Rows, bins: U32, cursors: I64, out: Rows) -> None:
    """Copy each row that has a bin."""
    for i in range(len(rows)):
        if bins[i] != NOWHERE:
            row = cursors[bins[i]]
            cursors[bins[i]] += 1
            for column in range(rows.shape[1]):
                out[row, column] = rows[i, column]
