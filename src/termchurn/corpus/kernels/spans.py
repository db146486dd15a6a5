"""Finds the tokens of tokenised text, and counts them once they are ids."""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import LOW
from termchurn.native import I64, U8, U32, Rows, inline, kernel
from termchurn.native.machine import bytes_between, trailing_zeros
from termchurn.tokens.kernels.constants import BREAK_BYTE, LONGEST_TOKEN_BYTES

SPACE, WORD, MARK = 0, 1, 2
KINDS = np.full(256, WORD, np.uint8)
KINDS[list(b" \t\n\r\v\f")] = SPACE
KINDS[BREAK_BYTE] = MARK

# What `find_spans` keeps between calls.
AT, DOCUMENT, SPANS, OVERSIZED = range(4)

# The columns of `count_tokens`' counts.
TF, DF, LAST_DOCUMENT = range(3)


@inline
def classify(data: U8, at: int, stop: int) -> tuple[int, int]:
    """Masks of the word bytes and of the break bytes, among up to 64 before `stop`."""
    if at + 64 <= len(data):
        within = -1 if stop - at >= 64 else (1 << stop - at) - 1
        marks = bytes_between(data, at, BREAK_BYTE, BREAK_BYTE)
        spaces = bytes_between(data, at, 9, 13) | bytes_between(data, at, 32, 32)
        return ~(spaces | marks) & within, marks & within
    words = marks = 0
    for i in range(stop - at):
        words |= int(KINDS[data[at + i]] == WORD) << i
        marks |= int(KINDS[data[at + i]] == MARK) << i
    return words, marks


@inline
def write_places(mask: int, first: int, places: I64, count: int) -> int:
    while mask:
        places[count & LOW] = first + trailing_zeros(np.uint64(mask))
        mask &= mask - 1
        count += 1
    return count


@kernel
def find_spans(data: U8, offsets: I64, state: I64, starts: I64, ends: I64, document_ends: I64) -> int:
    """Write the next tokens' byte ranges, in order, and return how many: at most `len(starts)`, which is 3 or more.

    A break, an oversized token and each document's end are empty ranges. `document_ends` gets the number of ranges
    up to each document's end, over all calls. Needs no other memory.
    """
    at, document = state[AT], state[DOCUMENT]
    count = 0
    room = len(starts) - 2
    while document < len(offsets) - 1 and room > 0:
        end = offsets[document + 1]
        stop = min(end, at + room)
        room -= stop - at + 1
        while at < stop < end and KINDS[data[stop - 1]] == WORD and KINDS[data[stop]] == WORD:
            stop += 1

        # Bit i of a mask is about byte `block + i`.
        opened = closed = count
        words = marks = 0
        for block in range(at, stop, 64):
            after_word, after_mark = (words >> 63) & 1, (marks >> 63) & 1
            words, marks = classify(data, block, stop)
            opening = words & ~(words << 1 | after_word) | marks & ~(marks << 1 | after_mark)
            closing = ~words & (words << 1 | after_word) | ~marks & (marks << 1 | after_mark)
            opened = write_places(opening, block, starts, opened)
            closed = write_places(closing, block, ends, closed)
        ends[closed] = stop

        for span in range(np.uint64(count), np.uint64(opened)):
            is_word = data[starts[span]] != BREAK_BYTE
            if ends[span] - starts[span] > LONGEST_TOKEN_BYTES and is_word:
                state[OVERSIZED] += 1
                is_word = False
            ends[span] = starts[span] + (ends[span] - starts[span]) * is_word
        count = opened
        at = stop
        if stop == end:
            starts[count] = ends[count] = 0
            count += 1
            document_ends[document] = state[SPANS] + count
            document += 1
    state[AT], state[DOCUMENT] = at, document
    state[SPANS] += count
    return count


@kernel
def count_tokens(tokens: U32, document_ends: I64, counts: Rows, lengths: I64) -> None:
    """Add each word's tf and df to its zeroed row of `counts`, and write each document's number of tokens."""
    start = 0
    for document in range(len(document_ends)):
        breaks_before = counts[BREAK, TF]
        for word in tokens[start : document_ends[document]]:
            counts[word, TF] += 1
            counts[word, DF] += counts[word, LAST_DOCUMENT] != document + 1
            counts[word, LAST_DOCUMENT] = document + 1
        lengths[document] = document_ends[document] - start - np.int64(counts[BREAK, TF] - breaks_before)
        start = document_ends[document]
