"""The phrases of a block's documents that could be tags."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.keyphrases.blocks import Block
from termchurn.keyphrases.constants import LONGEST_TAG, MOST_FILLERS
from termchurn.keyphrases.lexicon import Words
from termchurn.native import F64, I64


@dataclass(frozen=True)
class Candidates:
    """Those of `n` tokens. One is all the occurrences, in one document, of the same stems.

    `starts` has the position of each occurrence, by candidate and then in order, and `tf` how many each has. `shown`
    is the first position of each one's commonest form.
    """

    n: int
    starts: I64
    tf: I64
    shown: I64

    @cached_property
    def _edges(self) -> I64:
        return self.tf.cumsum() - self.tf

    @property
    def firsts(self) -> I64:
        return self.starts[self._edges]

    def tokens(self, block: Block) -> I64:
        """A row for each, with its commonest form."""
        return block.tokens[self.shown[:, None] + np.arange(self.n)]

    def sum(self, values: np.ndarray) -> F64:
        """For each candidate, over a value for each occurrence. So are `mean` and `most`."""
        return np.add.reduceat(values.astype(float), self._edges)

    def mean(self, values: np.ndarray) -> F64:
        return self.sum(values) / self.tf

    def most(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self._edges)


def candidates(block: Block, words: Words) -> Iterator[Candidates]:
    """Runs of tokens that start and end with a content word, and cross no break. Shortest first."""
    tokens, is_content = block.tokens, words.is_content[block.tokens]
    starts = np.flatnonzero(is_content)
    phrases = forms = block.documents[starts]
    fillers = np.zeros(len(starts), np.int64)
    for n in range(1, LONGEST_TAG + 1):
        goes_on = tokens[starts + n - 1] != BREAK
        starts = starts[goes_on]
        lasts = starts + n - 1
        phrases, tf = number_pairs(phrases[goes_on], words.stems[tokens[lasts]])
        forms, form_tf = number_pairs(forms[goes_on], tokens[lasts])
        fillers = fillers[goes_on] + ~is_content[lasts]
        chosen = np.flatnonzero(is_content[lasts] & ((fillers <= MOST_FILLERS) | (tf > 1)))
        if len(chosen):
            _, edges, counts = np.unique(np.sort(phrases[chosen]), return_index=True, return_counts=True)
            in_order = chosen[np.argsort(phrases[chosen], kind="stable")]
            by_form = chosen[np.lexsort((-form_tf[chosen], phrases[chosen]))]
            yield Candidates(n, starts[in_order], counts, starts[by_form[edges]])


def number_pairs(firsts: I64, seconds: I64) -> tuple[I64, I64]:
    """For each pair of numbers: one that only equal pairs share, and how many do."""
    _, numbers, counts = np.unique(firsts << 32 | seconds, return_inverse=True, return_counts=True)
    return numbers, counts[numbers]
