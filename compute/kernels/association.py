"""How strongly each word is tied to the words around it: shifted positive PMI (Levy, Goldberg and Dagan, 2015).

A window is a row of word numbers with the word itself in the middle, and 0 where its document has ended.
A context is `KINDS * word + kind`. A word's vector has two halves of equal length: the words right beside it, which
tell its grammar, and those anywhere in its windows, which tell its topic.
"""

import math

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import F64, I64, U32, Rows, inline, kernel

REACH = 4
WIDTH = 2 * REACH + 1
BEFORE, AFTER, NEAR = range(KINDS := 3)
# A context counts only by what it has over this many times chance.
LEAST_LIFT_BESIDE, LEAST_LIFT_NEAR = 2.0, 5.0
# The length of each half. Sums of whole numbers are the same in any order.
UNIT = 1 << 20
_NO_ROW = -1


@kernel
def pad_documents(tokens: U32, ends: I64, numbers: U32, words: U32) -> int:
    """Write the words' numbers without the breaks, with `REACH` zeros around each document. Return how many in all."""
    words[:REACH] = 0
    size, start = REACH, 0
    for end in ends:
        for token in tokens[start:end]:
            words[size] = numbers[token]
            size += token != BREAK
        words[size : size + REACH] = 0
        size, start = size + REACH, end
    return size


@inline
def add_window(window: U32, context_words: int, counts: I64, seen: U32, distinct: int) -> int:
    """As a near word, a neighbour counts `REACH` times and the farthest once. Return how many words have been seen."""
    for place in range(WIDTH):
        word, distance = np.int64(window[place]), abs(place - REACH)
        if distance and 0 < word < context_words:
            seen[distinct] = word
            distinct += counts[KINDS * word + NEAR] == 0
            counts[KINDS * word + NEAR] += REACH + 1 - distance
            counts[KINDS * word + (AFTER if place > REACH else BEFORE)] += distance == 1
    return distinct


@inline
def write_half(
    seen: U32, first_kind: int, kinds: int, lift: float, chances: F64, counts: I64, contexts: U32, weights: F64
) -> int:
    """Write the half of a vector that has these kinds of context, clear their counts, and return its size."""
    total, most = 0, 0.0
    for word in seen:
        for context in range(KINDS * word + first_kind, KINDS * word + first_kind + kinds):
            total, most = total + counts[context], max(most, counts[context] / chances[word])
    # In a very small corpus, nothing may reach the lift. So at most half of the greatest PMI is taken off.
    least = total / kinds * max(1.0, min(lift, math.sqrt(most * kinds / max(total, 1))))
    size, squares = 0, 0.0
    for word in seen:
        for context in range(KINDS * word + first_kind, KINDS * word + first_kind + kinds):
            if counts[context] > least * chances[word]:
                contexts[size], weights[size] = context, math.log(counts[context] / (least * chances[word]))
                size, squares = size + 1, squares + weights[size] ** 2
            counts[context] = 0
    for at in range(size):
        weights[at] = round(UNIT * weights[at] / math.sqrt(squares))
    return size


@kernel
def vectors_of_words(
    windows: Rows,
    first_word: int,
    left: I64,
    chances: F64,
    last_rows: I64,
    earlier_rows: I64,
    counts: I64,
    seen: U32,
    distinct: I64,
    words: U32,
    contexts: U32,
    weights: F64,
) -> int:
    """Write the vector of each word whose last window has come, to the last three arrays. Return how many entries.

    `left` has how many windows each word from `first_word` on has yet to get. A lone word's may come over several
    calls, between which `counts`, `seen` and `distinct` keep its contexts. The other arrays are scratch.
    """
    last_rows[: len(left)] = _NO_ROW
    for row in range(len(windows)):
        own = windows[row, REACH] - first_word
        earlier_rows[row], last_rows[own] = last_rows[own], row
    size = 0
    for own in range(len(left)):
        row, found = last_rows[own], distinct[0]
        while row != _NO_ROW:
            found = add_window(windows[row], len(chances), counts, seen, found)
            row = earlier_rows[row]
            left[own] -= 1
        distinct[0] = found if left[own] else 0
        if left[own] == 0:
            start, own_seen = size, seen[:found]
            size += write_half(own_seen, BEFORE, 2, LEAST_LIFT_BESIDE, chances, counts, contexts[size:], weights[size:])
            size += write_half(own_seen, NEAR, 1, LEAST_LIFT_NEAR, chances, counts, contexts[size:], weights[size:])
            words[start:size] = first_word + own
    return size
