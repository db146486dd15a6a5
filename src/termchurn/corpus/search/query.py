"""Patterns whose words are known, in the form that `kernels.matching` reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels import matching
from termchurn.corpus.search.syntax import Break, Gap
from termchurn.corpus.shards.strings import spelling_of
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.errors import UsageError
from termchurn.native import I64, U32, Rows

# A word, an array of distinct words of which any will do, a gap, or a break.
Step: TypeAlias = str | pa.Array | Gap | Break

MOST_SLACK = 200


@dataclass(frozen=True)
class Query:
    """`members` are ids of `words`. `slack` is the most that one pattern's gaps vary.

    A pattern has one reading or, where a model's tokens can spell it in several ways, more. Reading r has the steps
    from `edges[r]` to `edges[r + 1]`, and belongs to pattern `owners[r]`.
    """

    steps: Rows
    edges: I64
    owners: I64
    members: U32
    words: Vocabulary
    slack: int
    has_classes: bool
    across_breaks: bool

    def __len__(self) -> int:
        return int(self.owners.max(initial=-1)) + 1

    def only(self, wanted: np.ndarray) -> Self:
        """The patterns that a mask picks."""
        sizes, kept = np.diff(self.edges), wanted[self.owners]
        steps, edges = self.steps[kept.repeat(sizes)], np.concatenate([[0], sizes[kept].cumsum()])
        return replace(self, steps=steps, edges=edges, owners=(wanted.cumsum() - 1)[self.owners[kept]])

    def ignoring_breaks(self) -> Self:
        return replace(self, across_breaks=True)

    @classmethod
    def of(cls, patterns: Iterable[Sequence[Step]], across_breaks: bool = False) -> Self:
        """A pattern with no token to match has no hits."""
        return cls.of_readings(([pattern] for pattern in patterns), across_breaks)

    @classmethod
    def of_readings(cls, patterns: Iterable[Iterable[Sequence[Step]]], across_breaks: bool = False) -> Self:
        """No two readings of a pattern may match at one start."""
        builder, owners = _Builder(), []
        for owner, readings in enumerate(patterns):
            for reading in readings:
                builder.add(reading)
                owners.append(owner)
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
        return cls(
            steps=steps,
            edges=np.array(builder.edges, np.int64),
            owners=np.array(owners, np.int64),
            members=members,
            words=words,
            slack=builder.slack,
            has_classes=bool(builder.classes),
            across_breaks=across_breaks,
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
