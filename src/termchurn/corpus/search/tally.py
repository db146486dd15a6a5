"""Adds up counts by text, across shards that each number their words in their own way."""

import numpy as np
import pyarrow as pa

from termchurn.corpus.shards.strings import bytes_and_offsets, strings
from termchurn.corpus.shards.vocabulary import Vocabulary, grown
from termchurn.native import U32


class Tally:
    """A table of distinct texts, in the column `key`, with a sum in each of the other columns."""

    def __init__(self, key: str, *columns: str) -> None:
        self._key, self._texts = key, Vocabulary()
        self._sums = {column: np.zeros(1, np.int64) for column in columns}

    def __len__(self) -> int:
        return len(self._texts) - 1

    def rows_of(self, texts: pa.Array) -> U32:
        """The row of each text, which is made if it is new."""
        return self._texts.intern_all(*bytes_and_offsets(texts))

    def add(self, column: str, rows: np.ndarray, counts: np.ndarray | int = 1) -> None:
        self._sums[column] = grown(self._sums[column], len(self._texts))
        np.add.at(self._sums[column], rows, counts)

    def table(self) -> pa.Table:
        size = len(self._texts)
        sums = {column: grown(values, size)[:size] for column, values in self._sums.items()}
        return pa.table({self._key: strings(self._texts.text, self._texts.offsets), **sums}).slice(1)
