"""The `words` tokeniser: gives its kernels their memory, and calls them in order."""

import functools
import threading

import numpy as np

from termchurn.native import I64, U8
from termchurn.settings import Settings
from termchurn.tokens.cleaning import clean_stretches
from termchurn.tokens.facts_cache import load_facts
from termchurn.tokens.kernels.characters import (
    DOCUMENT_END,
    NEWLINE,
    PADDING,
    PARAGRAPH_END,
    PUNCTUATION,
    SENTENCE_END,
    TAB,
    WORD_GAP,
)
from termchurn.tokens.kernels.clean import end_documents, gather_stretches, replace_stretches
from termchurn.tokens.kernels.constants import BREAK
from termchurn.tokens.kernels.tokens import write_tokens
from termchurn.tokens.offsets import Edits, raw_places
from termchurn.tokens.rules import Rules
from termchurn.tokens.texts import Texts

BREAKING = {
    "punctuation": PARAGRAPH_END | PUNCTUATION,
    "line": PARAGRAPH_END | PUNCTUATION | NEWLINE | TAB,
    "sentence": PARAGRAPH_END | SENTENCE_END,
    "document": 0,
}

STRETCHES_AT_ONCE = 16_384
STRETCH_BYTES_AT_ONCE = 1 << 18
LARGEST_KEPT_BUFFER = 64 << 20

# How many times longer NFC can make UTF-8 (UAX #15). Nothing else in cleaning grows it as much.
NFC_GROWTH = 3
# How many times longer tokens can be than their text: `I` can become `ı` and a space.
TOKEN_GROWTH = 3

_buffers = threading.local()


def tokenize_words(texts: Texts, settings: Settings) -> Texts:
    """Needs memory for a copy of the text and for the tokens. Room for the worst case is reserved, but untouched."""
    rules = Rules.of(settings)
    text = _with_word_gaps(_clean(_pad(texts), rules), rules)
    tokens, offsets = _buffer("raw", TOKEN_GROWTH * len(text)), np.empty(len(texts) + 1, np.int64)
    breaking, no_spans = BREAKING[settings.breaks], offsets[:0]
    write_tokens(text, load_facts(rules), breaking, settings.links == "keep", tokens, offsets, no_spans)
    return Texts(tokens[: offsets[-1]], offsets)


def word_spans(document: bytes, settings: Settings) -> tuple[I64, I64]:
    """Finds the tokens in the clean text, and follows their starts and ends back through each step."""
    rules, raw = Rules.of(settings), _pad(Texts.of([document]))
    rounds: list[Edits] = []
    text = _with_word_gaps(_clean(raw, rules, rounds), rules)
    tokens, offsets = _buffer("tokens", TOKEN_GROWTH * len(text)), np.empty(2, np.int64)
    breaking, spans = BREAKING[settings.breaks], _buffer("places", 16 * len(text)).view(np.int64)
    spans = spans[: write_tokens(text, load_facts(rules), breaking, settings.links == "keep", tokens, offsets, spans)]
    if rules.dictionary_words:
        spans -= np.flatnonzero(text == WORD_GAP).searchsorted(spans)
    starts, ends = spans[::2], spans[1::2]
    if rounds:
        edits = Edits.joined(rounds)
        clean = functools.cache(lambda stretch: clean_stretches(stretch + BREAK, rules).removesuffix(BREAK))
        starts, ends = raw_places(starts, "start", edits, raw, clean), raw_places(ends, "end", edits, raw, clean)
    return starts - PADDING, ends - PADDING


def _with_word_gaps(text: U8, rules: Rules) -> U8:
    if not rules.dictionary_words:
        return text
    from termchurn.tokens.dictionary_words import with_word_gaps

    return with_word_gaps(text)


def _buffer(name: str, size: int) -> U8:
    """Fresh memory is slow, so each thread keeps its buffers for the next batch, unless they are huge."""
    if size > LARGEST_KEPT_BUFFER:
        return np.empty(size, np.uint8)
    if len(getattr(_buffers, name, ())) < size:
        setattr(_buffers, name, np.empty(size + size // 4, np.uint8))
    return getattr(_buffers, name)[:size]


def _pad(texts: Texts) -> U8:
    size = int(texts.offsets[-1] - texts.offsets[0]) + len(texts) + 2 * PADDING
    # The tokens take this buffer over, and need more room.
    text = _buffer("raw", TOKEN_GROWTH * size)[:size]
    text[:PADDING] = text[-PADDING:] = DOCUMENT_END
    end_documents(texts.data, texts.offsets, text)
    return text


def _clean(raw: U8, rules: Rules, rounds: list[Edits] | None = None) -> U8:
    """Adds what it replaces to `rounds`, if given."""
    facts = load_facts(rules)
    clean = _buffer("clean", NFC_GROWTH * len(raw))
    spans = _buffer("spans", 16 * STRETCHES_AT_ONCE).view(np.int64)
    stretches = _buffer("stretches", STRETCH_BYTES_AT_ONCE)
    read = written = 0
    while count := gather_stretches(raw, facts, read, spans, stretches):
        found = spans[: 2 * count]
        size = count + (found[1::2] - found[::2]).sum()
        cleaned = np.frombuffer(clean_stretches(stretches[:size].tobytes(), rules), np.uint8)
        if rounds is not None:
            rounds.append(Edits.of(found, stretches[:size], cleaned, written - read))
        written = replace_stretches(raw, read, found, cleaned, clean, written)
        read = int(found[-1])
    end = written + len(raw) - read
    clean[written:end] = raw[read:]
    return clean[:end]
