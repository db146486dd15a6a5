"""Finds the words of a run's vocabulary that wildcards, expressions and stems stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.query import WordClass
from termchurn.corpus.search.re2_text import as_in_tokens
from termchurn.settings import Settings
from termchurn.snapshot.run import Snapshot, remembered
from termchurn.tokens import segments, stems

# How byte-level models and SentencePiece write the space before a word.
_SPACE_IN_MODELS = "[Ġ▁]?"
_SIGN_OF_RE2 = re.compile(r"[\\.^$*+?()\[\]{}|]")
# Letters and digits, with the marks and invisible characters that follow them.
_WORD_PART = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{Cf}]*"


@dataclass(frozen=True)
class Words:
    """These words, those that an RE2 expression matches whole, and those that share a stem with one of `stemmed`."""

    listed: tuple[str, ...] = ()
    expressions: tuple[str, ...] = ()
    stemmed: tuple[str, ...] = ()

    @classmethod
    def union(cls, parts: Sequence[Self]) -> Self:
        return cls(
            tuple(word for part in parts for word in part.listed),
            tuple(expression for part in parts for expression in part.expressions),
            tuple(word for part in parts for word in part.stemmed),
        )

    def in_vocabulary(self, run: Snapshot) -> WordClass:
        listed = list({*self.listed, *same_stems(run, list(self.stemmed))})
        if not self.expressions:
            return WordClass(pa.array(listed, pa.string()))
        space = _SPACE_IN_MODELS if run.tokenization.model else ""
        found = matching_words(run, f"{space}(?:{'|'.join(self.expressions)})")
        words = pa.concat_arrays([pa.array(listed, pa.string()), found])
        return WordClass(words.unique() if listed else words)


def matching_words(run: Snapshot, expression: str) -> pa.Array:
    found = run.cursor().sql("SELECT word FROM words WHERE regexp_full_match(word, ?, 's')", params=[expression])
    return found.to_arrow_table()["word"].combine_chunks()


def wildcard_expression(text: str, places: Sequence[int], settings: Settings) -> str:
    """The RE2 expression for one token, where the characters of `text` at `places` are wildcards."""
    pieces, at = [], 0
    for place in places:
        pieces += [_part_of_word(text[at:place], settings), ".*" if text[place] == "*" else "."]
        at = place + 1
    return "".join([*pieces, _part_of_word(text[at:], settings)])


def _part_of_word(text: str, settings: Settings) -> str:
    """The expression for text beside a wildcard, with its letters normalised as in tokens."""
    if settings.tokenizer != "words":
        return escaped_for_re2(text)
    import regex

    folded = regex.sub(
        _WORD_PART,
        lambda part: "".join(token for segment in segments(part[0], settings) for token in segment),
        as_in_tokens(text),
    )
    # A sigma's form depends on whether its word goes on.
    return re.sub("[σς]$", "[σς]", escaped_for_re2(folded))


def escaped_for_re2(text: str) -> str:
    return _SIGN_OF_RE2.sub(r"\\\g<0>", text)


def same_stems(run: Snapshot, words: list[str]) -> list[str]:
    if not words:
        return []
    vocabulary, hashes = _stemmed_vocabulary(run)
    wanted = np.unique(_stem_hashes(run, words))
    spans = zip(hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right"), strict=True)
    return [word for start, stop in spans for word in vocabulary[start:stop].to_pylist()]


@remembered
def _stemmed_vocabulary(run: Snapshot) -> tuple[pa.ChunkedArray, np.ndarray]:
    """The words in order of their stems' hashes. In some languages a stem loses its start, so all are stemmed."""
    words = run.cursor().sql("SELECT word FROM words").to_arrow_table(100_000)["word"]
    hashes = np.concatenate([_stem_hashes(run, chunk.to_pylist()) for chunk in words.chunks])
    order = hashes.argsort()
    return words.take(order), hashes[order]


def _stem_hashes(run: Snapshot, words: list[str]) -> np.ndarray:
    return np.fromiter(map(hash, stems(words, run.tokenization)), np.int64)
