"""Pseudo-relevance feedback: the words that the best documents for a query share."""

from collections import Counter, defaultdict

import numpy as np

from termchurn.native import F64
from termchurn.questions.retrieve.bm25 import Counted, Ranking, saturated
from termchurn.questions.retrieve.query_words import is_content_word

# A long document is about many other things too, so only a passage of it is read.
BEST_DOCUMENTS, PASSAGE_TOKENS = 10, 200
# A word of just one of them is that document's subject, and not the query's.
LEAST_SHARING = 2


def shared_words(ranking: Ranking) -> tuple[Counted, F64]:
    """The content words that the best passages share, and the strength of each.

    That is its weight, times the sum over the passages of its BM25 score divided by the document's rank.
    """
    presence: dict[str, float] = defaultdict(float)
    sharing: Counter[str] = Counter()
    for rank, doc_id in enumerate(ranking.best(BEST_DOCUMENTS)[0].tolist(), 1):
        passage = ranking.passage(doc_id, PASSAGE_TOKENS).word_counts()
        sharing.update(passage.keys())
        for word, tf in passage.items():
            presence[word] += saturated(tf, 1.0) / rank
    shared = [word for word, count in sorted(sharing.items()) if count >= LEAST_SHARING]
    words = [word for word in shared if is_content_word(ranking.snapshot, word)]
    counted = Counted.of(ranking.snapshot, [[word] for word in words])
    return counted, counted.topic_weights * counted.idf * np.array([presence[word] for word in words])
