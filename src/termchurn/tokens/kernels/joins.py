"""Steps 4 and 5, Join and Split, and the marks after a token that never break. All read padded text."""

import numpy as np

from termchurn.native import I64, U8, inline
from termchurn.native.machine import load_word
from termchurn.tokens.kernels.characters import (
    ATTACHED,
    CAPITAL,
    CASE_BITS,
    CURRENCY,
    DIGIT,
    ELIDES,
    LETTER,
    VOWEL_OR_H,
    WRAPS,
    byte_at,
    character_at,
    is_ascii_alphanumeric,
    leading_letters,
)
from termchurn.tokens.kernels.words import CR, LF, NEVER_FIRST, line_end_after, word_at

HYPHEN, AMPERSAND, PERIOD, SLASH, COLON, PLUS, HASH, PERCENT, APOSTROPHE, CAPITAL_I = b"-&./:+#%'I"
BLANKS = tuple(b" \t")


def _packed_words(words: str) -> I64:
    """Words of at most 7 ASCII letters, each as one integer."""
    return np.array([int.from_bytes(word.encode(), "little") for word in words.split()], np.int64)


ELISIONS = _packed_words("c d j l m n s t qu jusqu lorsqu puisqu un all dall dell nell sull")
TITLES = _packed_words(
    "mr mrs ms mx messrs dr prof rev hon st sr jr pres gov sen rep gen adm col maj capt lt sgt mme mlle sra srta dott"
)


@inline
def _is_among(words: I64, text: U8, start: int, end: int) -> bool:
    if end - start > 7:
        return False
    # int.from_bytes(text[start:end].lower(), "little")
    word = np.int64(load_word(text, start) | CASE_BITS) & (1 << 8 * (end - start)) - 1
    found = False
    for index in range(len(words)):
        found |= words[index] == word
    return found


@inline
def _letter_groups(text: U8, facts: I64, at: int, end: int) -> int:
    """How many groups of one or two letters a word is, with periods between them: `a` is 1, `u.s` and `ph.d` are 2.

    0 for any other word, and if no group is a single letter, as in `to` and `co.uk`.
    """
    groups, letters, has_single = 1, 0, False
    while at < end:
        character, after = character_at(text, facts, at)
        if byte_at(text, at) == PERIOD:
            groups, letters, has_single = groups + 1, 0, has_single or letters == 1
        elif character & LETTER and letters < 2:
            letters += 1
        elif not character & ATTACHED:
            return 0
        at = after
    return groups if has_single or letters == 1 else 0


@inline
def _next_line_start(text: U8, start: int) -> int:
    """If only blanks are left of the line at `start`, the next line's first other character. Otherwise, `start`."""
    at = start
    while byte_at(text, at) in BLANKS:
        at += 1
    if byte_at(text, at) not in (CR, LF):
        return start
    at = line_end_after(text, at, at + 1)
    while byte_at(text, at) in BLANKS:
        at += 1
    return at


@inline
def _joiner_end(text: U8, facts: I64, word: int, end: int, last: int) -> int:
    """The end of the mark that may join `text[word:end]` to a next word. Without one, `end`."""
    mark = byte_at(text, end)
    if mark in (HYPHEN, AMPERSAND):
        return _next_line_start(text, end + 1) if character_at(text, facts, end)[0] & WRAPS else end + 1
    if mark in (SLASH, COLON) and last & DIGIT:
        return end + 1 if character_at(text, facts, end + 1)[0] & DIGIT else end
    if mark == SLASH or (mark == PERIOD and byte_at(text, end + 1) == HYPHEN):
        groups = _letter_groups(text, facts, word, end)
        if mark == SLASH and groups == 1:
            return end + 1
        if mark == PERIOD and groups > 1:
            return end + 2
    return end


@inline
def join(text: U8, facts: I64, word: int, end: int, last: int) -> tuple[int, int]:
    """Extend the word `text[word:end]`, whose last base character has the facts `last`, to a whole token.

    Returns where the token's last word starts, and where the token ends.
    """
    while True:
        following = _joiner_end(text, facts, word, end, last)
        if following == end or character_at(text, facts, following)[0] & NEVER_FIRST:
            break
        _, following_end, following_last, held = word_at(text, facts, following)
        needs_one_letter = byte_at(text, end) == SLASH and not last & DIGIT
        if not held & (LETTER | DIGIT):
            break
        if needs_one_letter and _letter_groups(text, facts, following, following_end) != 1:
            break
        word, end, last = following, following_end, following_last

    mark, suffix_end = byte_at(text, end), end
    if (last & LETTER and mark == HASH) or (last & DIGIT and mark == PERCENT):
        suffix_end = end + 1
    elif last & LETTER and mark == PLUS and byte_at(text, end + 1) == PLUS:
        suffix_end = end + 2
    return word, end if is_ascii_alphanumeric(byte_at(text, suffix_end)) else suffix_end


@inline
def is_price(text: U8, facts: I64, first: int, after: int) -> bool:
    """Whether the character with the facts `first`, which ends at `after`, is a currency sign before a digit."""
    return first & CURRENCY != 0 and character_at(text, facts, after)[0] & DIGIT != 0


@inline
def elision(text: U8, facts: I64, start: int, end: int) -> tuple[int, int]:
    """The start and end of the apostrophe, if the token `text[start:end]` begins with an elided word. Or else `end`."""
    apostrophe = start + leading_letters(text, start)
    mark, rest = character_at(text, facts, apostrophe)
    is_elided = (
        rest < end
        and mark & ELIDES != 0
        and character_at(text, facts, rest)[0] & VOWEL_OR_H != 0
        and _is_among(ELISIONS, text, start, apostrophe)
    )
    return (apostrophe, rest) if is_elided else (end, end)


@inline
def pass_quiet_marks(text: U8, facts: I64, start: int, word: int, end: int) -> int:
    """Pass the period and apostrophe that never break, after the token `text[start:end]` with its last `word`."""
    if byte_at(text, end) == PERIOD:
        groups = _letter_groups(text, facts, word, end)
        is_initial = (
            groups == 1
            and word == start
            and character_at(text, facts, word)[0] & CAPITAL != 0
            and (byte_at(text, word) != CAPITAL_I or end > word + 1)
        )
        if is_initial or groups > 1 or _is_among(TITLES, text, word, end):
            end += 1
    return end + 1 if byte_at(text, end) == APOSTROPHE else end
