"""Writes a token as it is counted: in lower case, and without the gaps that stand in it in padded text."""

import numpy as np

from termchurn.native import I64, U8, inline
from termchurn.native.machine import load_word, store_word
from termchurn.tokens.kernels.characters import (
    CAPITAL,
    CASE_IGNORABLE,
    CASED,
    REPLACEMENT_SHIFT,
    SPACE,
    WORD_GAP,
    WRAPS,
    byte_at,
    character_at,
)

SIGMA, FINAL_SIGMA = map(ord, "σς")


@inline
def _next_kept(text: U8, facts: I64, at: int, end: int, previous: int) -> int:
    """The first character from `at` on that is part of the spelling. `previous` has the facts of the letter before.

    A line end in a token never is. The hyphen before it is, unless the letters on both sides have the same case.
    """
    character, after = character_at(text, facts, at)
    if not (character & (WRAPS | SPACE) or byte_at(text, at) == WORD_GAP):
        return at
    following = after
    while following < end and character_at(text, facts, following)[0] & SPACE:
        following += 1
    if not character & WRAPS:
        return following
    case = character_at(text, facts, following)[0] & (CASED | CAPITAL)
    return following if following > after and case != 0 and case == previous & (CASED | CAPITAL) else at


@inline
def _cased_letter_follows(text: U8, facts: I64, at: int, end: int) -> bool:
    """After a capital sigma."""
    while at < end:
        character, at = character_at(text, facts, _next_kept(text, facts, at, end, CASED | CAPITAL))
        if not character & CASE_IGNORABLE:
            return character & CASED != 0
    return False


@inline
def _write_code_point(code: int, target: U8, written: int) -> int:
    """UTF-8 gives each trailing byte 6 bits, after the bits 10. The first byte has the rest."""
    trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    # The low byte of 0xFF80 >> trailing is 0xC0, 0xE0 or 0xF0: a one for each byte of the character.
    target[np.uint64(written)] = (0xFF80 >> trailing | code >> 6 * trailing) & 0xFF if trailing else code
    while trailing:
        trailing, written = trailing - 1, written + 1
        target[np.uint64(written)] = 0x80 | code >> 6 * trailing & 0x3F
    return written + 1


@inline
def write_normal_form(text: U8, facts: I64, at: int, end: int, target: U8, written: int) -> int:
    """Write the token `text[at:end]`, and return where it ends. Spoils up to 7 bytes after that."""
    previous = 0
    while at < end:
        start = _next_kept(text, facts, at, end, previous)
        if start == end:
            break
        character, at = character_at(text, facts, start)
        code = character >> REPLACEMENT_SHIFT
        if code == SIGMA and previous & CASED and not _cased_letter_follows(text, facts, at, end):
            code = FINAL_SIGMA
        if code:
            written = _write_code_point(code, target, written)
        else:
            store_word(target, written, load_word(text, start))
            written += at - start
        if not character & CASE_IGNORABLE:
            previous = character
    return written
