"""Cuts a shard into blocks of documents that are tagged at once, and reads their capitals from the text."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards.original_text import OriginalText, readable
from termchurn.corpus.shards.shard import Shard
from termchurn.keyphrases.constants import MOST_CUT_TEXT_BYTES, TOKENS_AT_ONCE
from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.tokens import token_spans
from termchurn.tokens.kernels.constants import BREAK_BYTE

log = logging.getLogger("termchurn")


@dataclass(frozen=True)
class Block:
    """Each array has an element for each token or break. It ends with a break, so index -1 is one too.

    `documents` numbers them in the shard. `places` is how many words its document has before each, and `sizes` how
    many in all. `inner_capitals` marks words such as NATO and iPhone.
    """

    tokens: I64
    documents: I64
    places: I64
    sizes: I64
    capitals: np.ndarray
    inner_capitals: np.ndarray


def blocks(shard: Shard, original_text: OriginalText | None, settings: Settings) -> Iterator[Block]:
    """Without the original text, no word has a capital."""
    edges = np.concatenate([[0], shard.ends]).astype(np.int64)
    first = 0
    while first < len(shard.ends):
        start = edges[first]
        stop = max(first + 1, int(edges.searchsorted(start + TOKENS_AT_ONCE, "right")) - 1)
        sizes = np.diff(edges[first : stop + 1])
        if is_cut := sizes[0] > TOKENS_AT_ONCE:
            log.warning(f"A document has {shard.lengths[first]:,} tokens. Its tags come from its beginning only.")
            sizes[0] = TOKENS_AT_ONCE
        tokens = shard.tokens[start : start + sizes.sum()].astype(np.int64)
        tokens[-1] = BREAK
        documents = np.arange(first, stop).repeat(sizes)
        capitals = np.zeros((2, len(tokens)), bool)
        if original_text is not None:
            text = bytes([BREAK_BYTE]).join(original_text.texts(first + np.flatnonzero(shard.lengths[first:stop])))
            if is_cut and len(text) > MOST_CUT_TEXT_BYTES:
                text = text[: text.rfind(b" ", 0, MOST_CUT_TEXT_BYTES) + 1]
            words = np.flatnonzero(tokens != BREAK)
            found = _capitals(text, len(words), settings)
            capitals[:, words[: len(found[0])]] = found
        # Breaks are not counted, since an empty document leaves its own to the next.
        words_before = np.concatenate([[0], np.cumsum(tokens != BREAK)])
        at_start, at_end = words_before[sizes.cumsum() - sizes], words_before[sizes.cumsum()]
        places = words_before[:-1] - at_start.repeat(sizes)
        yield Block(tokens, documents, places, (at_end - at_start).repeat(sizes), *capitals)
        first = stop


def _capitals(text: bytes, count: int, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """For the first `count` tokens: whether each starts with a capital, and whether it has another."""
    starts, ends = (offsets[:count] for offsets in token_spans(text, settings))
    text = text[: ends.max(initial=0)]
    # In UTF-8, each byte but those of the form 10xxxxxx starts a character.
    characters = np.flatnonzero(np.frombuffer(text, np.uint8) >> 6 != 0b10)
    capitals = characters[np.strings.isupper(np.frombuffer(readable(text).encode("utf-32-le"), "<U1"))]
    before, with_first, with_all = (capitals.searchsorted(offsets) for offsets in (starts, starts + 1, ends))
    return with_first > before, with_all > with_first
