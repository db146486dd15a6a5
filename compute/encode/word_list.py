"""Words in the order of their bytes, with their tf and df: the form in which vocabularies travel and merge."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.compute.kernels.word_lists import merge_words, place_words
from termchurn.corpus.kernels.words import add_counts
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.strings import SPARE_BYTES, gathered
from termchurn.corpus.shards.vocabulary import Vocabulary, grown, require_ids_for
from termchurn.native import I64, U8, U32


@dataclass(frozen=True)
class WordList:
    """Word i is `text[offsets[i]:offsets[i + 1]]`, and the first is the break. `text` ends with SPARE_BYTES."""

    text: U8
    offsets: I64
    tf: I64
    df: I64

    def __len__(self) -> int:
        return len(self.tf)

    @classmethod
    def of(cls, shards: Iterable[Shard], note: Callable[[U32], object]) -> tuple[Self, U32]:
        """The shards' vocabularies, merged in a hash table and then sorted, and each word's number in that table.

        `note` is given those numbers for the words of each shard in turn.
        """
        vocabulary = Vocabulary()
        tf, df = np.zeros((2, 1), np.int64)
        for shard in shards:
            note(ids := vocabulary.intern_all(*shard.word_bytes()))
            tf, df = grown(tf, len(vocabulary)), grown(df, len(vocabulary))
            add_counts(ids, shard.tf.astype(np.int64), tf)
            add_counts(ids, shard.df.astype(np.int64), df)

        order = vocabulary.byte_order()
        return cls(*gathered(vocabulary.text, vocabulary.offsets, order), tf[order], df[order]), order

    def merged(self, other: Self) -> Self:
        text = np.empty(len(self.text) + len(other.text), np.uint8)
        offsets = np.empty(len(self) + len(other) + 1, np.int64)
        own_ids, other_ids = np.empty(len(self), np.uint32), np.empty(len(other), np.uint32)
        size = merge_words(self.text, self.offsets, own_ids, other.text, other.offsets, other_ids, text, offsets)
        require_ids_for(size)
        union = type(self)(text[: offsets[size] + SPARE_BYTES], offsets[: size + 1], *np.zeros((2, size), np.int64))
        union._add(self, own_ids)
        union._add(other, other_ids)
        return union

    def ids_of(self, some: Self) -> U32:
        """The place here of each word of a list that has no others."""
        ids = np.empty(len(some), np.uint32)
        place_words(some.text, some.offsets, self.text, self.offsets, ids)
        return ids

    def _add(self, other: Self, ids: U32) -> None:
        add_counts(ids, other.tf, self.tf)
        add_counts(ids, other.df, self.df)
