"""The lemmas and parts of speech of a shard's tokens."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.corpus.shards.stored import Stored
from termchurn.corpus.shards.strings import Strings
from termchurn.native import U8, U16, U32

# The bits of `Shard.annotated`, which say what a document has.
HAS = {"lemma": 1, "pos": 2}


@dataclass(frozen=True)
class Annotations(Stored):
    """A variant is a word with one lemma and one tag. Each token has the number of its own, and a break has 0.

    `words`, `lemmas` and `tags` have an element for each variant: an id of the shard's, the number of one of
    `lemma_names`, and the number of a tag. The names are in the order of their bytes, and the first is empty.
    """

    SUFFIX = ".annotations"

    variants: np.ndarray
    words: np.ndarray
    lemmas: np.ndarray
    tags: U8
    lemma_names: Strings

    @classmethod
    def of(cls, tokens: U32, lemmas: np.ndarray, tags: U8, names: list[str]) -> Self:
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
        )


def _narrow(numbers: np.ndarray) -> U16 | U32:
    return numbers.astype(np.uint16 if numbers.max(initial=0) < 1 << 16 else np.uint32)
