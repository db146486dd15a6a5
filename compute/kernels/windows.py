"""Sends each window of words to a part, and counts the documents that hold it."""

import numpy as np

from termchurn.compute.kernels.scatter import NOWHERE, hash_below
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.overlaps import oldest_weight, rolled
from termchurn.corpus.kernels.words import GOLDEN, LOOK_AHEAD, stir
from termchurn.native import I64, LOW, U8, U32, Rows, inline, kernel
from termchurn.native.machine import load_word, prefetch, store_word

# What a row has after the words of its window. The last three are its context, which not every pass wants.
DOCUMENT, POSITION, BEFORE, AFTER = range(WITH_CONTEXT := 4)
# What a table of windows has in each row, before the words. A neighbour is `BREAK` unless it is always the same word.
DF, FIRST_DOCUMENT, LAST_DOCUMENT, ALWAYS_BEFORE, ALWAYS_AFTER = range(FIGURES := 5)
FULL = -1


@kernel
def bin_windows(
    words: U32,
    edges: I64,
    start: int,
    document: int,
    first_document: int,
    length: int,
    bin_of_part: U32,
    bins: U32,
    sizes: I64,
    extras: Rows,
) -> None:
    """Name the bin of `len(bins)` windows from `start` on, or NOWHERE for one that leaves its document.

    Document d is `words[edges[d]:edges[d + 1]]`, and `start` is in `document`. A part of another round has the bin
    NOWHERE too. `extras` has a row for `DOCUMENT`, and may have those of the context.
    """
    hashed, weight, own = 0, oldest_weight(length), words[start:]
    for i in range(length - 1):
        hashed = rolled(hashed, own, i, length, weight)
    for i in range(len(bins)):
        at, hashed = start + i, rolled(hashed, own, i + length - 1, length, weight)
        while edges[document + 1] <= at:
            document += 1
        bins[i] = NOWHERE
        if at + length <= edges[document + 1]:
            bins[i] = bin_of_part[hash_below(hashed, len(bin_of_part))]
        if bins[i] == NOWHERE:
            continue
        sizes[bins[i]] += 1
        extras[DOCUMENT, i] = first_document + document
        if len(extras) == WITH_CONTEXT:
            extras[POSITION, i] = at - edges[document]
            extras[BEFORE, i] = words[at - 1] if at > edges[document] else BREAK
            extras[AFTER, i] = words[at + length] if at + length < edges[document + 1] else BREAK


@kernel
def scatter_windows(words: U32, extras: Rows, bins: U32, cursors: I64, out: Rows) -> None:
    """Write a row for each window that has a bin: its words, then its column of `extras`.

    Words are copied two at a time, so `words` must go on for a row's width after the last window.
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
                store_word(out, at + column, load_word(words, i + column))
                column += 2
            for extra in range(len(extras)):
                out[row, np.uint64(length + extra)] = extras[extra, i]


@inline
def is_same_window(table: Rows, entry: int, rows: Rows, row: int, length: int) -> bool:
    differing = 0
    for column in range(np.uint64(length)):
        differing |= table[entry, FIGURES + np.int64(column)] ^ rows[row, column]
    return differing == 0


@kernel
def hash_windows(rows: Rows, length: int, hashes: U32) -> None:
    for row in range(len(rows)):
        hashed = 0
        for column in range(np.uint64(length)):
            hashed = stir(hashed ^ int(np.int64(rows[row, column])))
        hashes[row] = (hashed * GOLDEN) >> 32


@kernel
def tally_windows(
    rows: Rows, hashes: U32, slots: I64, table: Rows, tf: I64, size: int, entries: U32, is_first: U8
) -> int:
    """Add rows to a table of `size` windows, and return its new size, or `FULL`. A document's rows come together.

    Write each row's entry, and whether its document has the window for the first time. A slot holds a hash above an
    entry + 1, or 0. The hash only narrows the search: the words decide.
    """
    length, mask = table.shape[1] - FIGURES, len(slots) - 1
    has_context = rows.shape[1] == length + WITH_CONTEXT
    for row in range(len(rows)):
        before = rows[row, length + BEFORE] if has_context else BREAK
        after = rows[row, length + AFTER] if has_context else BREAK
        prefetch(slots, hashes[min(row + LOOK_AHEAD, len(rows) - 1) & LOW] & mask)
        hashed, document = int(np.int64(hashes[row])), rows[row, length]
        slot = hashed & mask & LOW
        while slots[slot] and not (
            (slots[slot] >> 32) & LOW == hashed and is_same_window(table, (slots[slot] - 1) & LOW, rows, row, length)
        ):
            slot = (slot + 1) & mask & LOW
        if slots[slot]:
            entry = (slots[slot] - 1) & LOW
            is_first[row] = table[entry, LAST_DOCUMENT] != document
            table[entry, DF] += is_first[row]
            tf[entry] += 1
            table[entry, ALWAYS_BEFORE] *= table[entry, ALWAYS_BEFORE] == before
            table[entry, ALWAYS_AFTER] *= table[entry, ALWAYS_AFTER] == after
            table[entry, FIRST_DOCUMENT] = min(table[entry, FIRST_DOCUMENT], document)
        elif size == len(table):
            return FULL
        else:
            entry, size = size & LOW, size + 1
            slots[slot], is_first[row] = hashed << 32 | size, 1
            tf[entry], table[entry, DF], table[entry, FIRST_DOCUMENT] = 1, 1, document
            table[entry, ALWAYS_BEFORE], table[entry, ALWAYS_AFTER] = before, after
            for column in range(np.uint64(length)):
                table[entry, (FIGURES + np.int64(column)) & LOW] = rows[row, column]
        table[entry, LAST_DOCUMENT], entries[row] = document, entry
    return size
