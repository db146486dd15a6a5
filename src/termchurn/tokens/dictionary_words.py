"""Finds the words of scripts that have no spaces, with the dictionaries of ICU."""

import re

import numpy as np
import regex

from termchurn.native import U8
from termchurn.tokens.kernels.characters import WORD_GAP

UNSPACED_LETTERS = r"[[\p{Han}\p{Hiragana}\p{WB=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{Nl}]]"

# Each word is a Python string for a moment, so a long text is taken in parts.
BYTES_AT_ONCE = 1 << 18

_RUN = regex.compile(rf"({UNSPACED_LETTERS}[{UNSPACED_LETTERS}\p{{M}}\u200c\u200d]+)", regex.VERSION1)
_OUTSIDE_RUNS = re.compile(rb"[\x00-\x7f\xfe\xff]|\xe3\x80\x82")
_GAP = chr(WORD_GAP)


def with_word_gaps(text: U8) -> U8:
    """Clean padded text, with a `WORD_GAP` wherever one such word follows another."""
    marked, start = bytearray(), 0
    while start < len(text):
        cut = _OUTSIDE_RUNS.search(text.data, start + BYTES_AT_ONCE)
        end = cut.end() if cut else len(text)
        marked += _mark(str(text.data[start:end], errors="surrogateescape")).encode(errors="surrogateescape")
        start = end
    return np.frombuffer(marked, np.uint8)


def _mark(text: str) -> str:
    from icu4py.breakers import WordBreaker

    pieces = _RUN.split(text)
    if runs := pieces[1::2]:
        # ICU chooses a dictionary by the script, whatever the locale.
        pieces[1::2] = _GAP.join(WordBreaker("\n".join(runs), "und")).split(f"{_GAP}\n{_GAP}")
    return "".join(pieces)
