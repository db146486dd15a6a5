"""Step 1, Clean: takes out the few stretches of text that cleaning can change, and puts them back once they are clean.

A *stretch* is a run of references, escapes and `ROUGH` characters, with the character before it, which a mark may
combine with. `tokenizer.cleaning` cleans thousands of them in one call of each library. Case is lowered only when a
token is written, since an initial is known by its capital.
"""

import numpy as np

from termchurn.native import I64, U8, inline, kernel
from termchurn.native.machine import bytes_between, load_word, store_word, trailing_zeros
from termchurn.tokens.kernels.characters import (
    DOCUMENT_END,
    PADDING,
    ROUGH,
    byte_at,
    bytes_equal,
    character_at,
    is_ascii_alphanumeric,
    previous_start,
)
from termchurn.tokens.kernels.constants import BREAK_BYTE

# NFC takes quadratic time on a run of marks, so a stretch ends once it is this long. Tokens are shorter.
LONGEST_STRETCH = 2048
# Between `&` and `;`. HTML's longest name has 31 letters.
LONGEST_REFERENCE = 32
LONGEST_ESCAPE = 64

AMPERSAND, HASH, SEMICOLON, ESCAPE, BRACKET, PARENTHESIS, UNDERSCORE, CR, LF = b"&#;\x1b[(_\r\n"
# As little-endian numbers.
OFFICE_ESCAPE, SOFT_HYPHEN = (int.from_bytes(start, "little") for start in (b"_x00", "\xad".encode()))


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
def _reference_end(text: U8, at: int) -> int:
    end = at + 2 if byte_at(text, at + 1) == HASH else at + 1
    while end - at <= LONGEST_REFERENCE and is_ascii_alphanumeric(byte_at(text, end)):
        end += 1
    return end + 1 if byte_at(text, end) == SEMICOLON else at


@inline
def _terminal_escape_end(text: U8, at: int) -> int:
    """As in ECMA-48: an opening bracket, parameters from 0x30 to 0x3F, and a final byte from 0x40 to 0x7E."""
    if byte_at(text, at + 1) not in (BRACKET, PARENTHESIS):
        return at
    end = at + 2
    while end - at < LONGEST_ESCAPE and 0x30 <= byte_at(text, end) <= 0x3F:
        end += 1
    return end + 1 if 0x40 <= byte_at(text, end) <= 0x7E else at


@inline
def _rough_end(text: U8, facts: I64, at: int) -> int:
    """The end of the rough character, or of what looks like a reference or an escape, at `at`. Without one, `at`."""
    byte = byte_at(text, at)
    character, end = character_at(text, facts, at)
    if not character & ROUGH:
        return at
    if byte == AMPERSAND:
        return _reference_end(text, at)
    if byte == ESCAPE:
        return _terminal_escape_end(text, at)
    eight = np.int64(load_word(text, at))
    if byte == UNDERSCORE:
        is_escape = (
            eight & 0xFFFFFFFF == OFFICE_ESCAPE  # the first four bytes
            and _is_office_code(byte_at(text, at + 4), byte_at(text, at + 5))
            and byte_at(text, at + 6) == UNDERSCORE
        )
        return at + 7 if is_escape else at
    # What a soft hyphen (the first two bytes) means depends on whether a line end follows.
    return end + 1 if eight & 0xFFFF == SOFT_HYPHEN and byte_at(text, end) in (CR, LF) else end


@inline
def _is_office_code(high: int, low: int) -> bool:
    """Whether two hexadecimal digits name a control character or a space: 00 to 20."""
    return (0x30 <= high <= 0x31 and (0x30 <= low <= 0x39 or 0x41 <= low <= 0x46)) or (high == 0x32 and low == 0x30)


@inline
def _next_rough(text: U8, facts: I64, at: int) -> int:
    """Where the first stretch from `at` on has its first rough character. Without one, a place in the padding."""
    while at < len(text) - PADDING:
        # Bit i says whether byte i starts a character that is not ASCII, or is one of ASCII's rough ones.
        suspects = bytes_between(text, at, 0xC2, 0xF4) | bytes_equal(text, at, AMPERSAND) | bytes_equal(text, at, 0)
        suspects |= bytes_equal(text, at, ESCAPE) | bytes_equal(text, at, UNDERSCORE)
        while suspects:
            suspect = at + trailing_zeros(suspects)
            if _rough_end(text, facts, suspect) > suspect:
                return suspect
            suspects &= suspects - 1  # clears the lowest bit that is set
        at += 64
    return at


@kernel
def gather_stretches(text: U8, facts: I64, at: int, spans: I64, stretches: U8) -> int:
    """Copy the next stretches of padded text, from `at` on, and return how many: 0 when none is left.

    Leaves their starts and ends in turn in `spans`, and their bytes, each with a `BREAK_BYTE` after it, in
    `stretches`. Stops when either is full; `stretches` must hold more than 2 * `LONGEST_STRETCH` bytes.
    """
    count, written, taken = 0, 0, at
    while True:
        at = _next_rough(text, facts, at)
        if at >= len(text) - PADDING:
            break
        end = at
        while end - at < LONGEST_STRETCH:
            further = _rough_end(text, facts, end)
            if further == end:
                break
            end = further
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
