"""Cuts a shard's tokens into suffixes, as the rows that `Layout` describes."""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import I64, LOW, U8, U32, Rows, inline, kernel

# What `cut_suffixes` keeps between calls.
POSITION, DOCUMENT, ROWS = range(3)


@inline
def find_wanted(tokens: U32, start: int, stop: int, is_wanted: U8, positions: U32) -> int:
    found = 0
    for position in range(np.uint64(start), np.uint64(stop)):
        # if is_wanted[token]: positions.append(position)
        positions[found & LOW] = position
        found += is_wanted[tokens[position]]
    return found


@kernel
def cut_suffixes(
    tokens: U32,
    ends: I64,
    ids: U32,
    is_wanted: U8,
    first_document: int,
    groups: U32,
    shortest: int,
    length: int,
    with_context: int,
    state: I64,
    positions: U32,
    rows: Rows,
) -> None:
    """Add a row for each suffix that starts with a wanted word, and has `shortest` words before any break.

    It stops at the shard's end, or when `rows` has no room for as many more as the scratch `positions` holds.
    `ids` and `is_wanted` go by the shard's own ids. A payload is the document's element of `groups`, or, if that is
    empty, the position.
    """
    start, document, count = state[POSITION], state[DOCUMENT], state[ROWS]
    last, payload = len(tokens) - 1, length + 1 + with_context
    while start <= last and count + len(positions) <= len(rows):
        stop = min(start + len(positions), len(tokens))
        for position in positions[: find_wanted(tokens, start, stop, is_wanted, positions)]:
            while ends[document & LOW] <= position:
                document += 1
            row, is_whole, column = count & LOW, True, 0
            while column < length:
                # The last token is a break, and so may stand for all beyond it.
                word = rows[row, column & LOW] = ids[tokens[min(position + column, last) & LOW]]
                is_whole &= (word != BREAK) | (column >= shortest)
                column += 1
            rows[row, length & LOW] = first_document + document
            if with_context:
                # The first position looks back at the last.
                rows[row, (length + 1) & LOW] = ids[tokens[position - 1]]
            if payload < rows.shape[1]:
                rows[row, payload & LOW] = groups[document & LOW] if len(groups) else position
            count += is_whole
        start = stop
    state[POSITION], state[DOCUMENT], state[ROWS] = start, document, count
