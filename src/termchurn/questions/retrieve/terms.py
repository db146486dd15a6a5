"""A search query as weighted terms: its own words and phrases, their other forms, and words of its best documents."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal, Self

import numpy as np

from termchurn.corpus.search.postings import Stretch
from termchurn.native import F64
from termchurn.questions.retrieve import feedback
from termchurn.questions.retrieve.bm25 import Counted, Ranking
from termchurn.questions.retrieve.query_words import (
    is_content_word,
    is_function_word,
    judged,
    topic_weights,
)
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.word_classes import same_stems
from termchurn.tokens import stems

# A phrase must be in this many documents, or it may be chance.
LEAST_PHRASE_DF = 2
# A phrase has this share of its words' mean weight, and may hold so many dropped words: secretary of the treasury.
PHRASE_SHARE, MOST_DROPPED_INSIDE = 0.5, 2
MOST_VARIANTS = 5
# So many words of a document stand for it.
TELLING_WORDS = 50
# So many words of the best documents together weigh this many times what the query's own do.
RELATED_WORDS, FEEDBACK_WEIGHT = 20, 2

Kind = Literal["word", "phrase", "variant", "related"]


@dataclass
class Term:
    term: str
    weight: float
    kind: Kind


@dataclass(frozen=True)
class Wanted:
    """How often a query has each of its kept words, its phrases, and the document that it came from, if any."""

    times: Counter[str]
    phrases: Sequence[Sequence[str]] = ()
    source: int | None = None

    @classmethod
    def typed(cls, snapshot: Snapshot, query: str) -> Self:
        """A phrase runs from one kept word to the next."""
        segments, phrases = judged(snapshot, query), []
        for segment in segments:
            for first, last in pairwise(place for place, word in enumerate(segment) if not word.reason):
                if last - first - 1 <= MOST_DROPPED_INSIDE:
                    phrases.append([word.word for word in segment[first : last + 1]])
        return cls(Counter(word.word for segment in segments for word in segment if not word.reason), phrases)

    @classmethod
    def like(cls, snapshot: Snapshot, doc_id: int) -> Self:
        """The most telling content words of a document, by the counts of the whole run, that another has too."""
        run = snapshot.whole
        times = Stretch.whole(corpus_of(run), doc_id).word_counts()
        known = run.rows("retrieve/query_words", words=[word for word in times if is_content_word(run, word)]).records()
        shared = [row for row in known if row["df"] > 1]
        tf, df, idf = (np.array([row[name] for row in shared]) for name in ("tf", "df", "idf"))
        strengths = topic_weights(tf, df, run.documents) * idf * [times[row["word"]] for row in shared]
        telling = [shared[number]["word"] for number in np.argsort(-strengths, kind="stable")[:TELLING_WORDS]]
        return cls(Counter({word: times[word] for word in telling}), source=doc_id)


def by_stems(snapshot: Snapshot, wanted: Wanted) -> Ranking:
    """A term for each stem of the words, in which all its forms count alike."""
    times = wanted.times
    families = list(dict.fromkeys(_families(snapshot, times).values()))
    counted = Counted.of(snapshot, families)
    repeats = [sum(times[form] for form in family) for family in families]
    return Ranking(snapshot, [(counted, counted.topic_weights * repeats)], wanted.source)


def rewritten(snapshot: Snapshot, wanted: Wanted, related: int) -> tuple[list[Term], Ranking]:
    times, phrases = wanted.times, {" ".join(words): (words[0], words[-1]) for words in wanted.phrases}
    families = _families(snapshot, times)
    names = list(dict.fromkeys(chain(times, phrases, *families.values())))
    counted = Counted.of(snapshot, [[name] for name in names])
    df = dict(zip(names, counted.postings.df.tolist(), strict=True))

    topic_weight = dict(zip(names, counted.topic_weights.tolist(), strict=True))
    own = {word: topic_weight[word] * count for word, count in times.items()}
    terms = [Term(word, weight, "word") for word, weight in own.items()]
    terms += [
        Term(phrase, PHRASE_SHARE * (own[first] + own[last]) / 2, "phrase")
        for phrase, (first, last) in phrases.items()
        if df[phrase] >= LEAST_PHRASE_DF
    ]
    terms += _variants(own, families, df)
    ranking = Ranking(snapshot, _weighted(terms, counted), wanted.source)
    if not related:
        return terms, ranking

    shared, strengths = feedback.shared_words(ranking)
    best = np.argsort(-strengths, kind="stable")[:related].tolist()
    scale = FEEDBACK_WEIGHT * sum(own.values()) / strengths[best].sum() if best else 0
    added = {shared.forms[number][0]: float(strengths[number] * scale) for number in best}
    for term in terms:
        term.weight += added.pop(term.term, 0)
    terms += [Term(word, weight, "related") for word, weight in added.items()]
    return terms, Ranking(snapshot, _weighted(terms, counted, shared), wanted.source)


def _weighted(terms: list[Term], *lists: Counted) -> list[tuple[Counted, F64]]:
    """A term that several lists have counts in the first."""
    weights = {term.term: term.weight for term in terms}
    return [(each, np.array([weights.pop(name, 0.0) for (name,) in each.forms])) for each in lists]


def _families(snapshot: Snapshot, words: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each word with the run's other words of its stem. A function word has no other forms, and is the form of none."""
    typed = [word for word in words if not is_function_word(snapshot, word)]
    forms = sorted({*typed, *same_stems(snapshot.whole, typed)})
    stem_of = dict(zip(forms, stems(forms, snapshot.tokenization), strict=True))
    by_stem = defaultdict(list)
    for form in forms:
        if not is_function_word(snapshot, form):
            by_stem[stem_of[form]].append(form)
    return {word: (word,) for word in words} | {word: tuple(by_stem[stem_of[word]]) for word in typed}


def _variants(own: dict[str, float], families: dict[str, tuple[str, ...]], df: dict[str, int]) -> list[Term]:
    """The other forms. Rare ones have a high idf, so each is weighted by the root of its share of the documents."""
    variants: dict[str, Term] = {}
    for word, family in families.items():
        others = sorted((form for form in family if df[form] and form not in own), key=lambda form: -df[form])
        for form in others[:MOST_VARIANTS]:
            share = df[form] / sum(df[each] for each in family)
            variants.setdefault(form, Term(form, own[word] * math.sqrt(share), "variant"))
    return list(variants.values())
