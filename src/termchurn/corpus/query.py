"""Patterns whose words are known, in the form that `kernels.matching` reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels import matching
from termchurn.corpus.patterns import Break, Gap
from termchurn.corpus.shards import spelling_of
from termchurn.corpus.vocabulary import Vocabulary
from termchurn.errors import UsageError
from termchurn.native import I64, U32, Rows

# A word, an array of distinct words of which any will do, a gap, or a break.
Step: TypeAlias = str | pa.Array | Gap | Break

MOST_SLACK = 200


@dataclass(frozen=True)
class Query:
    """`members` are ids of `words`, whose `order` is by bytes. `slack` is the most that one pattern's gaps vary."""

    steps: Rows
    edges: I64
    members: U32
    words: Vocabulary
    order: U32
    slack: int
    has_classes: bool
    across_breaks: bool

    def __len__(self) -> int:
        return len(self.edges) - 1

    def only(self, wanted: np.ndarray) -> Self:
        sizes = np.diff(self.edges)
        return replace(self, steps=self.steps[wanted.repeat(sizes)], edges=np.cumsum([0, *sizes[wanted]]))

    def ignoring_breaks(self) -> Self:
        return replace(self, across_breaks=True)

    @classmethod
    def of(cls, patterns: Iterable[Sequence[Step]], across_breaks: bool = False) -> Self:
        """A pattern with no token to match has no hits."""
        builder = _Builder()
        for pattern in patterns:
            builder.add(pattern)
        steps = np.column_stack([builder.kinds, np.zeros((len(builder.kinds), 2))]).astype(np.uint32)
        # Single words come first among the members, and then the classes.
        is_word = steps[:, matching.KIND] == matching.WORD
        steps[is_word, matching.FIRST] = np.arange(len(builder.words))
        steps[is_word, matching.STOP] = np.arange(len(builder.words)) + 1
        class_edges = np.cumsum([len(builder.words), *map(len, builder.classes)])
        steps[steps[:, matching.KIND] == matching.CLASS, 1:] = np.column_stack([class_edges[:-1], class_edges[1:]])
        steps[steps[:, matching.KIND] == matching.GAP, matching.STOP] = builder.gaps

        words = Vocabulary()
        arrays = [pa.array(builder.words, pa.large_string()), *builder.classes]
        members = np.concatenate([words.intern_all(*spelling_of(array)) for array in arrays])
        edges = np.array(builder.edges, np.int64)
        return cls(
            steps, edges, members, words, words.byte_order(), builder.slack, bool(builder.classes), across_breaks
        )


class _Builder:
    def __init__(self) -> None:
        self.kinds: list[int] = []
        self.words: list[str] = []
        self.classes: list[pa.Array] = []
        self.gaps: list[int] = []
        self.edges, self.slack = [0], 0

    def add(self, pattern: Sequence[Step]) -> None:
        if set(map(type, pattern)) <= {str}:
            # The usual pattern of a long list, with no work for each word.
            self.kinds += [matching.WORD] * len(pattern)
            self.words += pattern  # type: ignore[arg-type]
        else:
            self._add_steps(pattern)
        self.edges.append(len(self.kinds))

    def _add_steps(self, pattern: Sequence[Step]) -> None:
        kinds: list[int] = []
        gaps: list[int] = []
        for step in pattern:
            if isinstance(step, str):
                kinds.append(matching.WORD)
                self.words.append(step)
            elif isinstance(step, Gap):
                kinds += [matching.ANY] * step.least + [matching.GAP] * (step.most > step.least)
                gaps += [step.most - step.least] * (step.most > step.least)
            elif isinstance(step, Break):
                kinds += [matching.BREAKS] * (bool(kinds) and kinds[-1] != matching.BREAKS)
            else:
                kinds.append(matching.CLASS)
                self.classes.append(step.cast(pa.large_string()))
        # The shortest match ends with the last token that it must have.
        while kinds and kinds[-1] in (matching.GAP, matching.BREAKS):
            if kinds.pop() == matching.GAP:
                gaps.pop()
        if kinds.count(matching.CLASS) > matching.MOST_CLASSES or sum(gaps) > MOST_SLACK:
            raise UsageError(
                f"The pattern is too costly: it may have {matching.MOST_CLASSES} elements that match one of several "
                f"words, and gaps that vary by {MOST_SLACK} tokens in all."
            )
        self.kinds += kinds
        self.gaps += gaps
        self.slack = max(self.slack, sum(gaps))
