"""A sieve that tells which 5-grams surely occur once: a counting Bloom filter with one hash, that counts to two.

A cell is two bits of a byte. The lower says that a 5-gram has fallen into it, and the upper that another has too.
"""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import GOLDEN, LOOK_AHEAD, stir
from termchurn.native import I64, LOW, U8, U32, kernel
from termchurn.native.machine import prefetch

SHINGLE = 5
CELLS_PER_BYTE = 4
LOWER_BITS = 0b01010101

# After `SHINGLE` such shifts, nothing of a word is left in 64 bits.
SHIFT = 13


@kernel
def find_cells(tokens: U32, ends: I64, word_hashes: U32, cell_count: int, cells: U32, edges: I64) -> None:
    """Write the cell of each 5-gram. Document d gets `cells[edges[d]:edges[d + 1]]`."""
    count = edges[0] = 0
    for document in range(len(ends)):
        recent = words = 0
        for token in tokens[ends[document - 1] if document else 0 : ends[document]]:
            is_word = token != BREAK
            recent = (recent << SHIFT) + int(np.int64(word_hashes[token])) if is_word else recent
            words += is_word
            # floor(hash / 2^32 * cell_count), for a hash of 32 bits
            cells[count & LOW] = ((stir(recent) * GOLDEN >> 32) & LOW) * cell_count >> 32
            count += is_word & (words >= SHINGLE)
        count += 0 < words < SHINGLE
        edges[document + 1] = count


@kernel
def fill_cells(cells: U32, sieve: U8) -> None:
    for i in range(len(cells)):
        prefetch(sieve, cells[min(i + LOOK_AHEAD, len(cells) - 1) & LOW] >> 2)
        byte, lower = (cells[i] >> 2) & LOW, 1 << 2 * (cells[i] & 3)
        sieve[byte] |= (sieve[byte] & lower) << 1 | lower


@kernel
def count_crowded(cells: U32, edges: I64, sieve: U8, counts: I64) -> None:
    """How many of each document's 5-grams are not alone in their cells."""
    for document in range(len(counts)):
        count = 0
        for i in range(edges[document], edges[document + 1]):
            prefetch(sieve, cells[min(i + LOOK_AHEAD, len(cells) - 1) & LOW] >> 2)
            count += sieve[(cells[i & LOW] >> 2) & LOW] >> 2 * (cells[i & LOW] & 3) + 1 & 1
        counts[document] = count


@kernel
def merge_sieves(sieve: U8, other: U8) -> None:
    for i in range(len(sieve)):
        sieve[i] |= other[i] | (sieve[i] & other[i] & LOWER_BITS) << 1
