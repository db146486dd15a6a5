"""Finds a phrase in a shard, and spells the tokens around it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards import Shard
from termchurn.native import I64

BREAK_SIGN = "|"


@dataclass(frozen=True)
class Occurrences:
    """Ranges of a shard's tokens, in order, each with its document's number in the shard."""

    shard: Shard
    starts: I64
    ends: I64
    documents: I64

    @classmethod
    def find(cls, shard: Shard, segments: list[list[str]]) -> Self:
        """Overlapping ones too. Where one segment ends and the next begins, the text must have a break."""
        words = [word for segment in segments for word in ("", *segment)][1:]
        # The break is spelled as nothing.
        ids = _ids(shard, words)
        starts = np.flatnonzero(shard.tokens == ids[0]) if ids else np.empty(0, np.int64)
        ends, documents = starts + 1, np.searchsorted(shard.ends, starts, side="right")
        for wanted in ids[1:]:
            goes_on = (ends < shard.ends[documents]) & (shard.tokens.take(ends, mode="clip") == wanted)
            starts, ends, documents = starts[goes_on], ends[goes_on] + 1, documents[goes_on]
            while wanted == BREAK and (more := _is_inner_break(shard, ends, documents)).any():
                ends += more
        return cls(shard, starts, ends, documents)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice) -> Self:
        return type(self)(self.shard, self.starts[chosen], self.ends[chosen], self.documents[chosen])

    def in_context(self, width: int) -> dict[str, pa.Array]:
        """`left`, `match` and `right`, with up to `width` tokens or breaks of the same document on each side."""
        document_starts = np.concatenate([[0], self.shard.ends])[self.documents]
        document_ends = self.shard.ends[self.documents] - 1
        return {
            "left": self._spelled(np.maximum(self.starts - width, document_starts), self.starts),
            "match": self._spelled(self.starts, self.ends),
            "right": self._spelled(self.ends, np.minimum(self.ends + width, document_ends)),
        }

    def _spelled(self, starts: I64, ends: I64) -> pa.Array:
        offsets = np.concatenate([[0], np.cumsum(ends - starts)])
        ids = self.shard.tokens[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)]
        words = pc.if_else(ids == BREAK, BREAK_SIGN, self.shard.words.take(ids))
        return pc.binary_join(pa.LargeListArray.from_arrays(offsets, words), pa.scalar(" ", words.type))


def _ids(shard: Shard, words: list[str]) -> list[int]:
    """None at all, if the shard lacks one of the words."""
    ids = {}
    for word in set(words):
        ids[word] = pc.index(shard.words, word).as_py()
        if ids[word] < 0:
            return []
    return [ids[word] for word in words]


def _is_inner_break(shard: Shard, positions: I64, documents: I64) -> np.ndarray:
    return (positions < shard.ends[documents]) & (shard.tokens.take(positions, mode="clip") == BREAK)
