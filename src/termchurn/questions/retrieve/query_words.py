"""Weighs the words of a search query, and finds those that only do grammar. `refine` and `rewrite` start here."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from importlib import resources
from itertools import pairwise

import numpy as np

from termchurn.corpus.shards.original_text import readable
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.run import Snapshot, remembered
from termchurn.snapshot.typed_text import typed_segments

# A word's residual idf is averaged with `prior_ridf`, as if from `prior_df` more documents, and `least_bits` are added.
WEIGHING = {"prior_ridf": 0.5, "prior_df": 2, "least_bits": 0.25}
# Where the stoplist covers less than this share of the tokens, up to so many words of highest entropy stand in for it.
GENERIC = {"fitting_share": 0.1, "most": 50}
# A function word is part of a name if it precedes this share of the next word, and that many times what chance gives.
ATTACHMENT = {"least_count": 5, "least_share": 0.1, "least_lift": 30}

# A function word is a name too, as May and US are, if it has a capital within a sentence this often. I always has one.
NAME_SHARES, LEAST_NAME_COUNT = (0.2, 0.9), 3
# Capitals are counted in the beginnings of some documents, which are read in runs since neighbours share their blocks.
SAMPLE_RUNS, RUN_DOCUMENTS, SAMPLE_CHARACTERS = 20, 25, 4000


@dataclass(frozen=True)
class Weighed:
    word: str
    tf: int
    df: int
    entropy: float | None
    idf: float | None
    weight: float


@dataclass(frozen=True)
class QueryWord:
    """`reason` says why it is dropped, and is None if it is kept."""

    facts: Weighed
    reason: str | None


def weighed(snapshot: Snapshot, words: set[str]) -> dict[str, Weighed]:
    rows = snapshot.rows("retrieve/query_words", words=list(words), **WEIGHING).records()
    return {row["word"]: Weighed(**row) for row in rows}


def is_function_word(snapshot: Snapshot, word: str) -> bool:
    return word in snapshot.stop_words or word in _generic_words(snapshot)


def judged(snapshot: Snapshot, query: str) -> list[list[QueryWord]]:
    """The query's words by segment. One that has only function words keeps them all."""
    segments = typed_segments(snapshot, query)
    facts = weighed(snapshot, {word for segment in segments for word in segment})
    doubtful = {word for word in facts if is_function_word(snapshot, word)}
    attached = set()
    if doubtful == facts.keys():
        doubtful = set()
    if doubtful:
        pairs = snapshot.rows("retrieve/attached_words", words=list(facts), **ATTACHMENT).records()
        attached = {(pair["modifier"], pair["head"]) for pair in pairs if pair["head"] not in doubtful}
        doubtful -= _negations(snapshot) | _acronyms(query) | _names(snapshot)

    def reason(word: str, following: str) -> str | None:
        if word not in doubtful or (word, following) in attached:
            return None
        return "stop word" if word in snapshot.stop_words else "generic"

    return [[QueryWord(facts[pair[0]], reason(*pair)) for pair in pairwise([*segment, ""])] for segment in segments]


def _acronyms(query: str) -> set[str]:
    """What is typed in capitals among words that are not, as US and IT are. AND and OR are meant as operators."""
    typed = set() if query.isupper() else set(re.findall(r"\w\w+", query)) - {"AND", "OR"}
    return {word.lower() for word in typed if word.isupper()}


@remembered
def _generic_words(snapshot: Snapshot) -> set[str]:
    return {row["word"] for row in snapshot.rows("retrieve/generic_words", **GENERIC).records()}


@remembered
def _negations(snapshot: Snapshot) -> set[str]:
    by_language = tomllib.loads(
        (resources.files("termchurn.questions.retrieve") / "negations.toml").read_text(encoding="utf-8")
    )
    return {word for code in snapshot.tokenization.languages for word in by_language.get(code, "").split()}


@remembered
def _names(snapshot: Snapshot) -> set[str]:
    """The words that a sample of the text often writes with a capital and often without. None if there is no text."""
    if snapshot.recorded.lean or not snapshot.folder.shards.exists():
        return set()
    corpus = corpus_of(snapshot)
    doc_ids = np.arange(snapshot.run.documents) if corpus.doc_ids is None else corpus.doc_ids
    sample = [doc_id for run in np.array_split(doc_ids, SAMPLE_RUNS) for doc_id in run[:RUN_DOCUMENTS].tolist()]
    forms: Counter[str] = Counter()
    for text in corpus.texts(sample):
        # After a word in lower case, a capital is not that of a sentence or a headline.
        lines = readable(text)[:SAMPLE_CHARACTERS].splitlines()
        pairs = (pair for line in lines for pair in pairwise(line.split()))
        forms.update(word.rstrip(".,;:!?)") for before, word in pairs if before.isalpha() and before.islower())
    capitalised = Counter[str]()
    for form, count in forms.items():
        capitalised[form.lower()] += count * form[:1].isupper()
    least, most = NAME_SHARES
    return {
        word
        for word, count in capitalised.items()
        if count >= LEAST_NAME_COUNT and least <= count / (count + forms[word]) <= most
    }
