"""A run's shards as one corpus, of which a slice is a mask, and the hits of patterns in it."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels import matching
from termchurn.corpus.kernels.lookup import find_words
from termchurn.corpus.parts import Part
from termchurn.corpus.query import Query
from termchurn.errors import UsageError
from termchurn.native import I64, U8, U32, Rows

# The comparisons that one pattern may take: for each token, for each shard, and for the corpus beyond those.
WORK_PER_TOKEN, WORK_PER_SHARD, WORK_IN_ALL = 50, 1_000_000, 500_000_000

# A search with this many hits in a shard has read much of it, and lets go of its pages.
RELEASE_FROM_HITS = 200

_ALL = np.empty(0, np.uint8)
_NO_HITS = np.empty((0, 3), np.uint32)


@dataclass(frozen=True)
class Hits:
    """Some hits in one part. A row is a hit's first position, the one after its last, and its document in the part."""

    part: Part
    rows: Rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | np.ndarray) -> Self:
        return replace(self, rows=self.rows[chosen])

    @property
    def starts(self) -> I64:
        return self.rows[:, 0].astype(np.int64)

    @property
    def ends(self) -> I64:
        return self.rows[:, 1].astype(np.int64)

    @property
    def documents(self) -> I64:
        return self.rows[:, 2].astype(np.int64)

    @property
    def doc_ids(self) -> I64:
        return self.documents + self.part.first_document

    def in_context(self, width: int) -> dict[str, pa.Array]:
        """`left`, `match` and `right` as tokens, with up to `width` tokens or breaks of the document on each side."""
        (firsts, lasts), starts, ends = self.part.extent(self.documents), self.starts, self.ends
        return {
            "left": self.part.spelled(np.maximum(starts - width, firsts), starts),
            "match": self.part.spelled(starts, ends),
            "right": self.part.spelled(ends, np.minimum(ends + width, lasts)),
        }

    def windows(self, left: int, right: int, across_breaks: bool) -> I64:
        """How often each word of the shard is within reach of a hit."""
        shard = self.part.shard
        counts = np.zeros(len(shard.words), np.int64)
        matching.count_windows(shard.tokens, shard.ends, self.rows, left, right, across_breaks, counts)
        return counts


@dataclass(frozen=True)
class Corpus:
    """`doc_ids` are the documents of a slice, in order, or None for all. Threads may share it."""

    parts: Sequence[Part]
    doc_ids: I64 | None = None

    def only(self, doc_ids: I64) -> Self:
        """A slice, which shares the open files."""
        return replace(self, doc_ids=doc_ids)

    @cached_property
    def masked_parts(self) -> list[tuple[Part, U8]]:
        """The parts that hold a document of the slice, each with its mask, which is empty if it holds no others."""
        if self.doc_ids is None:
            return [(part, _ALL) for part in self.parts]
        found = []
        for part in self.parts:
            low, high = self.doc_ids.searchsorted([part.first_document, part.first_document + part.documents])
            mask = np.zeros(part.documents, np.uint8)
            mask[self.doc_ids[low:high] - part.first_document] = 1
            if high > low:
                found.append((part, _ALL if mask.all() else mask))
        return found

    def locate(self, doc_id: int) -> tuple[Part, int]:
        """A document's part, and its number there."""
        part = self.parts[bisect.bisect_right(self.parts, doc_id, key=lambda part: part.first_document) - 1]
        return part, doc_id - part.first_document

    def texts(self, doc_ids: Iterable[int]) -> Iterator[bytes]:
        """See `Wording.texts`. It is fastest in order of `doc_id`."""
        for part, located in groupby(map(self.locate, doc_ids), key=lambda found: found[0]):
            yield from part.wording.texts(document for _, document in located)
            part.wording.release()

    def count(self, query: Query) -> tuple[I64, I64]:
        """Each pattern's tf and df."""
        search = _Search(query, len(self.parts))
        for part, mask in self.masked_parts:
            search.visit(part, mask, with_hits=False)
        return search.tf, search.df

    def hits(self, query: Query) -> Iterator[Hits]:
        """Those of a query of one pattern, in the corpus's order, for each part that has any."""
        search = _Search(query, len(self.parts))
        for part, mask in self.masked_parts:
            if len(rows := search.visit(part, mask, with_hits=True)):
                yield Hits(part, rows)
                if len(rows) >= RELEASE_FROM_HITS:
                    part.release()


class _Search:
    """A query on its way through the parts: its counts so far, and scratch that grows to suit the largest."""

    def __init__(self, query: Query, parts: int) -> None:
        self._query, self._allowance = query, WORK_PER_SHARD + WORK_IN_ALL // parts
        self._spelling = query.words.text, query.words.offsets, query.order
        self._ids: U32 = np.empty(len(query.order), np.uint32)
        self._bitmap, self._classes, self._hits = np.empty(0, np.int64), np.empty(0, np.uint32), _NO_HITS
        self._scratch = np.empty(3 + 2 * (query.slack + 1), np.int64)
        self.tf, self.df = np.zeros((2, len(query)), np.int64)

    def visit(self, part: Part, mask: U8, with_hits: bool) -> Rows:
        query, shard, index, size = self._query, part.shard, part.index, len(part.shard.tokens)
        if 64 * len(self._bitmap) < size:
            self._bitmap = np.zeros(size // 32 + 1, np.int64)
        if query.has_classes and len(self._classes) < len(shard.tf):
            self._classes = np.zeros(2 * len(shard.tf), np.uint32)
        if with_hits and len(self._hits) < size:
            # Room for a hit a token. Memory that is never written costs nothing.
            self._hits = np.empty((size + size // 4, 3), np.uint32)

        find_words(*self._spelling, *part.spelling, index.word_order, self._ids)
        text = shard.tokens, shard.ends, shard.tf, shard.df, index.positions, index.section[0], mask, self._ids
        patterns = (
            query.steps,
            query.edges,
            query.owners,
            query.members,
            query.across_breaks,
            self._allowance + WORK_PER_TOKEN * size,
        )
        scratch = self._classes, self._bitmap, self._scratch, np.full(part.documents, -1)
        count = matching.find_hits(*text, *patterns, *scratch, self.tf, self.df, self._hits)
        if count == matching.TOO_COSTLY:
            raise UsageError(
                "The pattern is too costly: it fits too many places in too many ways. "
                "Add a rarer word, or use fewer and narrower gaps."
            )
        if query.has_classes or len(self.tf) > 1 or part.is_lean:
            part.release()
        rows = self._hits[:count]
        return rows.copy() if len(query.owners) == 1 else rows[rows[:, 0].argsort()]
