"""The corpus's words with their tf and df: each worker's sorted list, merged up the binomial tree and broadcast."""

import bisect
import operator
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from termchurn.compute.encode.word_list import WordList
from termchurn.compute.exchange.team import Team
from termchurn.corpus.kernels.words import hash_words
from termchurn.corpus.shards import Shard, strings
from termchurn.corpus.vocabulary import BLOCK, Vocabulary
from termchurn.native import I64, U8, U32

# One word in this many, chosen by its hash, stands for the rest in an estimate.
SAMPLING = 64

_IS_LETTER = np.array([bytes([byte]).isalpha() for byte in range(256)])


class Dictionary:
    """Its ids are in the order of the words' bytes, so they are the same however the work was shared."""

    def __init__(self, words: WordList) -> None:
        self.vocabulary = Vocabulary()
        self.vocabulary.reserve(len(words) + BLOCK, len(words.text))
        self.vocabulary.intern_all(words.text, words.offsets)
        self.tf, self.df = words.tf, words.df

    def __len__(self) -> int:
        return len(self.vocabulary)

    @classmethod
    def build(cls, team: Team, shards: Iterable[Shard]) -> Self:
        return cls(team.combine(WordList.of(shards), WordList.merged))

    def ids_in(self, shard: Shard) -> U32:
        """The id here of each of a shard's own ids."""
        return self.vocabulary.intern_all(*shard.spelling())

    def word(self, word_id: int) -> bytes:
        start, end = self.vocabulary.offsets[word_id : word_id + 2]
        return self.vocabulary.text[start:end].tobytes()

    def numbers(self) -> I64:
        """The ids of the words that have a digit before any letter, such as 12, $5 and 4th."""
        import pyarrow.compute as pc

        text, offsets = self.vocabulary.text, self.vocabulary.offsets
        ids = np.flatnonzero(~_IS_LETTER[text[offsets[:-1]]])
        matches = pc.match_substring_regex(strings(text, offsets).take(ids), r"^[^\pL]*\pN")
        return ids[matches.to_numpy(zero_copy_only=False)]

    def find(self, words: Iterable[str]) -> Iterator[int]:
        """The ids of those words that the corpus has."""
        for word in map(str.encode, words):
            word_id = bisect.bisect_left(range(len(self)), word, key=self.word)
            if word_id < len(self) and self.word(word_id) == word:
                yield word_id


def estimate_size(team: Team, spellings: Iterable[tuple[U8, I64]]) -> tuple[int, int]:
    """About how many distinct words these lists have, and how many bytes they take, found in little memory."""
    lengths_by_hash: dict[int, int] = {}
    for text, offsets in spellings:
        hashes = np.empty(len(offsets) - 1, np.uint32)
        hash_words(text, offsets[:-1], offsets[1:], hashes)
        sampled = hashes < 2**32 // SAMPLING
        lengths_by_hash.update(zip(hashes[sampled].tolist(), np.diff(offsets)[sampled].tolist(), strict=True))
    lengths_by_hash = team.combine(lengths_by_hash, operator.or_)
    return len(lengths_by_hash) * SAMPLING, sum(lengths_by_hash.values()) * SAMPLING
