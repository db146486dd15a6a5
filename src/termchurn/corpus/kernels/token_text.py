"""Turns word ids back into text."""

from termchurn.corpus.kernels.words import LOW
from termchurn.native import I64, U8, U32, kernel
from termchurn.native.machine import load_word, prefetch, store_word

# Words are copied 16 bytes at a time, so both texts need that many spare bytes at their end.
SPARE_BYTES = 16


@kernel
def write_token_text(
    tokens: U32, starts: I64, stops: I64, text: U8, offsets: I64, is_stop: U8, out: U8, ends: U32, all_stop: U8
) -> int:
    """Write each `tokens[starts[i]:stops[i]]` with spaces between words, and whether all its words are stop words.

    Return how many fitted in `out`. As in an Arrow string array, `ends[0]` is 0 and text i ends at `ends[i + 1]`.
    """
    at = ends[0] = 0
    last = len(tokens) - 1
    for i in range(len(starts)):
        stop = 1
        for token in range(starts[i], stops[i]):
            prefetch(offsets, tokens[min(token + 32, last) & LOW])
            prefetch(text, offsets[tokens[min(token + 16, last) & LOW]])
            word = tokens[token & LOW]
            start, length = offsets[word], offsets[word + 1] - offsets[word]
            if at + length + SPARE_BYTES > len(out):
                return i
            done = 0
            while done < length:
                store_word(out, at + done, load_word(text, start + done))
                store_word(out, at + done + 8, load_word(text, start + done + 8))
                done += 16
            out[(at + length) & LOW] = 32
            at += length + 1
            stop &= is_stop[word]
        at -= 1
        ends[i + 1], all_stop[i] = at, stop
    return len(starts)
