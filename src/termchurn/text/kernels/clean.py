"""Step 1, Clean: takes out the few stretches of text that cleaning can change, and puts them back once they are clean.

A *stretch* is a run of character references and `ROUGH` characters, with the character before it, which a mark may
combine with. `tokenizer.cleaning` cleans thousands of them in one call of each library. Case is lowered only when a
token is written, since an initial is known by its capital.
"""

from typing import Any

import numpy as np

from termchurn.native import I64, U8, inline, kernel
from termchurn.native.machine import load_word, store_word, trailing_zeros
from termchurn.text.kernels.characters import (
    CASE_IGNORABLE,
    CASED,
    DOCUMENT_END,
    HIGH_BITS,
    LOWER_SHIFT,
    PADDING,
    ROUGH,
    byte_at,
    bytes_equal,
    character_at,
    is_ascii_alphanumeric,
    previous_start,
)
from termchurn.text.kernels.constants import BREAK_BYTE

# NFC takes quadratic time on a run of marks, so a stretch ends once it is this long. Tokens are shorter.
LONGEST_STRETCH = 2048
# Between `&` and `;`. HTML's longest name has 31 letters.
LONGEST_REFERENCE = 32

AMPERSAND, HASH, SEMICOLON = b"&#;"
SIGMA, FINAL_SIGMA = map(ord, "σς")


@inline
def _copy(source: U8, start: int, end: int, target: U8, written: int) -> int:
    while start + 8 <= end:
        store_word(target, written, load_word(source, start))
        start, written = start + 8, written + 8
    while start < end:
        target[np.uint64(written)] = byte_at(source, start)
        start, written = start + 1, written + 1
    return written


@kernel
def end_documents(data: U8, offsets: I64, text: U8) -> None:
    """Copy documents to `text`, from `PADDING` on, each with a `DOCUMENT_END` after it."""
    written = PADDING
    for document in range(len(offsets) - 1):
        written = _copy(data, offsets[document], offsets[document + 1], text, written)
        text[written] = DOCUMENT_END
        written += 1


@inline
def _rough_end(text: U8, facts: I64, at: int) -> int:
    """The end of the rough character, or of what looks like a reference, at `at`. Without either, `at`."""
    if byte_at(text, at) != AMPERSAND:
        character, end = character_at(text, facts, at)
        return end if character & ROUGH else at
    end = at + 2 if byte_at(text, at + 1) == HASH else at + 1
    while end - at <= LONGEST_REFERENCE and is_ascii_alphanumeric(byte_at(text, end)):
        end += 1
    return end + 1 if byte_at(text, end) == SEMICOLON else at


@inline
def _may_be_rough(eight: Any) -> Any:
    return eight & HIGH_BITS | bytes_equal(eight, AMPERSAND) | bytes_equal(eight, 0)


@kernel
def gather_stretches(text: U8, facts: I64, at: int, spans: I64, stretches: U8) -> int:
    """Copy the next stretches of padded text, from `at` on, and return how many: 0 when none is left.

    Leaves their starts and ends in turn in `spans`, and their bytes, each with a `BREAK_BYTE` after it, in
    `stretches`. Stops when either is full; `stretches` must hold more than 2 * `LONGEST_STRETCH` bytes.
    """
    count, written, taken = 0, 0, at
    while at < len(text) - PADDING:
        suspects = _may_be_rough(load_word(text, at))
        if not suspects:
            at += 8
            continue
        at += trailing_zeros(suspects) >> 3
        end = at
        while end - at < LONGEST_STRETCH:
            further = _rough_end(text, facts, end)
            if further == end:
                break
            end = further
        if end == at:
            at = character_at(text, facts, at)[1]
            continue
        start = previous_start(text, at) if at > taken and byte_at(text, at - 1) < DOCUMENT_END else at
        written = _copy(text, start, end, stretches, written) + 1
        stretches[written - 1] = BREAK_BYTE
        spans[2 * count], spans[2 * count + 1] = start, end
        count, at, taken = count + 1, end, end
        if 2 * count + 2 > len(spans) or written + 2 * LONGEST_STRETCH > len(stretches):
            break
    return count


@kernel
def replace_stretches(text: U8, at: int, spans: I64, stretches: U8, target: U8, written: int) -> int:
    """Copy `text`, from `at` to the last span's end, to `target[written:]`, with `stretches` in place of the spans.

    Returns where the copy ends. `target` must have room for that text and `stretches`.
    """
    read = 0
    for span in range(0, len(spans), 2):
        written = _copy(text, at, spans[span], target, written)
        while byte_at(stretches, read) != BREAK_BYTE:
            target[written] = stretches[read]
            read, written = read + 1, written + 1
        at, read = spans[span + 1], read + 1
    return written


@inline
def _cased_letter_follows(text: U8, facts: I64, at: int, end: int) -> bool:
    while at < end:
        character, at = character_at(text, facts, at)
        if not character & CASE_IGNORABLE:
            return character & CASED != 0
    return False


@inline
def _write_code_point(code: int, target: U8, written: int) -> int:
    trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    target[np.uint64(written)] = (0xFF80 >> trailing | code >> 6 * trailing) & 0xFF if trailing else code
    while trailing:
        trailing, written = trailing - 1, written + 1
        target[np.uint64(written)] = 0x80 | code >> 6 * trailing & 0x3F
    return written + 1


@inline
def write_lower_case(text: U8, facts: I64, at: int, end: int, target: U8, written: int) -> int:
    """Write the token `text[at:end]` in lower case, and return where it ends. Spoils up to 7 bytes after that."""
    previous = 0
    while at < end:
        start = at
        character, at = character_at(text, facts, at)
        code = character >> LOWER_SHIFT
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
