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
from termchurn.corpus.search.index_reader import IndexReader
from termchurn.corpus.search.open_shard import OPEN_PARTS, Column, Part
from termchurn.corpus.search.phrase_list import PhraseList
from termchurn.corpus.search.query import Query
from termchurn.corpus.search.small_query import MOST_READINGS, SmallQuery
from termchurn.corpus.search.token_tests import Tested, tested
from termchurn.errors import UsageError
from termchurn.native import I64, U8, U32, Rows

# The comparisons that one pattern may take: for each token, for each shard, and for the corpus beyond those.
WORK_PER_TOKEN, WORK_PER_SHARD, WORK_IN_ALL = 50, 1_000_000, 500_000_000

# For a word that is one token in this many, a scan of the tokens is quicker than listing its hits.
COMMON_WORD_SPACING = 100

_ALL = _NO_POSITIONS = np.empty(0, np.uint8)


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
            "left": self.part.token_text(np.maximum(starts - width, firsts), starts),
            "match": self.part.token_text(starts, ends),
            "right": self.part.token_text(ends, np.minimum(ends + width, lasts)),
        }

    def windows(self, column: Column, left: int, right: int, across_breaks: bool) -> I64:
        """How often each id of the column is within reach of a hit."""
        ids, counts = column.ids.astype(np.uint32, copy=False), np.zeros(len(column.values), np.int64)
        matching.count_windows(ids, self.part.shard.ends, self.rows, left, right, across_breaks, counts)
        return counts


@dataclass(frozen=True)
class Corpus:
    """The open shards of a run. `doc_ids` are a slice's documents, in order, or None for all. Threads may share it."""

    parts: Sequence[Part]
    doc_ids: I64 | None = None

    def only(self, doc_ids: I64) -> Self:
        """A slice, which shares the open files."""
        return replace(self, doc_ids=doc_ids)

    @cached_property
    def masked_parts(self) -> list[tuple[Part, U8]]:
        """Each part that has a document of the slice, with a mask of those. The mask is empty if all are in it."""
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
        """The original text of each document, as `OriginalText.texts` gives it. Sorted doc_ids are fastest."""
        for part, located in groupby(map(self.locate, doc_ids), key=lambda found: found[0]):
            yield from part.original_text.texts(document for _, document in located)
            part.release()

    def listed_doc_ids(self) -> Iterator[int]:
        """The doc_ids of all documents in the files that the run lists, with those that `run --where` left out."""
        for part in self.parts:
            yield from (part.first_document + np.flatnonzero(part.shard.lines)).tolist()

    def tokenized_documents(self, breaks: bool) -> Iterator[tuple[int, int, bytes]]:
        """The `doc_id`, the line and the tokens of each document, in order. See `Part.token_text`."""
        for part, mask in self.masked_parts:
            documents = np.flatnonzero(mask) if len(mask) else np.arange(part.documents)
            tokens = part.token_text(*part.extent(documents), breaks).cast(pa.large_binary()).to_pylist()
            doc_ids, lines = part.first_document + documents, part.shard.lines[documents]
            yield from zip(doc_ids.tolist(), lines.tolist(), tokens, strict=True)
            part.release()

    def count(self, query: Query) -> tuple[I64, I64]:
        """Each pattern's tf and df."""
        is_listed = query.are_phrases() & (len(query) > MOST_READINGS)
        phrases = PhraseList(query.only(is_listed))
        every, others = (_Search(own, self.parts, with_hits=False) for own in (query, query.only(~is_listed)))
        for part, mask in self._visited():
            if not (len(phrases.tf) and phrases.suits(part)):
                every.visit(part, mask)
                continue
            phrases.visit(part, mask)
            if len(others.tf):
                others.visit(part, mask)
        for chosen, counts in ((is_listed, phrases), (~is_listed, others)):
            every.tf[chosen] += counts.tf
            every.df[chosen] += counts.df
        return every.tf, every.df

    def hits(self, query: Query) -> Iterator[Hits]:
        """The hits of a query of one pattern, in the corpus's order, a part at a time."""
        search = _Search(query, self.parts, with_hits=True)
        for part, mask in self._visited():
            if count := search.visit(part, mask):
                yield Hits(part, search.hits[:count].copy())

    def document_counts(self, query: Query) -> Iterator[tuple[Part, I64]]:
        """For each part that has a hit of one pattern, the hits in each document. Those outside the slice may be 0."""
        search = _Search(query, self.parts, with_hits=True)
        is_one_word = len(query.steps) == 1 and query.are_phrases().all()
        for part, mask in self._visited():
            word = int(part.ids_of(*query.keyed_words)[query.members[0]]) if is_one_word else 0
            if word and COMMON_WORD_SPACING * int(part.shard.column("tf")[word]) > len(part.shard.column("tokens")):
                yield part, np.diff(np.flatnonzero(part.shard.tokens == word).searchsorted(part.shard.ends), prepend=0)
            elif count := search.visit(part, mask):
                yield part, np.bincount(search.hits[:count, 2], minlength=part.documents)

    def _visited(self) -> Iterator[tuple[Part, U8]]:
        for part, mask in self.masked_parts:
            try:
                yield part, mask
            finally:
                if len(self.parts) > OPEN_PARTS:
                    part.release()


class _Search:
    """A query on its way through the parts: its counts so far, and scratch that grows to suit the largest part."""

    def __init__(self, query: Query, parts: Sequence[Part], with_hits: bool) -> None:
        self._query, self._with_hits, self._room = query, with_hits, 0
        self._allowance = WORK_PER_SHARD + WORK_IN_ALL // len(parts)
        self._small = SmallQuery.of(query)
        self.tf, self.df = np.zeros((2, len(query)), np.int64)
        self._words = query.keyed_words

    def _make_room(self, tokens: int) -> None:
        """A shard has no more words, documents or hits than tokens. Memory that is never written costs nothing."""
        self._room = size = 2 * tokens
        self.hits: Rows = np.empty((size * self._with_hits, 3), np.uint32)
        classes = np.zeros(size * self._query.has_classes, np.uint32)
        bitmap, marked = np.zeros(size // 64 + 1, np.int64), np.zeros(size // 64**2 + 1, np.int64)
        ways, counted_for = np.empty(1 + 2 * (self._query.slack + 1), np.int64), np.empty(size, np.int64)
        self._scratch = classes, bitmap, marked, ways, counted_for

    def visit(self, part: Part, mask: U8) -> int:
        """Add the part's counts, and return how many of `hits` it has written."""
        ids = part.ids_of(*self._words)
        if self._small and not self._small.may_match(own_ids := ids.tolist()):
            return 0
        if (size := len(part.shard.column("tokens"))) > self._room:
            self._make_room(size)
        if self._small and len(part.index.column("fences")):
            reader = IndexReader(part)
            if self._small.phrases is not None:
                phrases = ([own_ids[word] for word in phrase] for phrase in self._small.phrases)
                return sum(self._look_up(part, mask, reader, *each) for each in enumerate(phrases))
            if (documents := self._small.candidates(reader, own_ids)) is not None:
                return self._match_documents(part, ids, documents[mask[documents] != 0] if len(mask) else documents)
        shard, index = part.shard, part.index
        text = shard.tokens, shard.ends, shard.tf, shard.df, index.positions, index.section[0], mask
        return self._match(text, tested(self._query, part, mask, ids), size)

    def _look_up(self, part: Part, mask: U8, reader: IndexReader, pattern: int, phrase: list[int]) -> int:
        if not all(phrase):
            return 0
        if len(phrase) == 1 and not len(mask) and not self._with_hits:
            self.tf[pattern] += part.shard.column("tf")[phrase[0]]
            self.df[pattern] += part.shard.column("df")[phrase[0]]
            return 0
        if not len(starts := reader.starts(phrase)):
            return 0
        documents = part.shard.ends.searchsorted(starts, "right")
        if len(mask):
            is_wanted = mask[documents] != 0
            starts, documents = starts[is_wanted], documents[is_wanted]
        self.tf[pattern] += len(starts)
        self.df[pattern] += np.count_nonzero(documents[1:] != documents[:-1]) + bool(len(documents))
        if not self._with_hits:
            return 0
        self.hits[: len(starts)] = np.column_stack([starts, starts + len(phrase), documents])
        return len(starts)

    def _match_documents(self, part: Part, ids: U32, documents: I64) -> int:
        """Read only these documents, and scan them as if they were a shard. No hit spans two documents."""
        if not len(documents):
            return 0
        shard, column = part.shard, part.shard.column("tokens")
        firsts, stops = np.where(documents, shard.ends[documents - 1], 0), shard.ends[documents]
        tokens = np.concatenate(
            [column[first:stop] for first, stop in zip(firsts.tolist(), stops.tolist(), strict=True)]
        )
        ends = (stops - firsts).cumsum()
        # With a mask, the kernel takes no count from `tf` or `df`.
        text = tokens, ends, shard.tf, shard.tf, _NO_POSITIONS, 0, np.ones(len(documents), np.uint8)
        count = self._match(text, tested(self._query, part, _ALL, ids), len(column))
        hits = self.hits[:count]
        hits[:, :2] += (stops - ends).astype(np.uint32)[hits[:, 2], None]
        hits[:, 2] = documents[hits[:, 2]]
        return count

    def _match(self, text: tuple[U32, I64, U32, U32, U8, int, U8], own: Tested, tokens: int) -> int:
        query, allowance = self._query, self._allowance + WORK_PER_TOKEN * tokens
        patterns = own.steps, query.edges, query.readings, own.members, own.variants, own.passes, query.across_breaks
        count = matching.find_hits(*text, own.ids, *patterns, allowance, *self._scratch, self.tf, self.df, self.hits)
        if count == matching.TOO_COSTLY:
            raise UsageError(
                "The pattern is too costly: it fits too many places in too many ways. "
                "Add a rarer word, or use fewer and narrower gaps."
            )
        return count
