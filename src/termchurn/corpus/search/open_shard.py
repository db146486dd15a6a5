"""One shard of a run, open for searching: its files, each verified when first needed, and the text at its positions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.cache import is_intact
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.search.word_filter import WordFilter, hashes_of
from termchurn.corpus.shards.index import Index
from termchurn.corpus.shards.original_text import Wording
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.stored import Stored
from termchurn.errors import UsageError
from termchurn.native import I64, U8

BREAK_SIGN = "|"

File = TypeVar("File", bound=Stored)


class MissingShard(UsageError):
    """As where only the database of a store was passed on."""


@dataclass(eq=False)
class Part:
    """Its documents have the `doc_id`s from `first_document` on. A lean part has no wording, and no index on disk."""

    path: Path
    first_document: int
    documents: int
    is_lean: bool

    @cached_property
    def shard(self) -> Shard:
        return self._verified(Shard)

    @cached_property
    def index(self) -> Index:
        return Index.of_words(self.shard) if self.is_lean else self._verified(Index)

    @cached_property
    def wording(self) -> Wording:
        return self._verified(Wording)

    @cached_property
    def spelling(self) -> tuple[U8, I64]:
        return self.shard.spelling()

    @cached_property
    def word_filter(self) -> WordFilter:
        """It is held in memory, so asking it maps no page."""
        found = WordFilter(hashes_of(*self.spelling))
        self.shard.release()
        return found

    def _verified(self, kind: type[File]) -> File:
        path = self.path.with_suffix(kind.SUFFIX)
        try:
            if is_intact(path):
                return kind.read(path)
        except OSError:
            pass
        raise MissingShard(
            f"The answer needs {path}, which is missing or damaged. "
            "Run termchurn again on the same inputs and store, and ask the newest run."
        )

    def release(self) -> None:
        """See `Stored.release`."""
        for name in ("shard", "index", "wording"):
            if name in vars(self):
                getattr(self, name).release()

    def extent(self, documents: np.ndarray) -> tuple[I64, I64]:
        """The position of each document's first token, and of the break that ends it."""
        ends, tokens = self.shard.ends, self.shard.tokens
        firsts = np.where(documents > 0, ends[documents - 1], 0)
        # Each record with no token has left a break before the next document.
        early = np.arange(len(firsts))
        while len(early := early[tokens[firsts[early]] == BREAK]):
            firsts[early] += 1
        return firsts, ends[documents] - 1

    def spelled(self, starts: I64, stops: I64, breaks: bool = True, backwards: bool = False) -> pa.Array:
        """The tokens of each range with spaces between them, and `BREAK_SIGN` for each break if `breaks`."""
        offsets = np.concatenate([[0], np.cumsum(stops - starts)])
        places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], stops - starts)
        positions = (
            np.repeat(stops - 1, stops - starts) - places if backwards else places + starts.repeat(stops - starts)
        )
        ids = self.shard.tokens[positions]
        if not breaks:
            offsets = np.concatenate([[0], np.cumsum(ids != BREAK)])[offsets]
            ids = ids[ids != BREAK]
        words = self.shard.words.take(ids)
        if not ids.all():
            words = pc.if_else(ids == BREAK, BREAK_SIGN, words)
        return pc.binary_join(pa.LargeListArray.from_arrays(offsets, words), pa.scalar(" ", words.type))

    def word_numbers(self, positions: I64, documents: np.ndarray) -> I64:
        """How many words its document has before each position."""
        numbers = np.empty(len(positions), np.int64)
        for document, chosen in by_document(documents):
            first = self.shard.ends[document - 1] if document else 0
            breaks = np.flatnonzero(self.shard.tokens[first : positions[chosen].max()] == BREAK)
            numbers[chosen] = positions[chosen] - first - breaks.searchsorted(positions[chosen] - first)
        return numbers


def by_document(documents: np.ndarray) -> Iterator[tuple[int, I64]]:
    """Each distinct document in order, and where it stands in the array."""
    order = np.argsort(documents, kind="stable")
    distinct, firsts = np.unique(documents[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False)
