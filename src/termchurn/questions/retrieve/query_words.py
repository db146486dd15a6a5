"""Weighs the words of a search query, and finds those that only do grammar. `refine` and `rewrite` start here."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from importlib import resources
from itertools import pairwise

import numpy as np

from termchurn import tokens
from termchurn.corpus.shards.original_text import readable
from termchurn.native import F64
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.run import Snapshot, remembered
from termchurn.snapshot.typed_text import encodable, typed_segments

# A word's residual idf is averaged with this, as if from so many more documents, and then `LEAST_BITS` are added.
PRIOR_RIDF, PRIOR_DF, LEAST_BITS = 0.5, 2, 0.25
# Where the stoplist covers less than this share of the tokens, up to so many words of highest entropy stand in for it.
GENERIC = {"fitting_share": 0.1, "most": 50}
# A function word is part of a name if it precedes this share of the next word, and that many times what chance gives.
ATTACHMENT = {"least_count": 5, "least_share": 0.1, "least_lift": 30}

# A function word is a name too, as May and US are, if it has a capital within a sentence this often. I always has one.
NAME_SHARES, LEAST_NAME_COUNT = (0.2, 0.9), 3
# Capitals are counted in the beginnings of some documents, which are read in runs since neighbours share their blocks.
SAMPLE_RUNS, RUN_DOCUMENTS, SAMPLE_CHARACTERS = 20, 25, 4000


@dataclass(frozen=True)
class QueryWord:
    """`reason` says why it is dropped, and is None if it is kept."""

    word: str
    reason: str | None = None


def topic_weights(tf: np.ndarray, df: np.ndarray, documents: int) -> F64:
    """From 0 to 1, by residual idf (Church and Gale, 1995), which is high for the words that documents are about."""
    ridf = np.log2(documents / np.maximum(df, 1) * -np.expm1(-np.maximum(tf, 1) / documents))
    # That of a rare word is mostly chance, so it is drawn towards that of a middling topic word.
    smoothed = (ridf * df + PRIOR_RIDF * PRIOR_DF) / (df + PRIOR_DF)
    return 1 - 0.5 ** (LEAST_BITS + np.maximum(0, smoothed))


def is_function_word(snapshot: Snapshot, word: str) -> bool:
    """This is judged on the whole run, so that a slice need not be counted for it."""
    return word in _function_words(snapshot.whole)


def is_content_word(snapshot: Snapshot, word: str) -> bool:
    return any(map(str.isalpha, word)) and not is_function_word(snapshot, word)


def judged(snapshot: Snapshot, query: str) -> list[list[QueryWord]]:
    """The query's words by segment, each kept or dropped. A query of only function words keeps them all."""
    run, query = snapshot.whole, encodable(query)
    segments = typed_segments(run, query) if run.tokenization.model else tokens.segments(query, run.tokenization)
    words = {word for segment in segments for word in segment}
    function_words = words & _function_words(run)
    doubtful = set()
    if function_words and function_words != words:
        doubtful = function_words - _negations(run) - _acronyms(query) - _names(snapshot)

    def reason(word: str, following: str) -> str | None:
        if word not in doubtful or (following not in function_words and (word, following) in _attached(run)):
            return None
        return "stop word" if word in run.stop_words else "generic"

    return [[QueryWord(pair[0], reason(*pair)) for pair in pairwise([*segment, ""])] for segment in segments]


def _acronyms(query: str) -> set[str]:
    """What is typed in capitals among words that are not, as US and IT are. AND and OR are meant as operators."""
    typed = set() if query.isupper() else set(re.findall(r"\w\w+", query)) - {"AND", "OR"}
    return {word.lower() for word in typed if word.isupper()}


@remembered
def _function_words(run: Snapshot) -> set[str]:
    return run.stop_words | {row["word"] for row in run.rows("retrieve/generic_words", **GENERIC).records()}


@remembered
def _attached(run: Snapshot) -> set[tuple[str, str]]:
    pairs = run.rows("retrieve/attached_words", modifiers=list(_function_words(run)), **ATTACHMENT).records()
    return {(pair["modifier"], pair["head"]) for pair in pairs}


@remembered
def _negations(snapshot: Snapshot) -> set[str]:
    by_language = tomllib.loads(
        (resources.files("termchurn.questions.retrieve") / "negations.toml").read_text(encoding="utf-8")
    )
    return {word for code in snapshot.tokenization.languages for word in by_language.get(code, "").split()}


@remembered
def _names(snapshot: Snapshot) -> set[str]:
    """The words that a sample of the text writes both with and without a capital. A lean store has none."""
    if snapshot.recorded.lean or not snapshot.folder.shards.exists():
        return set()
    corpus = corpus_of(snapshot)
    doc_ids = np.arange(snapshot.documents) if corpus.doc_ids is None else corpus.doc_ids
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
