"""What surrounds the occurrences of an n-gram, and where they are.

A class is `order[starts[i]:starts[i] + tf[i]]`, as `suffixes` leaves it. One too large for memory goes through
`tally_heavy_hitter` block by block instead.
"""

import numpy as np

from termchurn.compute.kernels.entropy import count_log_count
from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import F64, I64, LOW, U8, U32, Rows, inline, kernel
from termchurn.native.machine import prefetch
from termchurn.tokens.kernels.characters import DIGIT, LETTER, character_at

# The figures that `tally_heavy_hitter` keeps between calls.
TF, DF, LAST_DOCUMENT = range(3)

LOOK_AHEAD = 24

# A word's kind is a sum of these.
STOP_WORD, NUMBER = 1, 2


@kernel
def mark_numbers(text: U8, offsets: I64, facts: I64, kinds: U8) -> None:
    """Add NUMBER to the kind of each word that has a digit before any letter, such as 12, $5 and 4th."""
    for word in range(len(kinds)):
        character, at = 0, offsets[word]
        while at < offsets[word + 1] and not character & (LETTER | DIGIT):
            character, at = character_at(text, facts, at)
        kinds[word] += NUMBER * (character & DIGIT != 0)


@kernel
def describe_neighbours(
    rows: Rows,
    order: U32,
    starts: U32,
    tf: I64,
    column: int,
    kinds: U8,
    counts: U32,
    words: U32,
    partial: F64,
    strongest: I64,
    numbers: I64,
) -> None:
    """For the words in `column` of each class: their partial sum, the count of the commonest that is no stop word,
    and how many are numbers.

    Each break is a neighbour of its own, and so adds to none. `counts` has an element a word, zero before and after.
    `words` is scratch, with an element a row.
    """
    # Apart from the counting, these misses of the cache can overlap.
    size = 0
    for i in range(len(starts)):
        for row in order[starts[i] : starts[i] + tf[i]]:
            words[size & LOW] = rows[row, column & LOW]
            size += 1
    stop = 0
    for i in range(len(starts)):
        start, stop = stop, stop + tf[i]
        found = 0
        for place in range(start, stop):
            coming, word = words[min(place + LOOK_AHEAD, size - 1) & LOW], words[place & LOW]
            prefetch(counts, coming)
            prefetch(kinds, coming)
            # The class's distinct words move to its front.
            words[(start + found) & LOW] = word
            found += counts[word] == 0
            counts[word] += 1
        counts[BREAK] = 0
        total, most, numeric = 0.0, 0, 0
        for word in words[start : start + found]:
            count = int(np.int64(counts[word]))
            counts[word] = 0
            total += count_log_count(count)
            most = max(most, count * (kinds[word] & STOP_WORD == 0))
            numeric += count * (kinds[word] & NUMBER != 0)
        partial[i], strongest[i], numbers[i] = total, most, numeric


@kernel
def describe_histogram(counts: I64, kinds: U8, partial: F64, strongest: I64, numbers: I64) -> None:
    """The same for one class, from a count for each word."""
    partial[0], strongest[0], numbers[0] = 0.0, 0, 0
    for word in range(1, len(counts)):
        partial[0] += count_log_count(counts[word])
        strongest[0] = max(strongest[0], counts[word] * (kinds[word] & STOP_WORD == 0))
        numbers[0] += counts[word] * (kinds[word] & NUMBER != 0)


@kernel
def count_groups(rows: Rows, order: U32, repeated: U8, starts: U32, tf: I64, n: int, counts: Rows, out: Rows) -> int:
    """Write (class, group, tf, df) for each group that a class occurs in. A row's group is its last column.

    `counts` has a row of two for each group, zero before and after. `out` needs a row for each occurrence at most.
    """
    column = rows.shape[1] - 1
    written = 0
    for i in range(len(starts)):
        first = written
        for place in range(np.int64(starts[i]), starts[i] + tf[i]):
            group = rows[order[place], column]
            if counts[group, 0] == 0:
                out[written, 0], out[written, 1] = i, group
                written += 1
            counts[group, 0] += 1
            counts[group, 1] += repeated[place] < n
        for found in range(first, written):
            group = out[found, 1]
            out[found, 2], out[found, 3] = counts[group, 0], counts[group, 1]
            counts[group, 0] = counts[group, 1] = 0
    return written


@inline
def is_unbroken(rows: Rows, row: int, n: int) -> bool:
    column = 0
    while column < n and rows[row, column] != BREAK:
        column += 1
    return column == n


@kernel
def tally_heavy_hitter(rows: Rows, length: int, n: int, figures: I64, after: I64, before: I64, groups: I64) -> None:
    """Add a block of rows, in arrival order, to the figures of their n-gram. Rows shorter than n are passed over.

    `after` and `before` count neighbours by word, and `groups` tf and df by group; an empty one is left out.
    """
    tf, df = figures[TF], figures[DF]
    last_document = figures[LAST_DOCUMENT]
    for row in range(len(rows)):
        if is_unbroken(rows, row, n):
            is_new = rows[row, length] != last_document
            last_document = np.int64(rows[row, length])
            tf += 1
            df += is_new
            if len(after):
                after[rows[row, n]] += 1
            if len(before):
                before[rows[row, length + 1]] += 1
            if len(groups):
                group = np.int64(rows[row, rows.shape[1] - 1])
                groups[2 * group] += 1
                groups[2 * group + 1] += is_new
    figures[TF], figures[DF] = tf, df
    figures[LAST_DOCUMENT] = last_document


@kernel
def bin_by_word(rows: Rows, n: int, bin_of_word: U32, bins: U32, sizes: I64) -> None:
    """Name each row's bin by its word after the first n. A row that ends sooner gets the bin of the break."""
    for row in range(len(rows)):
        bins[row] = bin_of_word[rows[row, n] if is_unbroken(rows, row, n) else BREAK]
        if bins[row] < len(sizes):
            sizes[bins[row]] += 1
