"""The one pass of the `words` tokeniser that takes clean text through steps 2 to 5, and places the breaks."""

import numpy as np

from termchurn.native import I64, U8, inline, kernel
from termchurn.native.machine import load_word, store_word
from termchurn.tokens.kernels.characters import (
    BLOCKS,
    CASE_BITS,
    DIGIT,
    DOCUMENT_END,
    EMOJI,
    LETTER,
    NEWLINE,
    PADDING,
    PARAGRAPH_END,
    REPLACEMENT_SHIFT,
    SIGIL,
    SPACE,
    byte_at,
    character_at,
    leading_letters,
)
from termchurn.tokens.kernels.constants import BREAK_BYTE, LONGEST_TOKEN_BYTES
from termchurn.tokens.kernels.joins import elision, is_price, join, pass_quiet_marks
from termchurn.tokens.kernels.links import next_link
from termchurn.tokens.kernels.normal_form import write_normal_form
from termchurn.tokens.kernels.social import social_end
from termchurn.tokens.kernels.words import NEVER_FIRST, line_end_after, word_at

BLANK, APOSTROPHE, CAPITAL_I, SMALL_I = b" 'Ii"

# For each byte, whether no rule can carry on with a word of ASCII letters that stands before it.
ENDS_PLAIN_WORD = np.array([byte in b' \t\n\r!"()*,;<=>?[\\]^{|}~\xfe\xff' for byte in range(256)])


@inline
def _write_plain_words(text: U8, at: int, tokens: U8, written: int) -> tuple[int, int]:
    """The fast path: write the words from `at` on that are just ASCII letters. Returns the new `at` and `written`."""
    while True:
        length, letters = 0, 8
        while letters == 8:
            letters = leading_letters(text, at + length)
            # Lowers eight letters at once. The next word overwrites what is not one.
            store_word(tokens, written + length, load_word(text, at + length) | CASE_BITS)
            length += letters
        following = byte_at(text, at + length)
        if length == 0 or not ENDS_PLAIN_WORD[following]:
            return at, written
        tokens[np.uint64(written + length)] = BLANK
        written += length + 1
        if following != BLANK:
            return at + length, written
        at += length + 1


@inline
def _write_token(
    text: U8, facts: I64, start: int, end: int, tokens: U8, written: int, spans: I64, noted: int
) -> tuple[int, int]:
    """Returns the new `written` and `noted`."""
    token_end = write_normal_form(text, facts, start, end, tokens, written)
    tokens[np.uint64(token_end)] = BLANK
    if len(spans) and token_end - written <= LONGEST_TOKEN_BYTES:
        spans[noted], spans[noted + 1] = start, end
        noted += 2
    return token_end + 1, noted


@kernel
def write_tokens(text: U8, facts: I64, breaking: int, keep_links: int, tokens: U8, offsets: I64, spans: I64) -> int:
    """Rewrite clean padded text as `tokens`, each followed by a space or a `BREAK_BYTE`.

    A character between tokens is a break if it has one of the flags `breaking`; a blank line has `PARAGRAPH_END`.
    Leaves each document's end in `offsets[1:]`. `tokens` must be three times as long as `text`, though only the part
    that the result fills is touched. `text` must be writable, and is spoilt.

    Unless `spans` is empty, leaves there the start and end in `text` of each token that is not oversized, and returns
    how many numbers those are.
    """
    at, written, documents, noted = PADDING, 0, 0, 0
    link = link_end = PADDING
    hidden_byte = byte_at(text, link)
    line_is_blank = False
    has_fast_path = len(spans) == 0 and facts[BLOCKS + CAPITAL_I] >> REPLACEMENT_SHIFT == SMALL_I
    offsets[0] = 0

    while at < len(text) - PADDING:
        is_break = False
        if at == link:
            text[link] = hidden_byte
            if keep_links and link_end > link:
                written, noted = _write_token(text, facts, link, link_end, tokens, written, spans, noted)
            is_break, line_is_blank, at = not keep_links, False, link_end
            # Until its turn comes, the next link hides behind a byte at which every rule stops.
            link, link_end = next_link(text, facts, at)
            hidden_byte = byte_at(text, link)
            text[link] = BREAK_BYTE
        else:
            if has_fast_path:
                start = at
                at, written = _write_plain_words(text, at, tokens, written)
                line_is_blank &= at == start
                if at == link:
                    continue
            start = at
            first, at = character_at(text, facts, start)
            if byte_at(text, start) == DOCUMENT_END:
                documents += 1
                offsets[documents] = written
            elif first & NEWLINE:
                at = line_end_after(text, start, at)
                ending = first | PARAGRAPH_END if line_is_blank else first
                is_break = byte_at(text, start) == BREAK_BYTE or ending & breaking != 0
                line_is_blank = True
            elif first & NEVER_FIRST:
                is_break = first & breaking != 0
                line_is_blank &= first & SPACE != 0
            elif first & (SIGIL | EMOJI) and social_end(text, facts, start) > start:
                end = social_end(text, facts, start)
                written, noted = _write_token(text, facts, start, end, tokens, written, spans, noted)
                line_is_blank, at = False, end + (byte_at(text, end) == APOSTROPHE)
            else:
                line_is_blank = False
                word = at if is_price(text, facts, first, at) else start
                at, end, last, held = word_at(text, facts, word)
                if held & (LETTER | DIGIT):
                    word, end = join(text, facts, word, end, last)
                    while True:
                        split, rest = elision(text, facts, start, end)
                        written, noted = _write_token(text, facts, start, split, tokens, written, spans, noted)
                        if split == end:
                            break
                        start = rest
                    at = pass_quiet_marks(text, facts, start, max(start, word), end)
                else:
                    is_break = held & breaking != 0
        if is_break and written > 0:
            tokens[np.uint64(written - 1)] = BREAK_BYTE
    return noted
