"""Patterns whose words are known, in the form that `kernels.matching` reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels import matching
from termchurn.corpus.search.elements import Break, Condition, Gap
from termchurn.corpus.shards.strings import bytes_and_offsets
from termchurn.corpus.shards.vocabulary import Vocabulary, word_keys
from termchurn.errors import UsageError
from termchurn.native import I64, U8, U32, U64, Rows
from termchurn.settings import Settings

MOST_SLACK = 200

_WORD = bytes([matching.WORD])
_EDGE_BITS = {matching.WORD_START: 1 << 30, matching.WORD_END: 1 << 31}


@dataclass(frozen=True, eq=False)
class WordClass:
    """A step that matches any one of some distinct words."""

    words: pa.Array


@dataclass(frozen=True)
class WordEdge:
    """A step of the kind `WORD_START` or `WORD_END`, with its class: see `kernels.matching`."""

    kind: int
    words: WordClass


Step: TypeAlias = str | WordClass | Condition | WordEdge | Gap | Break


@dataclass(frozen=True)
class Query:
    """`members` number the `keyed_words`: see `Part.ids_of`. `slack` is the most that one reading's gaps vary.

    Pattern p has the readings from `readings[p]` to `readings[p + 1]`, and its hit is the shortest match of any.
    Reading r has the steps from `edges[r]` to `edges[r + 1]`. A step's test is the number of one of the `conditions`,
    from 1. Each shard has its own words for those, and finds how its tokens were written by `tokenization`.
    `notes` are for the user, on how the patterns were read.
    """

    steps: Rows
    edges: I64
    readings: I64
    members: U32
    keyed_words: tuple[U8, I64, U64]
    slack: int
    has_classes: bool
    across_breaks: bool
    conditions: tuple[Condition, ...]
    tokenization: Settings | None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.readings) - 1

    def is_empty(self) -> np.ndarray:
        """For each pattern, whether it has no token to look for."""
        return np.diff(self.readings) == 0

    def are_phrases(self) -> np.ndarray:
        """For each pattern, whether it is just words in a row, with no break between them."""
        others = np.append(0, np.cumsum(self.steps[:, matching.KIND] != matching.WORD))[self.edges[self.readings]]
        return (np.diff(others) == 0) & (np.diff(self.readings) == 1) & (not self.across_breaks)

    def only(self, wanted: np.ndarray) -> Self:
        """The patterns that a mask picks."""
        if wanted.all():
            return self
        counts, sizes = np.diff(self.readings), np.diff(self.edges)
        kept = wanted.repeat(counts)
        edges, readings = (np.concatenate([[0], own.cumsum()]) for own in (sizes[kept], counts[wanted]))
        return replace(self, steps=self.steps[kept.repeat(sizes)], edges=edges, readings=readings)

    @classmethod
    def of_readings(
        cls,
        patterns: Iterable[str | Sequence[Sequence[Step]]],
        across_breaks: bool = False,
        tokenization: Settings | None = None,
    ) -> Self:
        """A pattern is its readings or, in a long list, tokens with single spaces between them."""
        has_word_edges = bool(tokenization and tokenization.model)
        builder = _Builder(matching.MOST_CLASSES - len(_EDGE_BITS) * has_word_edges)
        for pattern in patterns:
            if isinstance(pattern, str):
                builder.add_tokens(pattern)
            else:
                builder.add(pattern)
        words, single_words = Vocabulary(), np.frombuffer(" ".join([*builder.words, ""]).encode(), np.uint8)
        ends = np.flatnonzero(single_words == ord(" "))
        members = [words.intern(single_words, np.append(0, ends + 1)[:-1], ends)]
        members += (words.intern_all(*bytes_and_offsets(own.words.cast(pa.large_string()))) for own in builder.classes)

        steps = np.zeros((len(builder.kinds), matching.TEST + 1), np.uint32)
        steps[:, matching.KIND] = np.frombuffer(builder.kinds, np.uint8)
        # Single words come first among the members, and then the classes.
        is_word = steps[:, matching.KIND] == matching.WORD
        steps[:, matching.STOP] = is_word.cumsum() * is_word
        steps[:, matching.FIRST] = steps[:, matching.STOP] - is_word
        steps[steps[:, matching.KIND] == matching.GAP, matching.STOP] = builder.gaps
        class_edges = np.cumsum(list(map(len, members)))
        ranges = {own: class_edges[number : number + 2] for number, own in enumerate(builder.classes)}
        for step, (matched, bit) in builder.class_steps.items():
            steps[step, matching.BIT] = bit
            if isinstance(matched, WordClass):
                steps[step, [matching.FIRST, matching.STOP]] = ranges[matched]
            else:
                steps[step, matching.TEST] = builder.conditions[matched]
        return cls(
            steps=steps,
            edges=np.array(builder.edges, np.int64),
            readings=np.array(builder.readings, np.int64),
            members=np.concatenate(members),
            keyed_words=(words.text, words.offsets, word_keys(words.text, words.offsets)),
            slack=builder.slack,
            has_classes=bool(builder.class_steps),
            across_breaks=across_breaks,
            conditions=tuple(builder.conditions),
            tokenization=tokenization,
        )


def trimmed(reading: Sequence[Step]) -> Sequence[Step]:
    """The reading without breaks at its ends, or a final optional gap, which the shortest match never uses."""
    first = next((at for at, step in enumerate(reading) if not isinstance(step, Break)), len(reading))
    for stop in range(len(reading), first, -1):
        if isinstance(last := reading[stop - 1], Gap):
            if last.least:
                return [*reading[first : stop - 1], Gap(last.least, last.least)]
        elif not isinstance(last, Break):
            return reading[first:stop]
    return []


class _Builder:
    def __init__(self, most_classes: int) -> None:
        self._most_classes = most_classes
        self.kinds = bytearray()
        # Each is one token, or several with spaces between them.
        self.words: list[str] = []
        self.gaps: list[int] = []
        self.classes: dict[WordClass, None] = {}
        self.conditions: dict[Condition, int] = {}
        # By the step's number: what it matches, and its bit.
        self.class_steps: dict[int, tuple[WordClass | Condition, int]] = {}
        self.edges, self.readings, self.slack = [0], [0], 0

    def add_tokens(self, text: str) -> None:
        """Add a plain phrase. This is the usual pattern of a long list, so it does no work for each word."""
        self.kinds += _WORD * (text.count(" ") + 1)
        self.words.append(text)
        self.edges.append(len(self.kinds))
        self.readings.append(len(self.edges) - 1)

    def add(self, readings: Sequence[Sequence[Step]]) -> None:
        bits: dict[WordClass | Condition, int] = {}
        for reading in readings:
            self._add_steps(trimmed(reading), bits)
            if len(self.kinds) > self.edges[-1]:
                self.edges.append(len(self.kinds))
        self.readings.append(len(self.edges) - 1)

    def _add_steps(self, reading: Sequence[Step], bits: dict[WordClass | Condition, int]) -> None:
        slack = classes = 0
        for step in reading:
            if isinstance(step, str):
                self.kinds.append(matching.WORD)
                self.words.append(step)
            elif isinstance(step, Gap):
                self.kinds += bytes([matching.ANY]) * step.least
                if spare := step.most - step.least:
                    self.kinds.append(matching.GAP)
                    self.gaps.append(spare)
                    slack += spare
            elif isinstance(step, Break):
                if len(self.kinds) > self.edges[-1] and self.kinds[-1] != matching.BREAKS:
                    self.kinds.append(matching.BREAKS)
            elif isinstance(step, WordEdge):
                self._add_class(step.kind, step.words, _EDGE_BITS[step.kind])
            else:
                self._add_class(matching.CLASS, step, bits.setdefault(step, 1 << len(bits)))
                classes += isinstance(step, WordClass)
        if max(len(bits), classes) > self._most_classes or slack > MOST_SLACK:
            raise UsageError(
                f"The pattern is too costly: it may have {self._most_classes} elements that match one of several "
                f"words, and gaps that vary by {MOST_SLACK} tokens in all."
            )
        self.slack = max(self.slack, slack)

    def _add_class(self, kind: int, matched: WordClass | Condition, bit: int) -> None:
        if isinstance(matched, WordClass):
            self.classes[matched] = None
        else:
            self.conditions.setdefault(matched, len(self.conditions) + 1)
        self.class_steps[len(self.kinds)] = matched, bit
        self.kinds.append(kind)
