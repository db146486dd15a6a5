"""Adds up counts by text, across shards that each number their words in their own way."""

import numpy as np
import pyarrow as pa

from termchurn.corpus.shards.strings import bytes_and_offsets
from termchurn.corpus.shards.vocabulary import Vocabulary, grown


class Tally:
    """A sum for each distinct word."""

    def __init__(self) -> None:
        self._words, self._sums = Vocabulary(), np.zeros(1, np.int64)

    def add(self, words: pa.Array, counts: np.ndarray) -> None:
        rows = self._words.intern_all(*bytes_and_offsets(words))
        self._sums = grown(self._sums, len(self._words))
        np.add.at(self._sums, rows, counts)

    def table(self, name: str) -> pa.Table:
        """The column `word`, and the sums in a column of this name."""
        return pa.table({"word": self._words.strings().arrow, name: self._sums[: len(self._words)]}).slice(1)
