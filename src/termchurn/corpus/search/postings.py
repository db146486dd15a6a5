"""The terms of a ranking in a corpus: the documents that hold them, and each document's best stretch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from termchurn.corpus.kernels import postings
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.lookup import find_words
from termchurn.corpus.kernels.pairs import BEFORE_BREAK
from termchurn.corpus.search.hits import Corpus
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.shards.index import Index
from termchurn.corpus.shards.original_text import readable
from termchurn.corpus.shards.strings import Strings
from termchurn.corpus.shards.vocabulary import word_keys
from termchurn.native import F64, I64, U32, Rows
from termchurn.settings import Settings
from termchurn.tokens import counted_spans, plain_text


class Terms:
    """A term has one or more forms, which count as one. A form is a word, or words with spaces between them."""

    def __init__(self, terms: Sequence[Sequence[str]]) -> None:
        phrases = [form.split(" ") for forms in terms for form in forms]
        self.count = len(terms)
        self.owners: I64 = np.arange(len(terms)).repeat([len(forms) for forms in terms])
        self.edges: I64 = np.cumsum([0, *map(len, phrases)])
        words = Strings.of([word for phrase in phrases for word in phrase])
        self._words = words.text, words.offsets, word_keys(words.text, words.offsets)

    @cached_property
    def single_words(self) -> tuple[I64, I64]:
        """For each form of one word, its place in `ids_in`, and its term."""
        is_single = np.diff(self.edges) == 1
        return self.edges[:-1][is_single], self.owners[is_single]

    def ids_in(self, part: Part) -> U32:
        """The id of each word of each form, or `BREAK`."""
        ids = np.empty(self.edges[-1], np.uint32)
        find_words(*self._words, *part.word_bytes, part.index.word_keys, ids)
        return ids


@dataclass(frozen=True)
class Postings:
    """A row for each term and each document that has it: the term's number, the doc_id, its tf and its tokens."""

    rows: Rows
    terms: int

    @classmethod
    def of(cls, corpus: Corpus, terms: Terms) -> Self:
        found = [np.empty((0, postings.POSTING_WIDTH), np.uint32)]
        for part, mask in corpus.masked_parts if terms.count else ():
            shard, ids = part.shard, terms.ids_in(part)
            if most_rows := sum(shard.df[ids].tolist()):
                rows, index = np.empty((most_rows, postings.POSTING_WIDTH), np.uint32), _with_positions(part)
                text = shard.tokens, shard.ends, shard.lengths, shard.tf, index.positions, index.section[0], mask
                strides = 1 + ((len(shard.tokens) - 1) >> postings.STRIDE_BITS)
                scratch = np.empty(strides, np.int64), np.empty(part.documents, np.int64)
                size = postings.list_postings(
                    *text, ids, terms.edges, terms.owners, part.first_document, *scratch, rows
                )
                found.append(rows[:size].copy())
        return cls(np.concatenate(found), terms.count)

    @cached_property
    def numbers(self) -> I64:
        """Each row's term."""
        return self.rows[:, postings.TERM].astype(np.int64)

    @cached_property
    def tf(self) -> np.ndarray:
        return np.bincount(self.numbers, self.rows[:, postings.TF], self.terms)

    @cached_property
    def df(self) -> I64:
        return np.bincount(self.numbers, minlength=self.terms)


def _with_positions(part: Part) -> Index:
    """The part's index. A lean part keeps none, so one is built for this call."""
    return Index.of(part.shard, BEFORE_BREAK) if part.is_lean else part.index


@dataclass(frozen=True)
class Stretch:
    """Some words of a document in a row, as ids of its part. `start` counts the words before them."""

    part: Part
    document: int
    start: int
    ids: U32

    @classmethod
    def whole(cls, corpus: Corpus, doc_id: int) -> Self:
        part, document = corpus.locate(doc_id)
        shard = part.shard
        tokens = shard.tokens[shard.ends[document - 1] if document else 0 : shard.ends[document]]
        return cls(part, document, 0, tokens[tokens != BREAK])

    def thickest(self, terms: Terms, strengths: F64, width: int) -> Self:
        """The `width` words that have the most and the strongest terms. A phrase adds nothing to its words."""
        places, owners = terms.single_words
        term_of_id = np.zeros(len(self.part.shard.tf), np.uint32)
        term_of_id[terms.ids_in(self.part)[places]] = 1 + owners
        counts = np.zeros(1 + terms.count, np.int64)
        start = postings.thickest_stretch(term_of_id[self.ids], np.append(0, strengths), width, counts)
        return replace(self, start=self.start + start, ids=self.ids[start : start + width])

    def word_counts(self) -> dict[str, int]:
        ids, counts = np.unique(self.ids, return_counts=True)
        return dict(zip(self.part.shard.words.take(ids).to_pylist(), counts.tolist(), strict=True))

    def text(self, settings: Settings) -> str:
        """The original text or, where none is kept, the tokens."""
        shard = self.part.shard
        if self.part.is_lean:
            return plain_text(" ".join(shard.words.take(self.ids).to_pylist()), settings)
        [text] = self.part.original_text.texts([self.document])
        starts, ends = counted_spans(text, shard.lengths[self.document], settings)
        return readable(text[starts[self.start] : ends[self.start + len(self.ids) - 1]])
