"""Turns word ids back into text.

A word's *cell* is 16 bytes, so one miss of the cache fetches it: the word's first 15, and a last byte that has its
length, up to `LONG`, and the bit `STOP`. Only a longer word is looked up in the dictionary.
"""

import numpy as np

from termchurn.corpus.kernels.constants import CELL_BYTES
from termchurn.native import I64, LOW, U8, U32, kernel
from termchurn.native.machine import copy_elements, load_word, prefetch, store_word

LONG = CELL_BYTES
STOP = 0x80
LOOK_AHEAD = 32


@kernel
def fill_cells(text: U8, offsets: I64, is_stop: U8, cells: U8) -> None:
    """`text` must end with a cell's worth of spare bytes."""
    for word in range(len(is_stop)):
        start, at = offsets[word], CELL_BYTES * word
        store_word(cells, at, load_word(text, start))
        store_word(cells, at + 8, load_word(text, start + 8))
        cells[at + CELL_BYTES - 1] = min(offsets[word + 1] - start, LONG) + STOP * is_stop[word]


@kernel
def write_text(
    tokens: U32, starts: I64, stops: I64, cells: U8, text: U8, offsets: I64, out: U8, ends: U32, all_stop: U8
) -> int:
    """Write each `tokens[starts[i]:stops[i]]` with spaces between words, and whether all its words are stop words.

    As in an Arrow string array, text i lies in `out` from `ends[i]` to `ends[i + 1]`. Return how many fitted.
    """
    at, last = int(np.int64(ends[0])), len(tokens) - 1
    for i in range(len(starts)):
        stop = STOP
        for token in range(starts[i], stops[i]):
            prefetch(cells, CELL_BYTES * np.int64(tokens[min(token + LOOK_AHEAD, last) & LOW]))
            word = np.int64(tokens[token & LOW])
            marks = int(np.int64(cells[np.uint64(CELL_BYTES * word + CELL_BYTES - 1)]))
            length = marks & ~STOP
            if at + CELL_BYTES > len(out):
                return i
            copy_elements(cells, CELL_BYTES * word, out, at, CELL_BYTES)
            if length == LONG:
                length = offsets[word + 1] - offsets[word]
                if at + length >= len(out):
                    return i
                copy_elements(text, offsets[word], out, at, length)
            out[(at + length) & LOW] = 32
            at += length + 1
            stop &= marks
        at -= 1
        ends[i + 1], all_stop[i] = at, stop > 0
    return len(starts)
