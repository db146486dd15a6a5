"""The plain phrases of a long list of patterns, and their counts by `kernels.phrases`."""

import numpy as np

from termchurn.corpus.kernels import matching, phrases
from termchurn.corpus.kernels.postings import STRIDE_BITS
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.search.query import Query
from termchurn.native import U8


class PhraseList:
    """`tf` and `df` are the counts so far. The query must have only patterns that `are_phrases`."""

    def __init__(self, query: Query) -> None:
        self.tf, self.df = np.zeros((2, len(query)), np.int64)
        self._words = query.keyed_words
        self._phrases = query.members[query.steps[:, matching.FIRST]], query.edges
        longest = np.diff(query.edges).max(initial=0)
        self._scratch = np.empty((len(query), phrases.RANGE_WIDTH), np.uint32), np.empty(longest, np.uint32)

    @staticmethod
    def suits(part: Part) -> bool:
        """Whether the kernel can read the part's index, which needs fences and a single section."""
        return bool(len(part.index.column("fences")) and part.index.section[0] >= len(part.shard.column("tokens")))

    def visit(self, part: Part, mask: U8) -> None:
        shard, index = part.shard, part.index
        text = shard.tokens, shard.ends, shard.tf, shard.df, index.positions, index.fences, mask
        strides = ((len(shard.tokens) - 1) >> STRIDE_BITS) + 1
        own = np.empty_like(shard.tf), np.empty(strides, np.int64), np.empty_like(shard.ends)
        ids = part.ids_of(*self._words)
        phrases.count_phrases(*text, ids, *self._phrases, *self._scratch, *own, self.tf, self.df)
