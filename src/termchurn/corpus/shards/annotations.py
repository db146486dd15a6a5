"""The lemmas and parts of speech of a shard's tokens."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.stored import Stored
from termchurn.corpus.shards.strings import Strings
from termchurn.native import U8, U32, U64

# The tags of Universal Dependencies, which are numbered from 1.
POS_TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM",
    "VERB", "X",
)  # fmt: skip

# The bits of `Shard.annotated`, which say what a document has.
HAS = {"lemma": 1, "pos": 2}


@dataclass(frozen=True)
class Annotations(Stored):
    """A variant is a word with one lemma and one tag. Each token has the number of its own, and a break has 0.

    `words`, `lemmas` and `tags` have an element for each variant: an id of the shard's, the number of one of
    `lemma_names`, and the number of a tag. The names are in the order of their bytes, and the first is empty.
    `digests` hashes the text and the model of each document that a model annotated, and is 0 for the others.
    """

    SUFFIX = ".annotations"

    variants: np.ndarray
    words: np.ndarray
    lemmas: np.ndarray
    tags: U8
    lemma_names: Strings
    digests: U64

    @classmethod
    def of(cls, tokens: U32, lemmas: np.ndarray, tags: U8, names: list[str], digests: U64) -> Self:
        """From a word, a number among `names` and a tag for each token. It keeps only the names that are used."""
        used = sorted(np.union1d(lemmas, [0]).tolist(), key=names.__getitem__)
        numbers = np.zeros(len(names), np.int64)
        numbers[used] = np.arange(len(used))
        keys, variants = np.unique((numbers[lemmas] << 5 | tags) << 31 | tokens, return_inverse=True)
        return cls(
            variants=_narrow(variants),
            words=_narrow(keys & (1 << 31) - 1),
            lemmas=_narrow(keys >> 36),
            tags=(keys >> 31 & 31).astype(np.uint8),
            lemma_names=Strings.of([names[number] for number in used]),
            digests=digests,
        )

    def only(self, kept: np.ndarray, shard: Shard, excerpt: Shard) -> Self:
        """For the `excerpt` that `shard.only(kept)` gave. Nothing of the other documents is left."""
        variants = np.zeros(len(excerpt.tokens), np.int64)
        own = self.variants[kept.repeat(np.diff(shard.ends, prepend=0))]
        variants[excerpt.tokens != BREAK] = own[own != BREAK]
        names = self.lemma_names.to_pylist()
        return self.of(excerpt.tokens, self.lemmas[variants], self.tags[variants], names, self.digests * kept)


def _narrow(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.uint16 if numbers.max(initial=0) < 1 << 16 else np.uint32)
