"""Tests the conditions of brackets in one shard, once for each variant: a word with one set of attributes."""

import functools
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels import matching
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.search.elements import Condition, Value, values_of
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.search.query import Query
from termchurn.corpus.search.re2_text import for_lower_case
from termchurn.corpus.search.units import require_attribute
from termchurn.corpus.shards.annotations import HAS, POS_TAGS, Annotations
from termchurn.corpus.shards.strings import Strings
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import U8, U16, U32, Rows
from termchurn.settings import Settings
from termchurn.tokens import counted_spans
from termchurn.tokens.case import lower_case, written_forms
from termchurn.tokens.kernels.constants import BREAK as BREAK_TEXT

TOKENS_AT_ONCE = 200_000

_LITERAL = re.compile(r"[\w'-]+")


@dataclass(frozen=True)
class Tested:
    """A query's steps for one shard, and what else `kernels.matching` needs to follow them."""

    steps: Rows
    members: U32
    ids: U32
    variants: U16
    passes: U8


_NO_VARIANTS, _NO_PASSES = np.empty(0, np.uint16), np.empty(0, np.uint8)


def tested(query: Query, part: Part, mask: U8, ids: U32) -> Tested:
    """`ids` are the shard's for the query's words. A bracket becomes the class of the words that may pass its test."""
    tests = query.steps[:, matching.TEST]
    if not (query.conditions and tests.any()):
        return Tested(query.steps, query.members, ids, _NO_VARIANTS, _NO_PASSES)
    assert query.tokenization
    numbers = sorted(set(tests.tolist()) - {matching.NO_TEST})
    values = [value for number in numbers for value in values_of(query.conditions[number - 1])]
    variants = _Variants.of(part, mask, values, query.tokenization)
    if written := [value for value in values if value.attribute == "word"]:
        variants = variants.as_written(part, _documents_to_read(query, part, mask, ids), written)

    steps, words, passes = query.steps.copy(), [ids], [np.zeros(1, bool)]
    first = len(query.members)
    for place, number in enumerate(numbers):
        passes.append(variants.passing(query.conditions[number - 1]))
        # Variant 0 is the break.
        passes[-1][0] = False
        words.append(np.unique(variants.words[passes[-1]]))
        stop, own = first + len(words[-1]), tests == number
        steps[own, matching.FIRST], steps[own, matching.STOP] = first, stop
        steps[own, matching.TEST] = 1 + place * len(variants.words)
        first = stop
    all_ids = np.concatenate(words).astype(np.uint32)
    members = np.concatenate([query.members, np.arange(len(ids), len(all_ids), dtype=np.uint32)])
    return Tested(steps, members, all_ids, variants.ids.view(np.uint16), np.concatenate(passes).view(np.uint8))


def matches(value: Value, names: pa.Array | tuple[str, ...]) -> np.ndarray:
    """A mask of the names that the expression matches whole, ignoring negation. Only `word` is case-sensitive."""
    if isinstance(names, tuple):
        return _matches_among_few(value, names)
    import pyarrow.compute as pc

    whole = rf"\A(?s{'i' * (value.attribute != 'word')}:{value.expression})\z"
    return pc.match_substring_regex(names, whole).fill_null(False).to_numpy(zero_copy_only=False)


@functools.lru_cache(maxsize=64)
def _matches_among_few(value: Value, names: tuple[str, ...]) -> np.ndarray:
    return matches(value, pa.array(names))


@dataclass(frozen=True)
class _Variants:
    """Each token has one of the `ids`. For each variant there is its word, and its row in the `annotations`, if any.

    `written` says how each of the last variants was written. No value that is asked for can match an earlier one.
    """

    ids: np.ndarray
    words: np.ndarray
    annotations: Annotations | None
    settings: Settings
    rows: np.ndarray | slice
    written: pa.Array | None = None

    @classmethod
    def of(cls, part: Part, mask: U8, values: list[Value], settings: Settings) -> Self:
        if attributes := {value.attribute for value in values} & HAS.keys():
            for attribute in sorted(attributes):
                require_attribute(part, mask, attribute)
            found = part.file(Annotations)
            return cls(found.variants, found.words, found, settings, slice(None))
        return cls(part.shard.tokens, np.arange(len(part.shard.tf)), None, settings, slice(None))

    def passing(self, condition: Condition) -> np.ndarray:
        if isinstance(condition, Value):
            return self._matching(condition) != condition.is_negated
        return (np.all if condition.needs_all else np.any)([self.passing(part) for part in condition.parts], axis=0)

    def _matching(self, value: Value) -> np.ndarray:
        if value.attribute == "word":
            assert self.written is not None
            return np.append(np.zeros(len(self.words) - len(self.written), bool), matches(value, self.written))
        assert self.annotations
        lemmas, names = self.annotations.lemmas, self.annotations.lemma_names
        if value.attribute == "pos":
            found = np.append(False, matches(value, POS_TAGS))[self.annotations.tags]
        elif _LITERAL.fullmatch(value.expression):
            found = lemmas == _number_of(lower_case(value.expression, self.settings), names)
        else:
            found = matches(value, names.arrow)[lemmas] & (lemmas != 0)
        return found[self.rows]

    def as_written(self, part: Part, wanted: np.ndarray, values: list[Value]) -> Self:
        """No case is stored, so it is read from the text, but only for tokens that one of the values might match."""
        shard = part.shard
        if self.settings.tokenizer == "whitespace":
            return replace(self, written=shard.words.take(self.words))
        is_doubtful = np.zeros(len(shard.tf), bool)
        for value in values:
            wider = None if self.settings.model else for_lower_case(value.expression)
            is_doubtful |= matches(Value("word", wider), shard.words.arrow) if wider else True
        is_doubtful[BREAK] = False

        ids, forms, pairs = self.ids.astype(np.uint32), Vocabulary(), Vocabulary()
        for positions, text, starts, ends in _in_text(part, wanted, is_doubtful, self.settings):
            # Interning a pair of numbers as 8 bytes gives each distinct one a number.
            keys = np.column_stack([ids[positions], forms.intern(text, starts, ends)]).view(np.uint8).ravel()
            ids[positions] = len(self.words) - 1 + pairs.intern_all(keys, np.arange(0, len(keys) + 1, 8))
        rows, form_ids = pairs.strings().text.view(np.uint32).reshape(-1, 2).T
        written = written_forms(shard.words.take(self.words[rows]), forms.strings().take(form_ids), self.settings)
        all_rows: np.ndarray = np.append(np.arange(len(self.words)), rows)
        return replace(self, ids=ids, words=self.words[all_rows], rows=all_rows, written=written)


def _number_of(name: str, names: Strings) -> int:
    """Its place among names in the order of their bytes, or -1."""

    def name_at(number: int) -> bytes:
        return names.text[names.offsets[number] : names.offsets[number + 1]].tobytes()

    place = bisect_left(range(len(names)), name.encode(), key=name_at)
    return place if place < len(names) and name_at(place) == name.encode() else -1


def _documents_to_read(query: Query, part: Part, mask: U8, ids: U32) -> np.ndarray:
    """A mask of the documents that may have a hit. For a query of one reading, they must have all its words."""
    wanted = mask.astype(bool) if len(mask) else np.ones(part.documents, bool)
    if len(query.edges) == 2:
        for word in ids[query.members[query.steps[query.steps[:, matching.KIND] == matching.WORD, matching.FIRST]]]:
            wanted &= _documents_with(part, part.shard.tokens == word) if word != BREAK else False
    return wanted


def _documents_with(part: Part, is_sought: np.ndarray) -> np.ndarray:
    return np.logical_or.reduceat(is_sought, np.append(0, part.shard.ends[:-1]))


def _in_text(
    part: Part, wanted: np.ndarray, is_doubtful: np.ndarray, settings: Settings
) -> Iterator[tuple[np.ndarray, U8, np.ndarray, np.ndarray]]:
    """For some documents at a time: the positions of their doubtful tokens, a text, and where those lie in it."""
    shard = part.shard
    documents = np.flatnonzero(wanted & _documents_with(part, is_doubtful[shard.tokens]))
    sizes = np.diff(shard.ends, prepend=0)
    batch_of = sizes[documents].cumsum() // TOKENS_AT_ONCE
    for batch in np.split(documents, np.flatnonzero(np.diff(batch_of)) + 1) if len(documents) else ():
        own = sizes[batch]
        positions = np.arange(own.sum()) + (shard.ends[batch] - own.cumsum()).repeat(own)
        positions = positions[shard.tokens[positions] != BREAK]
        text = BREAK_TEXT.join(part.original_text.texts(batch.tolist()))
        starts, ends = counted_spans(text, len(positions), settings)
        chosen = is_doubtful[shard.tokens[positions]]
        yield positions[chosen], np.frombuffer(text, np.uint8), starts[chosen], ends[chosen]
