"""A search query as weighted terms: its own words and phrases, their other forms, and words of its best documents."""

import math
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Annotated, Literal

import pyarrow as pa

from termchurn.corpus.search.query import Query
from termchurn.errors import UsageError
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, Option, SearchQuery
from termchurn.questions.retrieve import feedback, query_syntax
from termchurn.questions.retrieve.query_words import QueryWord, is_function_word, judged, weighed
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.word_classes import same_stems
from termchurn.tokens import plain_text, stems

# A phrase or a variant must be in this many documents, or it may be a slip.
LEAST_DF = 2
# A phrase has this share of its words' mean weight, and may hold so many dropped words: secretary of the treasury.
PHRASE_SHARE, MOST_DROPPED_INSIDE = 0.5, 2
MOST_VARIANTS = 5
# The words of the best documents together weigh this many times what the query's own do.
FEEDBACK_WEIGHT = 2

_TERMS = pa.schema({"term": pa.string(), "weight": pa.float64(), "kind": pa.string()})


@dataclass(frozen=True)
class Term:
    term: str
    weight: float
    kind: str


@question(
    {"term": str, "weight": float, "kind": str},
    [{"query": "the tariff on steel rails"}],
    tokens=["term"],
)
def rewrite(
    snapshot: Snapshot,
    query: SearchQuery,
    syntax: Annotated[Literal["lucene", "elasticsearch"] | None, Option("Give it as a query for this engine.")] = None,
    field: Annotated[str | None, Option("The field to search: for Elasticsearch, text by default.", "NAME")] = None,
    related: Annotated[int, Option("How many words to take from the best documents.", most=200)] = 20,
    limit: Limit = 0,
    offset: Offset = 0,
) -> Rows | str:
    """Expand a search query into weighted terms.

    To the words that `refine` keeps it adds the corpus's phrases and word forms, and words of the best documents.
    """
    if field and not syntax:
        raise UsageError("--field is for a query in an engine's syntax. Add --syntax lucene or --syntax elasticsearch.")
    segments = judged(snapshot, query)
    own = {word.facts.word: word.facts.weight for segment in segments for word in segment if not word.reason}
    terms = [Term(word, weight, "word") for word, weight in own.items()]
    terms += _phrases(snapshot, segments) + _variants(snapshot, own)
    if related and terms:
        terms = _with_feedback(snapshot, terms, related, FEEDBACK_WEIGHT * sum(own.values()))
    terms = terms[offset:][: limit or None]
    if syntax:
        weights = {plain_text(term.term, snapshot.tokenization).strip(): term.weight for term in terms}
        return query_syntax.WRITERS[syntax](weights, field)
    cursor = snapshot.cursor()
    return Rows(cursor, [cursor.from_arrow(pa.Table.from_pylist(list(map(asdict, terms)), _TERMS))], snapshot)


def _phrases(snapshot: Snapshot, segments: list[list[QueryWord]]) -> list[Term]:
    """From each kept word to the next, where the corpus has the same words."""
    weights = {}
    for segment in segments:
        for first, last in pairwise(place for place, word in enumerate(segment) if not word.reason):
            if last - first - 1 <= MOST_DROPPED_INSIDE:
                words = tuple(word.facts.word for word in segment[first : last + 1])
                weights[words] = PHRASE_SHARE * (segment[first].facts.weight + segment[last].facts.weight) / 2
    if not weights:
        return []
    _, dfs = corpus_of(snapshot).count(Query.of(weights))
    return [
        Term(" ".join(words), weights[words], "phrase")
        for words, df in zip(weights, dfs, strict=True)
        if df >= LEAST_DF
    ]


def _variants(snapshot: Snapshot, own: dict[str, float]) -> list[Term]:
    """An engine prizes a rare form for its idf, so each weighs by the root of its share of the stem's documents."""
    typed = [word for word in own if not is_function_word(snapshot, word)]
    known = weighed(snapshot, set(same_stems(snapshot.whole, typed))).values()
    forms = sorted(known, key=lambda form: (-form.df, form.word))
    families = defaultdict(list)
    for form, stem in zip(forms, stems([form.word for form in forms], snapshot.tokenization), strict=True):
        families[stem].append(form)
    variants = []
    for word, stem in zip(typed, stems(typed, snapshot.tokenization), strict=True):
        family = families.pop(stem, [])
        others = [form for form in family if form.word not in own and not is_function_word(snapshot, form.word)]
        for form in others[:MOST_VARIANTS]:
            if form.df >= LEAST_DF:
                variants.append(Term(form.word, own[word] * math.sqrt(form.df / sum(f.df for f in family)), "variant"))
    return variants


def _with_feedback(snapshot: Snapshot, terms: list[Term], count: int, total: float) -> list[Term]:
    """The telling words of the best documents share `total`. One that is a term already adds its part to that."""
    telling = Counter(feedback.telling_words(snapshot, {term.term: term.weight for term in terms})).most_common(count)
    scale = total / sum(strength for _, strength in telling) if telling else 0
    added = {word: strength * scale for word, strength in telling}
    terms = [replace(term, weight=term.weight + added.pop(term.term, 0)) for term in terms]
    return terms + [Term(word, weight, "related") for word, weight in added.items()]
