"""Turns text into tokens and breaks. docs/tokens.md states the rules. A tokeniser's libraries load when it is used."""

import re
import unicodedata

import numpy as np

from termchurn.errors import UsageError
from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.tokens.kernels.constants import BREAK, BREAK_BYTE, LONGEST_TOKEN_BYTES
from termchurn.tokens.model_files import library, pinned
from termchurn.tokens.model_tokens import model_tokens
from termchurn.tokens.rules import Rules
from termchurn.tokens.stemming import has_stemmer, stems
from termchurn.tokens.texts import Texts

__all__ = [
    "character_spans",
    "counted_spans",
    "has_stemmer",
    "identity",
    "pinned",
    "plain_text",
    "segments",
    "stems",
    "stop_tokens",
    "token_spans",
    "tokenize",
    "typed_readings",
]

STRETCH_BYTES = 1 << 21

# No rule looks across a space between Latin, Greek or Cyrillic letters.
_BETWEEN_WORDS = re.compile(rb"(?:[a-z]{2}|[\xce-\xd1].) (?=[a-z\xce-\xd1])")
_IS_IN_TOKEN = np.array([byte != BREAK_BYTE and not bytes([byte]).isspace() for byte in range(256)])


def tokenize(texts: Texts, settings: Settings) -> Texts:
    """The same documents as tokens between ASCII white space, with `BREAK_BYTE` for a break.

    Oversized tokens pass through. The result is valid until this thread's next call, which may reuse its memory.
    """
    if settings.tokenizer == "whitespace":
        return texts
    if settings.model:
        return model_tokens(settings).tokenize(texts)
    from termchurn.tokens.words import tokenize_words

    return tokenize_words(texts, settings)


def token_spans(text: bytes, settings: Settings) -> tuple[I64, I64]:
    """The byte offsets in one document at which each counted token starts and ends, between whole characters.

    Both ascend. Spans overlap only where one character gives several tokens.
    """
    if settings.tokenizer == "whitespace":
        edges = np.flatnonzero(np.diff(_IS_IN_TOKEN[np.frombuffer(text, np.uint8)], prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        is_counted = ends - starts <= LONGEST_TOKEN_BYTES
        return starts[is_counted], ends[is_counted]
    if settings.model:
        return model_tokens(settings).spans(text)
    from termchurn.tokens.words import word_spans

    return word_spans(text, settings)


def counted_spans(text: bytes, tokens: int, settings: Settings, wanted: I64 | None = None) -> tuple[I64, I64]:
    """The `token_spans` of a stored text, in which its run counted so many tokens, or of those that `wanted` numbers.

    A long text is tokenised in stretches, which needs far less memory.
    """
    wanted = np.arange(tokens) if wanted is None else wanted
    starts, ends = np.empty((2, len(wanted)), np.int64)
    at = passed = 0
    while at < len(text):
        # A model's tokens may reach over a space.
        cut = None if settings.model else _BETWEEN_WORDS.search(text, at + STRETCH_BYTES)
        stop = cut.end() if cut else len(text)
        own_starts, own_ends = token_spans(text[at:stop], settings)
        is_here = (passed <= wanted) & (wanted < passed + len(own_starts))
        numbers = wanted[is_here] - passed
        starts[is_here], ends[is_here] = at + own_starts[numbers], at + own_ends[numbers]
        at, passed = stop, passed + len(own_starts)
    if passed != tokens:
        raise UsageError(
            "This termchurn's Unicode tables divide a document into other words than the run's did, so it cannot "
            "find them in the text. Run termchurn again on the same store."
        )
    return starts, ends


def character_spans(text: str, settings: Settings) -> tuple[list[int], list[int]]:
    """The `token_spans` of a short text, in characters."""
    encoded = text.encode()
    character_starts = np.flatnonzero(np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80)
    starts, ends = (character_starts.searchsorted(places).tolist() for places in token_spans(encoded, settings))
    return starts, ends


def identity(settings: Settings) -> tuple[str, ...]:
    """All that shapes the tokens, besides termchurn's own files and the `pinned` settings."""
    if settings.tokenizer == "whitespace":
        return ()
    if settings.model:
        return (library().__version__,)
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


def typed_readings(text: str, settings: Settings) -> list[list[list[str]]]:
    """Each way in which typed text can stand in the corpus, as segments, the likeliest first. There is at least one."""
    if settings.model:
        return [[tokens] for tokens in model_tokens(settings).readings(text)] or [[]]
    return [segments(text, settings)]


def plain_text(ngram: str, settings: Settings) -> str:
    """Tokens with spaces between them, as a person would write them."""
    return model_tokens(settings).plain_text(ngram.split(" ")) if settings.model else ngram


def stop_tokens(stoplist: str, settings: Settings) -> set[str]:
    """The tokens that a stoplist's text stops."""
    if settings.model:
        return model_tokens(settings).stop_tokens(stoplist.split())
    return {token for segment in segments(stoplist, settings) for token in segment}
