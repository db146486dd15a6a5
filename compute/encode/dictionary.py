"""The corpus's words with their tf and df: each worker's sorted list, merged up the binomial tree and broadcast."""

import bisect
import operator
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from termchurn.compute.encode.corpus import PlacedShard
from termchurn.compute.encode.word_list import WordList
from termchurn.compute.exchange.team import Team
from termchurn.corpus.kernels.words import hash_words, translate
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.strings import strings
from termchurn.corpus.shards.vocabulary import BLOCK
from termchurn.native import I64, U8, U32

# One word in this many, chosen by its hash, stands for the rest in an estimate.
SAMPLING = 64

_IS_LETTER = np.array([bytes([byte]).isalpha() for byte in range(256)])


class Dictionary:
    """Its ids are in the order of the words' bytes, so they are the same however the work was shared.

    All workers must make theirs together. The ids of the words of their `shards` wait in a file in `scratch`.
    """

    def __init__(self, team: Team, shards: Iterable[Shard], scratch: Path) -> None:
        self._translations = file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115 (it lasts as long as the rank)
        own, numbers = WordList.of(shards, lambda numbers: file.write(numbers.data))
        whole = team.combine(own, WordList.merged)
        self.text, self.offsets, self.tf, self.df = whole.text, whole.offsets, whole.tf, whole.df

        id_of_number = np.empty(len(own), np.uint32)
        id_of_number[numbers] = whole.ids_of(own)
        file.seek(0)
        block = np.empty(BLOCK, np.uint32)
        while size := file.readinto(block.data):
            translate(block[: size // 4], id_of_number, block)
            file.seek(-size, os.SEEK_CUR)
            file.write(block[: size // 4].data)

    def __len__(self) -> int:
        return len(self.tf)

    def translate(self, shards: Iterable[tuple[PlacedShard, Shard]]) -> Iterator[tuple[PlacedShard, Shard, U32]]:
        """With each of the shards that this was made from, the id here of each of its own ids."""
        self._translations.seek(0)
        for placed, shard in shards:
            ids = np.empty(len(shard.tf), np.uint32)
            self._translations.readinto(ids.data)
            yield placed, shard, ids

    def word(self, word_id: int) -> bytes:
        start, end = self.offsets[word_id : word_id + 2]
        return self.text[start:end].tobytes()

    def numbers(self) -> I64:
        """The ids of the words that have a digit before any letter, such as 12, $5 and 4th."""
        import pyarrow.compute as pc

        text, offsets = self.text, self.offsets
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
