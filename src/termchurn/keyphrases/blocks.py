"""Cuts a shard into blocks of documents that are tagged at once, and reads their capitals from the text."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards import Shard
from termchurn.corpus.wording import Wording, readable
from termchurn.keyphrases.constants import TOKENS_AT_ONCE
from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.text.kernels.constants import BREAK_BYTE
from termchurn.text.tokenizer import token_spans

log = logging.getLogger("termchurn")


@dataclass(frozen=True)
class Block:
    """Each array has an element for each token or break. It ends with a break, so index -1 is one too.

    `documents` numbers them in the shard. `places` is how far into its document each stands, and `sizes` how long
    that is. `inner_capitals` marks words such as NATO and iPhone.
    """

    tokens: I64
    documents: I64
    places: I64
    sizes: I64
    capitals: np.ndarray
    inner_capitals: np.ndarray


def blocks(shard: Shard, wording: Wording | None, settings: Settings) -> Iterator[Block]:
    """Without a wording, no word has a capital."""
    edges = np.concatenate([[0], shard.ends]).astype(np.int64)
    first = 0
    while first < len(shard.ends):
        start = edges[first]
        stop = max(first + 1, int(edges.searchsorted(start + TOKENS_AT_ONCE, "right")) - 1)
        sizes = np.diff(edges[first : stop + 1])
        if sizes[0] > TOKENS_AT_ONCE:
            log.warning(f"A document has {shard.lengths[first]:,} tokens. Its tags come from its beginning only.")
            sizes[0] = TOKENS_AT_ONCE
        tokens = shard.tokens[start : start + sizes.sum()].astype(np.int64)
        tokens[-1] = BREAK
        documents = np.arange(first, stop).repeat(sizes)
        capitals = np.zeros((2, len(tokens)), bool)
        if wording is not None:
            text = bytes([BREAK_BYTE]).join(wording.texts(first + np.flatnonzero(shard.lengths[first:stop])))
            capitals[:, tokens != BREAK] = _capitals(text, int(np.count_nonzero(tokens)), settings)
        yield Block(
            tokens, documents, start + np.arange(len(tokens)) - edges[documents], sizes.repeat(sizes), *capitals
        )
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
