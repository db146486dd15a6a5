"""BM25, with Lucene's idf and constants. It ranks the documents of `find`, and those that `rewrite` learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from termchurn.corpus.kernels.postings import DOCUMENT, LENGTH, TF
from termchurn.corpus.search.postings import Postings, Stretch, Terms
from termchurn.native import F64, I64
from termchurn.questions.retrieve.query_words import topic_weights
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.run import Snapshot, remembered

K1, B = 1.2, 0.75

Count = TypeVar("Count", float, np.ndarray)


def saturated(tf: Count, relative_length: Count) -> Count:
    return tf * (K1 + 1) / (tf + K1 * (1 - B + B * relative_length))


@remembered
def _mean_length(snapshot: Snapshot) -> float:
    return snapshot.tokens / snapshot.documents


@dataclass(frozen=True)
class Counted:
    """Some terms, each as its forms, and their postings in a snapshot. A slice is only masked, and not counted."""

    snapshot: Snapshot
    forms: Sequence[Sequence[str]]
    postings: Postings

    @classmethod
    def of(cls, snapshot: Snapshot, forms: Sequence[Sequence[str]]) -> Self:
        return cls(snapshot, forms, Postings.of(corpus_of(snapshot), Terms(forms)))

    @property
    def idf(self) -> F64:
        return np.log(1 + (self.snapshot.documents - self.postings.df + 0.5) / (self.postings.df + 0.5))

    @property
    def topic_weights(self) -> F64:
        return topic_weights(self.postings.tf, self.postings.df, self.snapshot.documents)


@dataclass(frozen=True)
class Ranking:
    """The documents by the sum of their scores for some lists of terms. Each list comes with its terms' weights."""

    snapshot: Snapshot
    weighted: Sequence[tuple[Counted, F64]]
    left_out: int | None = None

    def best(self, count: int | None) -> tuple[I64, F64]:
        """The doc_ids and scores of the `count` best documents, or of all that have a term. Ties go by doc_id."""
        size = 1 + max(int(counted.postings.rows[:, DOCUMENT].max(initial=0)) for counted, _ in self.weighted)
        scores = np.zeros(size)
        for counted, weights in self.weighted:
            strengths = (weights * counted.idf)[counted.postings.numbers]
            rows = counted.postings.rows
            gains = saturated(rows[:, TF].astype(float), rows[:, LENGTH] / _mean_length(self.snapshot))
            scores += np.bincount(rows[:, DOCUMENT], strengths * gains, size)
        if self.left_out is not None and self.left_out < size:
            scores[self.left_out] = 0
        doc_ids = np.flatnonzero(scores > 0)
        if count and count < len(doc_ids):
            doc_ids = doc_ids[scores[doc_ids] >= np.partition(scores[doc_ids], -count)[-count]]
        doc_ids = doc_ids[np.argsort(-scores[doc_ids], kind="stable")[:count]]
        return doc_ids, scores[doc_ids]

    def passage(self, doc_id: int, width: int) -> Stretch:
        """The `width` words of a document where the terms are thickest."""
        return Stretch.whole(corpus_of(self.snapshot), doc_id).thickest(*self._strong_terms, width)

    @cached_property
    def _strong_terms(self) -> tuple[Terms, F64]:
        found = [
            (forms, strength)
            for counted, weights in self.weighted
            for forms, strength in zip(counted.forms, weights * counted.idf, strict=True)
            if strength
        ]
        return Terms([forms for forms, _ in found]), np.array([strength for _, strength in found])
