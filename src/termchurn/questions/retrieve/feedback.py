"""Pseudo-relevance feedback: the documents that BM25 ranks best for some terms, and the words that they share."""

import heapq
import math
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.search.query import Query
from termchurn.native import F64
from termchurn.questions.retrieve.query_words import is_function_word, weighed
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.run import Snapshot

# BM25's usual constants, which are also Lucene's.
K1, B = 1.2, 0.75
BEST_DOCUMENTS, PASSAGE_TOKENS = 10, 200
# A word of just one of them is that document's subject, and not the query's.
LEAST_SHARING = 2


def telling_words(snapshot: Snapshot, terms: dict[str, float]) -> dict[str, float]:
    """The content words that the best passages share, in order.

    Each has its weight, times the sum over the passages of its BM25 score divided by the document's rank.
    """
    doc_ids, strengths = _best_documents(snapshot, terms)
    presence: dict[str, float] = defaultdict(float)
    sharing: Counter[str] = Counter()
    for rank, doc_id in enumerate(doc_ids, 1):
        passage = Counter(_best_passage(*corpus_of(snapshot).locate(doc_id), strengths))
        sharing.update(passage.keys())
        for word, tf in passage.items():
            presence[word] += _saturated(tf, relative_length=1) / rank
    shared = {
        word
        for word, count in sharing.items()
        if count >= LEAST_SHARING and any(map(str.isalpha, word)) and not is_function_word(snapshot, word)
    }
    known = sorted(weighed(snapshot, shared).items())
    return {word: facts.weight * _idf(snapshot, facts.df) * presence[word] for word, facts in known}


def _best_documents(snapshot: Snapshot, terms: dict[str, float]) -> tuple[list[int], dict[str, float]]:
    """The `doc_id`s, best first, and each term's weight times its idf. A term of several words is a phrase."""
    corpus = corpus_of(snapshot)
    scores: dict[Part, F64] = {}
    strengths, usual_length = {}, snapshot.run.tokens / snapshot.run.documents
    for term, weight in terms.items():
        hits = corpus.hits(Query.of([term.split(" ")]))
        postings = [(found.part, *np.unique(found.documents, return_counts=True)) for found in hits]
        strengths[term] = weight * _idf(snapshot, sum(len(documents) for _, documents, _ in postings))
        for part, documents, tf in postings:
            if part not in scores:
                scores[part] = np.zeros(part.documents)
            scores[part][documents] += strengths[term] * _saturated(tf, part.shard.lengths[documents] / usual_length)
    leaders = (
        (-values[document], part.first_document + document)
        for part, values in scores.items()
        for document in np.argsort(-values, kind="stable")[:BEST_DOCUMENTS].tolist()
        if values[document]
    )
    return [doc_id for _, doc_id in heapq.nsmallest(BEST_DOCUMENTS, leaders)], strengths


def _best_passage(part: Part, document: int, strengths: dict[str, float]) -> list[str]:
    """The words of the stretch in which the terms are thickest. A long document is about many other things too."""
    [first], [last] = part.extent(np.array([document]))
    tokens = part.shard.tokens[first:last]
    tokens = tokens[tokens != BREAK]
    distinct, numbers = np.unique(tokens, return_inverse=True)
    of_words = np.array([strengths.get(word, 0) for word in part.shard.words.take(distinct).to_pylist()])
    # A peaked window puts the hits in the middle of the passage.
    start = int(np.convolve(of_words[numbers], np.bartlett(PASSAGE_TOKENS), "same").argmax()) - PASSAGE_TOKENS // 2
    start = max(0, min(start, len(tokens) - PASSAGE_TOKENS))
    return part.shard.words.take(tokens[start : start + PASSAGE_TOKENS]).to_pylist()


def _idf(snapshot: Snapshot, df: int) -> float:
    return math.log(1 + (snapshot.run.documents - df + 0.5) / (df + 0.5))


def _saturated(tf: Any, relative_length: Any) -> Any:
    """For numbers or arrays."""
    return tf * (K1 + 1) / (tf + K1 * (1 - B + B * relative_length))
