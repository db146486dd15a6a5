"""One shard of a run, open for searching: its files, each opened when first needed, and the text at its positions."""

import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.lookup import find_words
from termchurn.corpus.kernels.pairs import POSITION_BYTES
from termchurn.corpus.shards.array_file import damaged, first_not_below
from termchurn.corpus.shards.index import Index
from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.stored import Stored
from termchurn.folder import EARLIER_SHARD_NAME
from termchurn.native import I64, LOW, U8, U32, U64

BREAK_SIGN = "|"
# So many parts, of some 7 MB each, stay in memory between questions.
OPEN_PARTS = 64
# For more words than this, it is quicker to read the whole vocabulary than to look each one up.
FEW_WORDS = 6

File = TypeVar("File", bound=Stored)

# In the order in which they were opened.
_open_parts: "weakref.WeakKeyDictionary[Part, None]" = weakref.WeakKeyDictionary()
_opening = threading.RLock()


@dataclass(frozen=True)
class Column:
    """An id for each position of a shard, and the text of each id. A break has the id 0."""

    ids: np.ndarray
    values: pa.Array


@dataclass(eq=False)
class Part:
    """An open shard, whose `doc_id`s start at `first_document`. A lean one has no text, and no index on disk."""

    path: Path
    first_document: int
    documents: int
    is_lean: bool
    _files: dict[type[Stored], Stored] = field(default_factory=dict, repr=False)
    _last_ids: tuple[tuple[bytes, ...], U32] = field(default=((), np.empty(0, np.uint32)), repr=False)

    @property
    def shard(self) -> Shard:
        return self.file(Shard)

    @property
    def index(self) -> Index:
        return self.file(Index)

    @property
    def original_text(self) -> OriginalText:
        return self.file(OriginalText)

    @property
    def word_bytes(self) -> tuple[U8, I64]:
        return self.shard.word_bytes()

    def file(self, kind: type[File]) -> File:
        """One of the shard's files. It stays open until the part is released, or many other parts are opened."""
        if (found := self._files.get(kind)) is None:
            with _opening:
                _open_parts[self] = None
                if len(_open_parts) > OPEN_PARTS:
                    next(iter(_open_parts)).release()
            found = self._files[kind] = self._read(kind)
        return cast(File, found)

    def _read(self, kind: type[Stored]) -> Stored:
        if kind is Index and self.is_lean:
            return Index.of_words(self.shard)
        found = kind.read(self.path)
        if not EARLIER_SHARD_NAME.fullmatch(self.path.stem):
            return found
        # The checksums of earlier formats do not cover the name, so another shard's file is told by its sizes.
        if isinstance(found, Index):
            is_own = len(found.positions) == POSITION_BYTES * len(self.shard.tokens)
            found = replace(Index.of_words(self.shard), section=found.section, positions=found.positions)
        else:
            is_own = len(found.column("ends" if kind is Shard else "starts")) == self.documents
        if not is_own:
            raise damaged(self.path.with_suffix(kind.SUFFIX))
        return found

    def release(self) -> None:
        """Let go of what was read, so that a pass over many parts holds only one. It can be read again."""
        with _opening:
            _open_parts.pop(self, None)
            self._files = {}

    def ids_of(self, text: U8, offsets: I64, keys: U64) -> U32:
        """The id here of each of some words that lie end to end, or `BREAK`. `keys` are their `word_keys`."""
        if len(keys) > FEW_WORDS:
            find_words(
                text, offsets, keys, *self.word_bytes, self.index.word_keys, ids := np.empty(len(keys), np.uint32)
            )
            return ids
        # A question often goes through the parts twice with the same words, and need not open those that lack one.
        asked, (last_asked, ids) = (text[: offsets[-1]].tobytes(), offsets.tobytes()), self._last_ids
        if asked != last_asked:
            self._last_ids = asked, (ids := self._looked_up(text, offsets, keys))
        return ids

    def _looked_up(self, text: U8, offsets: I64, keys: U64) -> U32:
        ids = np.zeros(len(keys), np.uint32)
        own_keys, shard = self.index.column("word_keys"), self.shard
        own_text, own_offsets = shard.column("words.text"), shard.column("words.offsets")
        for key in keys.tolist():
            if (number := key & LOW) == BREAK:
                continue
            word = text[offsets[number] : offsets[number + 1]].tobytes()
            place = first_not_below(own_keys, key - number, 0, len(own_keys))
            while place < len(own_keys) and (other := int(own_keys[place])) <= key | LOW:
                if own_text[own_offsets[other & LOW] : own_offsets[(other & LOW) + 1]].tobytes() == word:
                    ids[number] = other & LOW
                place += 1
        return ids

    def extent(self, documents: np.ndarray) -> tuple[I64, I64]:
        """The position of each document's first token, and of the break that ends it."""
        ends, tokens = self.shard.ends, self.shard.tokens
        firsts = np.where(documents > 0, ends[documents - 1], 0)
        # Each record with no token has left a break before the next document.
        early = np.arange(len(firsts))
        while len(early := early[tokens[firsts[early]] == BREAK]):
            firsts[early] += 1
        return firsts, ends[documents] - 1

    def token_text(self, starts: I64, stops: I64, breaks: bool = True, column: Column | None = None) -> pa.Array:
        """The tokens of each range with spaces between them, and `BREAK_SIGN` for each break if `breaks`."""
        import pyarrow.compute as pc

        offsets = np.concatenate([[0], np.cumsum(stops - starts)])
        places = np.arange(offsets[-1]) - np.repeat(offsets[:-1], stops - starts)
        column = column or Column(self.shard.tokens, self.shard.words.arrow)
        ids = column.ids[places + starts.repeat(stops - starts)]
        if not breaks:
            offsets = np.concatenate([[0], np.cumsum(ids != BREAK)])[offsets]
            ids = ids[ids != BREAK]
        words = column.values.take(ids)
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
