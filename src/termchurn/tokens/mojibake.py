"""Notices text that was decoded twice: UTF-8 that was read as Windows-1252 or Latin-1, and then saved as UTF-8."""

import re

import numpy as np
import stringzilla

from termchurn.native import I64, U8
from termchurn.tokens.texts import Texts

# What the further bytes of a character, 0x80 to 0xBF, have become.
_FURTHER = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
# One garbled character is enough where it is a common one. Others, such as `ß“`, occur in real text, but not in pairs.
_GARBLED = re.compile(
    f"(?<![A-Z])[ÂÃ]{_FURTHER}|(?<=[a-z])[ÄÅ]{_FURTHER}|â[€\x80]{_FURTHER}|ð[Ÿ\x9f]{_FURTHER}"
    f"|(?:[Â-ß]{_FURTHER}|[à-ï]{_FURTHER}{{2}}){{2}}"
)
# In UTF-8, the first byte of each letter from À to ÿ, and those of the characters in `_FURTHER`.
_LETTER_LEAD = 0xC3
_IS_FURTHER_LEAD = np.isin(np.arange(256), (0xC2, 0xC5, 0xC6, 0xCB, 0xE2))
# A mask of this size stays in the cache.
_BYTES_AT_ONCE = 1 << 16
_WINDOW_BYTES = 20
_SUSPECTS_PER_DOCUMENT = 100


def _suspects(data: U8, at: int) -> I64:
    """Where a letter from À to ÿ stands before what may be a further byte. In English, the search skips nearly all."""
    found, letters = [np.empty(0, np.int64)], data[:-2]
    while at < len(letters) and (at := stringzilla.find(letters.data, bytes([_LETTER_LEAD]), at)) >= 0:
        leads = at + np.flatnonzero(letters[at : at + _BYTES_AT_ONCE] == _LETTER_LEAD)
        found.append(leads[_IS_FURTHER_LEAD[data[leads + 2]]])
        at += _BYTES_AT_ONCE
    return np.concatenate(found)


def count_decoded_twice(texts: Texts) -> int:
    """How many of the documents show it."""
    data = texts.data[: texts.offsets[-1]]
    suspects = _suspects(data, int(texts.offsets[0]))
    bounds, count = suspects.searchsorted(texts.offsets), 0
    for document in np.flatnonzero(np.diff(bounds)):
        start, end = texts.offsets[document : document + 2]
        for at in suspects[bounds[document] : bounds[document + 1]][:_SUSPECTS_PER_DOCUMENT].tolist():
            before = chr(data[at - 1]) if at > start else " "
            if _GARBLED.match(before + str(data[at : min(end, at + _WINDOW_BYTES)].data, errors="replace"), 1):
                count += 1
                break
    return count


def decoded_twice_warning(count: int) -> str:
    return (
        f"{count:,} document(s) seem to have been decoded twice: they hold text like cafÃ© for café, which is UTF-8 "
        "that was read as Windows-1252 or Latin-1. Such words are counted in pieces. If you gave --encoding, leave it "
        "out. If not, export the text again as UTF-8, or repair it with a tool such as ftfy."
    )
