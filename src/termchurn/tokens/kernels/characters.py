"""Reads UTF-8 a character at a time, or ASCII eight bytes at a time, for the kernels of the `words` tokeniser.

They work on *padded text*: documents that each end in `DOCUMENT_END`, with `PADDING` more of those bytes on either
side. No scan passes such a byte, so none checks its bounds.

A character's *facts* are one integer: the flags below and, from bit `REPLACEMENT_SHIFT` up, what a token has instead,
if anything: a capital's lower case, say. Their table starts with the position of each block of 256 code points. The
distinct blocks follow, ASCII's first. Each set of rules has its own table, in which a rule that is off flags nothing.
"""

import numpy as np

from termchurn.native import I64, U8, inline
from termchurn.native.machine import bytes_between, load_word, trailing_zeros

# Like BREAK_BYTE, which is the only greater one, this byte is in no valid UTF-8.
DOCUMENT_END = 0xFE
PADDING = 80
# Between two dictionary words. Cleaning leaves no other NUL.
WORD_GAP = 0

BLOCKS = 0x110000 // 256
REPLACEMENT_SHIFT = 40

# The classes of UAX #29. `tokenizer.unicode_facts` defines every flag.
NEWLINE = 1 << 0
ATTACHED = 1 << 1
ZWJ = 1 << 2
REGIONAL = 1 << 3
KATAKANA = 1 << 4
HEBREW = 1 << 5
ALPHABETIC = 1 << 6
NUMERIC = 1 << 7
SINGLE_QUOTE = 1 << 8
DOUBLE_QUOTE = 1 << 9
MID_LETTER = 1 << 10
MID_NUMBER = 1 << 11
UNDERSCORE = 1 << 12
SEGMENT_SPACE = 1 << 13
PICTOGRAPH = 1 << 14
ALPHANUMERIC = ALPHABETIC | NUMERIC

LETTER = 1 << 15
DIGIT = 1 << 16
CAPITAL = 1 << 17
CASED = 1 << 18
CASE_IGNORABLE = 1 << 19
VOWEL_OR_H = 1 << 20
SPACE = 1 << 21
TAB = 1 << 22
PARAGRAPH_END = 1 << 23
PUNCTUATION = 1 << 24
SENTENCE_END = 1 << 25
CURRENCY = 1 << 26
ROUGH = 1 << 27
ELIDES = 1 << 28
MAY_LACK_SPACE = 1 << 29
WRAPS = 1 << 30
ENDS_URL = 1 << 31
ENDS_ASCII_URL = 1 << 32
SIGIL = 1 << 33
EMOJI = 1 << 34

EACH_BYTE = np.uint64(0x0101010101010101)
LOW_BITS = np.uint64(0x7F7F7F7F7F7F7F7F)
HIGH_BITS = np.uint64(0x8080808080808080)
# An ASCII letter with its bit 0x20 set is in lower case.
CASE_BITS = np.uint64(0x2020202020202020)


@inline
def byte_at(text: U8, at: int) -> int:
    # An unsigned index spares the test for a negative one.
    return int(text[np.uint64(at)])


@inline
def character_at(text: U8, facts: I64, at: int) -> tuple[int, int]:
    """The facts of the character that starts at `at`, and its end. A break or a document's end is white space."""
    lead = byte_at(text, at)
    if lead < 0x80:
        return int(facts[np.uint64(BLOCKS + lead)]), at + 1
    if lead >= DOCUMENT_END:
        return NEWLINE | SPACE, at + 1
    # The lead byte holds the code point's first 5, 4 or 3 bits, and each further byte 6 more.
    code, end = (lead & 0x1F) << 6 | byte_at(text, at + 1) & 0x3F, at + 2
    if lead >= 0xE0:
        code, end = code << 6 | byte_at(text, end) & 0x3F, end + 1
        if lead >= 0xF0:
            code, end = (code & 0x7FFF) << 6 | byte_at(text, end) & 0x3F, end + 1
    # facts[facts[code // 256] + code % 256]
    return int(facts[np.uint64(facts[np.uint64(code >> 8)] + (code & 0xFF))]), end


@inline
def previous_start(text: U8, at: int) -> int:
    """Where the character that ends at `at` starts."""
    at -= 1
    while byte_at(text, at) & 0xC0 == 0x80:  # 0x80 <= byte < 0xC0: a character's further byte
        at -= 1
    return at


@inline
def is_ascii_letter(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A  # "a" <= lower(byte) <= "z"


@inline
def is_ascii_alphanumeric(byte: int) -> bool:
    return is_ascii_letter(byte) or 0x30 <= byte <= 0x39


@inline
def bytes_equal(text: U8, at: int, byte: int) -> int:
    """A word whose bit i says whether `text[at + i] == byte`, for 64 bytes."""
    return bytes_between(text, at, byte, byte)


@inline
def leading_letters(text: U8, at: int) -> int:
    """How many ASCII letters stand in a row from `at`, up to 8."""
    eight = load_word(text, at)
    # For each byte: is_letter = byte < 0x80 and 0x61 <= lower(byte) < 0x7B. Adding 0x80 - n to seven bits sets the
    # eighth just if they are at least n, and carries nothing into the next byte.
    lower = eight & LOW_BITS | CASE_BITS
    from_a = lower + EACH_BYTE * np.uint64(0x80 - 0x61)
    past_z = lower + EACH_BYTE * np.uint64(0x80 - 0x7B)
    return trailing_zeros((eight | ~from_a | past_z) & HIGH_BITS) >> 3  # the first other byte: its bit // 8
