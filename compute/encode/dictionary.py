"""The corpus's words with their tf and df: each worker's sorted list, merged up the binomial tree and shared."""

import bisect
import operator
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from termchurn.compute.budget import DictionarySize
from termchurn.compute.encode.word_list import WordList
from termchurn.compute.encoded_corpus import PlacedShard
from termchurn.compute.exchange.team import Team
from termchurn.corpus.kernels.words import hash_words, translate
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.vocabulary import BLOCK
from termchurn.native import U32

# One word in this many, chosen by its hash, stands for the rest in an estimate.
SAMPLING = 64


class Dictionary:
    """Its ids are in the order of the words' bytes, so they are the same however the work was shared.

    All workers must make theirs together. The ids of the words of their `shards` wait in a file in `scratch`.
    """

    def __init__(self, team: Team, shards: Iterable[Shard], scratch: Path) -> None:
        self._translations = file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115 (it lasts as long as the rank)
        own, numbers = WordList.of(shards, lambda numbers: file.write(numbers.data))
        arrays = team.share(list(vars(team.reduce(own, WordList.merged)).values()), scratch)
        self.text, self.offsets, self.tf, self.df = arrays

        id_of_number = np.empty(len(own), np.uint32)
        id_of_number[numbers] = WordList(*arrays).ids_of(own)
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
            ids = np.empty(len(shard.column("tf")), np.uint32)
            self._translations.readinto(ids.data)
            yield placed, shard, ids

    def word(self, word_id: int) -> bytes:
        offsets = self.offsets.data
        return self.text.data[offsets[word_id] : offsets[word_id + 1]].tobytes()

    def find(self, words: Iterable[str]) -> Iterator[int]:
        """The ids of those words that the corpus has."""
        for word in map(str.encode, words):
            word_id = bisect.bisect_left(range(len(self)), word, key=self.word)
            if word_id < len(self) and self.word(word_id) == word:
                yield word_id


def largest_size(team: Team, shards: Iterable[Shard]) -> DictionarySize:
    """What it would be if the shards had no word in common, which is known without reading their words."""
    own = np.sum([[len(shard.column("tf")), len(shard.column("words.text"))] for shard in shards] or [[0, 0]], axis=0)
    return DictionarySize(*team.combine(own, np.add).tolist())


def estimate_size(team: Team, shards: Iterable[Shard]) -> DictionarySize:
    """About what it will be, found in little memory."""
    own: dict[int, int] = {}
    for text, offsets in (shard.word_bytes() for shard in shards):
        hashes = np.empty(len(offsets) - 1, np.uint32)
        hash_words(text, offsets[:-1], offsets[1:], hashes)
        sampled = hashes < 2**32 // SAMPLING
        own.update(zip(hashes[sampled].tolist(), np.diff(offsets)[sampled].tolist(), strict=True))
    lengths = team.combine(own, operator.or_).values()
    share = team.combine(len(own), max) / max(1, len(lengths))
    return DictionarySize(len(lengths) * SAMPLING, sum(lengths) * SAMPLING, share)
