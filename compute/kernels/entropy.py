"""Streaming entropy, after Heafield, "Word Context Entropy" (2008): two sums a word, in constant memory."""

import math

import numpy as np

from termchurn.compute.kernels.scatter import RIGHT
from termchurn.native import F64, I64, LOW, U32, Rows, inline, kernel
from termchurn.native.machine import prefetch

NEIGHBOURS_KEPT = 20
LOOK_AHEAD = 16

# On a grid of 2^-42, small sums are exact, so words with equal counts tie in whatever order the terms come.
SMALL_TERMS = np.array([round(count * math.log2(count or 1) * 2**42) / 2**42 for count in range(1024)])


@inline
def count_log_count(count: int) -> float:
    return SMALL_TERMS[count & LOW] if count < len(SMALL_TERMS) else count * math.log2(count)


@inline
def group_by_word(rows: Rows, counts: U32, distinct: I64, items: I64) -> int:
    """A counting sort of each row's neighbour * 2^32 + third column into `items`. Return how many words there are.

    `distinct` gets word * 2^32 + the end of its items.
    """
    found = 0
    for row in range(len(rows)):
        word = rows[row, 0]
        # if counts[word] == 0: distinct.append(word)
        distinct[found & LOW] = word
        found += counts[word] == 0
        counts[word] += 1
    end = 0
    for i in range(found):
        word = distinct[i] & LOW
        counts[word], end = end, end + counts[word]
        distinct[i] = word << 32 | end
    for row in range(len(rows)):
        word = rows[row, 0]
        items[counts[word]] = np.int64(rows[row, 1]) << 32 | np.int64(rows[row, 2])
        counts[word] += 1
    for entry in distinct[:found]:
        counts[(entry >> 32) & LOW] = 0
    return found


@kernel
def merge_pairs(rows: Rows, counts: U32, scratch: I64, words: U32, neighbours: U32, left: I64, right: I64) -> int:
    """Add up (word, neighbour, count and side) rows into an element a distinct pair, with each word's together.

    Return how many there are. `counts` has an element a word, zero before and after, and `scratch` two a row.
    """
    distinct, items = scratch[: len(rows)], scratch[len(rows) :]
    pairs = i = 0
    # From here on, counts[neighbour] is 1 + its newest pair.
    for entry in distinct[: group_by_word(rows, counts, distinct, items)]:
        first_pair = pairs
        while i < entry & LOW:
            prefetch(counts, items[min(i + LOOK_AHEAD, len(rows) - 1) & LOW] >> 32)
            item = items[i & LOW]
            neighbour = (item >> 32) & LOW
            # count, side = divmod(the third column, 2)
            count, is_right = (item & LOW) >> 1, item & 1 == RIGHT
            # The next pair is made ready in any case, which costs less than a branch.
            words[pairs & LOW], neighbours[pairs & LOW] = entry >> 32, neighbour
            left[pairs & LOW] = right[pairs & LOW] = 0
            known = int(np.int64(counts[neighbour]))
            is_new = known <= first_pair
            pairs += is_new
            # pairs - 1 if is_new else known - 1
            pair = (known + (pairs - known) * is_new - 1) & LOW
            counts[neighbour] = pair + 1
            left[pair] += count * (not is_right)
            right[pair] += count * is_right
            i += 1
    for neighbour in neighbours[:pairs]:
        counts[neighbour] = 0
    return pairs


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
