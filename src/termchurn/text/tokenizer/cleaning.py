"""Step 1, Clean, for the stretches of text that need it. `kernels.clean` finds them, and lowers the case later."""

import functools
import html.entities
import re
import unicodedata

DIRECTION_MARKS = [0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
VARIATION_SELECTORS = [0x180B, 0x180C, 0x180D, 0x180F, *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)]

READ_AS: dict[int, str | None] = {
    ord("’"): "'",
    **dict.fromkeys([0x2010, 0x2011], "-"),
    **dict.fromkeys([0x200B, 0x202F, 0], " "),
    **dict.fromkeys([0xAD, 0xFEFF, 0x2060, *DIRECTION_MARKS, *VARIATION_SELECTORS, ord("®"), ord("™")]),
}

REFERENCE = re.compile(r"(&(?:#[0-9]+|#[xX][0-9a-fA-F]+|[0-9A-Za-z]+);)")

# What `BREAK_BYTE` decodes to. No reference decodes to it, and nothing combines across it.
SEPARATOR = "\udcff"


def lower_case(text: str) -> str:
    return text.replace("İ", "i").lower()


def clean_stretches(stretches: bytes) -> bytes:
    """Clean stretches of UTF-8 that each end in `BREAK_BYTE`."""
    pieces = REFERENCE.split(stretches.decode(errors="surrogateescape"))
    pieces[1::2] = map(_decode_reference, pieces[1::2])
    text = unicodedata.normalize("NFC", "".join(pieces).translate(READ_AS))
    if not unicodedata.is_normalized("NFC", lower_case(text)):
        text = SEPARATOR.join(map(_compose_in_lower_case, text.split(SEPARATOR)))
    return text.encode(errors="surrogateescape")


@functools.lru_cache(maxsize=4096)
def _decode_reference(reference: str) -> str:
    # Given an unknown name such as `&notice;`, html.unescape would decode its `&not`.
    return html.unescape(reference) if reference[1] == "#" else html.entities.html5.get(reference[1:], reference)


def _compose_in_lower_case(stretch: str) -> str:
    """A few letters, such as `ǰ` and `ΐ`, compose only in lower case. Other stretches keep their capitals."""
    lower = lower_case(stretch)
    composed = unicodedata.normalize("NFC", lower)
    return stretch if composed == lower else composed
