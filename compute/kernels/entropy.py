"""Streaming entropy, after Heafield, "Word Context Entropy" (2008): two sums a word, in constant memory."""

import math

import numpy as np

from termchurn.compute.kernels.scatter import RIGHT
from termchurn.native import F64, I64, LOW, U8, U32, Rows, inline, kernel

NEIGHBOURS_KEPT = 20

# On a grid of 2^-42, small sums are exact, so words with equal counts tie in whatever order the terms come.
SMALL_TERMS = np.array([round(count * math.log2(count or 1) * 2**42) / 2**42 for count in range(1024)])


@inline
def count_log_count(count: int) -> float:
    return SMALL_TERMS[count & LOW] if count < len(SMALL_TERMS) else count * math.log2(count)


@kernel
def merge_pairs(rows: Rows, order: U32, lcp: U8, words: U32, neighbours: U32, left: I64, right: I64) -> int:
    """Add up sorted (word, neighbour, count and side) rows into one element a distinct pair. Return how many."""
    pair = -1
    on_left = on_right = 0
    for i in range(len(rows)):
        row = order[i]
        is_new = lcp[i] < 2
        # count, side = divmod(rows[row, 2], 2)
        count, is_right = int(np.int64(rows[row, 2]) >> 1), (rows[row, 2] & 1) == RIGHT
        pair += is_new
        # Without branches: `x & (is_new - 1)` is `0 if is_new else x`.
        on_left = (on_left & (int(is_new) - 1)) + count * (not is_right)
        on_right = (on_right & (int(is_new) - 1)) + count * is_right
        at = pair & LOW
        words[at], neighbours[at], left[at], right[at] = rows[row, 0], rows[row, 1], on_left, on_right
    return pair + 1


@kernel
def sum_partials(words: U32, left: I64, right: I64, distinct: U32, totals: I64, partials: F64) -> int:
    """Stream distinct pairs, with each word's together, into sums for each word, and return how many words there are.

    A word gets two `totals` (left, right) and three `partials` (left, right, pooled).
    """
    count = i = 0
    while i < len(words):
        word = words[i & LOW]
        left_total = right_total = 0
        left_partial = right_partial = partial = 0.0
        while i < len(words) and words[i & LOW] == word:
            on_left, on_right = left[i & LOW], right[i & LOW]
            left_total += on_left
            right_total += on_right
            left_partial += count_log_count(on_left)
            right_partial += count_log_count(on_right)
            partial += count_log_count(on_left + on_right)
            i += 1
        distinct[count] = word
        totals[2 * count], totals[2 * count + 1] = left_total, right_total
        partials[3 * count], partials[3 * count + 1], partials[3 * count + 2] = left_partial, right_partial, partial
        count += 1
    return count


@inline
def keep_best(neighbours: U32, left: I64, right: I64, start: int, stop: int, best: U32) -> None:
    """Fill `best` from a longer range of pairs, by insertion. `|` and `&` are `or` and `and`, without branches."""
    weakest = last_neighbour = 0
    for i in range(start, stop):
        pooled, neighbour = left[i & LOW] + right[i & LOW], int(np.int64(neighbours[i & LOW]))
        if (pooled > weakest) | ((pooled == weakest) & (neighbour < last_neighbour)):
            at = min(i - start, len(best) - 1)
            while at:
                other = best[(at - 1) & LOW]
                lead = pooled - left[other] - right[other]
                if (lead < 0) | ((lead == 0) & (neighbour > neighbours[other])):
                    break
                best[at & LOW] = other
                at -= 1
            best[at & LOW] = i
            if i - start >= len(best) - 1:
                weakest, last_neighbour = left[best[-1]] + right[best[-1]], int(np.int64(neighbours[best[-1]]))


@kernel
def pick_commonest(words: U32, neighbours: U32, left: I64, right: I64, picked: U32) -> int:
    """Write the positions of each word's NEIGHBOURS_KEPT commonest pairs, in no order, and return how many.

    Ties go to the lower id. Needs no other memory.
    """
    count = start = 0
    while start < len(words):
        stop = start + 1
        while stop < len(words) and words[stop & LOW] == words[start & LOW]:
            stop += 1
        best = picked[count : count + min(stop - start, NEIGHBOURS_KEPT)]
        if stop - start == len(best):
            for i in range(len(best)):
                best[i] = start + i
        else:
            keep_best(neighbours, left, right, start, stop, best)
        count, start = count + len(best), stop
    return count
