"""Turns text into tokens and breaks. docs/tokens.md states the rules."""

import unicodedata

import numpy as np

from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.text.kernels.constants import BREAK, BREAK_BYTE, LONGEST_TOKEN_BYTES
from termchurn.text.texts import Texts
from termchurn.text.tokenizer.rules import Rules
from termchurn.text.tokenizer.stemming import stems

__all__ = ["identity", "segments", "stems", "token_spans", "tokenize"]

_IS_IN_TOKEN = np.array([byte != BREAK_BYTE and not bytes([byte]).isspace() for byte in range(256)])


def tokenize(texts: Texts, settings: Settings) -> Texts:
    """The same documents as tokens between ASCII white space, with `BREAK_BYTE` for a break.

    Oversized tokens pass through. The result is valid until this thread's next call, which may reuse its memory.
    """
    if settings.tokenizer == "whitespace":
        return texts
    from termchurn.text.tokenizer.words import tokenize_words

    return tokenize_words(texts, settings)


def token_spans(text: bytes, settings: Settings) -> tuple[I64, I64]:
    """The byte offsets in one document at which each counted token starts and ends, between whole characters."""
    if settings.tokenizer == "whitespace":
        edges = np.flatnonzero(np.diff(_IS_IN_TOKEN[np.frombuffer(text, np.uint8)], prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        is_counted = ends - starts <= LONGEST_TOKEN_BYTES
        return starts[is_counted], ends[is_counted]
    from termchurn.text.tokenizer.words import word_spans

    return word_spans(text, settings)


def identity(settings: Settings) -> tuple[str, ...]:
    """All that shapes the tokens, besides the settings and termchurn's own files."""
    if settings.tokenizer == "whitespace":
        return ()
    import regex

    if Rules.of(settings).dictionary_words:
        import icu4py

        return regex.__version__, unicodedata.unidata_version, icu4py.icu_version
    return regex.__version__, unicodedata.unidata_version


def segments(text: str, settings: Settings) -> list[list[str]]:
    """The tokens of one string, by segment. No segment is empty, and an oversized token is a break."""
    tokenized = tokenize(Texts.of([text.encode(errors="replace")]), settings)[0]
    found: list[list[str]] = []
    for segment in tokenized.split(BREAK):
        found.append([])
        for token in segment.split():
            if len(token) > LONGEST_TOKEN_BYTES:
                found.append([])
            else:
                found[-1].append(token.decode())
    return [tokens for tokens in found if tokens]
