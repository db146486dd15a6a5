"""The `words` tokeniser: gives its kernels their memory, and calls them in order."""

import functools
import threading

import numpy as np

from termchurn.native import I64, U8
from termchurn.settings import Settings
from termchurn.text.kernels.characters import (
    DOCUMENT_END,
    NEWLINE,
    PADDING,
    PARAGRAPH_END,
    PUNCTUATION,
    SENTENCE_END,
    TAB,
)
from termchurn.text.kernels.clean import end_documents, gather_stretches, replace_stretches
from termchurn.text.kernels.constants import BREAK_BYTE
from termchurn.text.kernels.tokens import write_tokens
from termchurn.text.texts import Texts
from termchurn.text.tokenizer.cleaning import clean_stretches
from termchurn.text.tokenizer.facts_cache import load_facts
from termchurn.text.tokenizer.offsets import Edits, raw_places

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

_buffers = threading.local()


def tokenize_words(texts: Texts, settings: Settings) -> Texts:
    """Needs memory for a copy of the text and for the tokens. Room for the worst case is reserved, but untouched."""
    facts = load_facts()
    text = _clean(_pad(texts), facts)
    tokens, offsets = _buffer("raw", 2 * len(text)), np.empty(len(texts) + 1, np.int64)
    write_tokens(text, facts, BREAKING[settings.breaks], settings.links == "keep", tokens, offsets, offsets[:0])
    return Texts(tokens[: offsets[-1]], offsets)


def word_spans(document: bytes, settings: Settings) -> tuple[I64, I64]:
    facts, raw = load_facts(), _pad(Texts.of([document]))
    replaced: list[Edits] = []
    text = _clean(raw, facts, replaced)
    tokens, offsets = _buffer("tokens", 2 * len(text)), np.empty(2, np.int64)
    spans = _buffer("places", 16 * len(text)).view(np.int64)
    noted = write_tokens(text, facts, BREAKING[settings.breaks], settings.links == "keep", tokens, offsets, spans)
    starts, ends = spans[:noted:2], spans[1:noted:2]
    if replaced:
        edits = Edits(np.concatenate([some.raw for some in replaced]), np.concatenate([s.clean for s in replaced]))
        clean = functools.cache(lambda stretch: clean_stretches(stretch + bytes([BREAK_BYTE]))[:-1])
        starts, ends = raw_places(starts, "start", edits, raw, clean), raw_places(ends, "end", edits, raw, clean)
    return starts - PADDING, ends - PADDING


def _buffer(name: str, size: int) -> U8:
    """Fresh memory is slow, so each thread keeps its buffers for the next batch, unless they are huge."""
    if size > LARGEST_KEPT_BUFFER:
        return np.empty(size, np.uint8)
    if len(getattr(_buffers, name, ())) < size:
        setattr(_buffers, name, np.empty(size + size // 4, np.uint8))
    return getattr(_buffers, name)[:size]


def _pad(texts: Texts) -> U8:
    size = int(texts.offsets[-1] - texts.offsets[0]) + len(texts) + 2 * PADDING
    # The tokens take this buffer over, and need twice the room.
    text = _buffer("raw", 2 * size)[:size]
    text[:PADDING] = text[-PADDING:] = DOCUMENT_END
    end_documents(texts.data, texts.offsets, text)
    return text


def _clean(raw: U8, facts: I64, replaced: list[Edits] | None = None) -> U8:
    """Adds what it replaces to `replaced`, if given."""
    clean = _buffer("clean", NFC_GROWTH * len(raw))
    spans = _buffer("spans", 16 * STRETCHES_AT_ONCE).view(np.int64)
    stretches = _buffer("stretches", STRETCH_BYTES_AT_ONCE)
    read = written = 0
    while count := gather_stretches(raw, facts, read, spans, stretches):
        found = spans[: 2 * count]
        size = count + (found[1::2] - found[::2]).sum()
        cleaned = np.frombuffer(clean_stretches(stretches[:size].tobytes()), np.uint8)
        if replaced is not None:
            replaced.append(Edits.of(found, stretches[:size], cleaned, written - read))
        written = replace_stretches(raw, read, found, cleaned, clean, written)
        read = int(found[-1])
    end = written + len(raw) - read
    clean[written:end] = raw[read:]
    return clean[:end]
