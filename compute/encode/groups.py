"""The values of the `--group-by` field, numbered alike on every worker."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pyarrow as pa

from termchurn.compute.exchange.team import Team
from termchurn.corpus.shards.shard import strings
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import I64, U8, U32


def spelling_of(names: pa.Array) -> tuple[U8, I64]:
    """The text and offsets of an array of strings."""
    _, offsets, text = names.buffers()
    return np.frombuffer(text, np.uint8), np.frombuffer(offsets, np.int32, len(names) + 1).astype(np.int64)


class Groups(Vocabulary):
    """There may be millions, so they are kept as words are. Number 0 is the empty name."""

    @classmethod
    def build(cls, team: Team, names_of_shards: Iterable[pa.Array]) -> Self:
        groups = cls()
        for names in names_of_shards:
            groups.ids_of(names)
        return team.combine(groups, cls._merged)

    def ids_of(self, names: pa.Array) -> U32:
        return self.intern_all(*spelling_of(names))

    def names(self) -> pa.Array:
        return strings(self.text, self.offsets)

    def _merged(self, other: Self) -> Self:
        self.intern_all(other.text, other.offsets)
        return self
