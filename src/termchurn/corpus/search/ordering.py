"""Sorts hits by their tokens, one token deep at a time, so that no hit needs a key of its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.search.hits import Hits
from termchurn.corpus.search.open_shard import BREAK_SIGN
from termchurn.corpus.search.units import Unit, column_of
from termchurn.native import I64

# The tokens beside a hit that decide its place in a sorted concordance.
SORTED_TOKENS = 5
HITS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Ordering:
    """`ranks_of` numbers some tokens from 1 in their order, and gives equal ones the same number."""

    side: Literal["left", "right", "match"]
    ranks_of: Callable[[pa.ChunkedArray], np.ndarray]
    unit: Unit = "word"
    with_breaks: bool = False

    def page(self, found: Iterable[Hits], limit: int, offset: int) -> tuple[list[Hits], I64]:
        """The page's hits in the corpus's order, and the rank of each. Other hits are dropped as it goes."""
        held: list[Hits] = []
        count, stop = 0, offset + limit
        for hits in found:
            for at in range(0, len(hits), HITS_AT_ONCE):
                held.append(hits[at : at + HITS_AT_ONCE])
                count += len(held[-1])
                if limit and count >= 2 * stop + HITS_AT_ONCE:
                    held, count = picked(held, self.best(held, stop))[0], stop
        return picked(held, self.best(held, stop if limit else count)[offset:])

    def best(self, found: Sequence[Hits], count: int, ranks: I64 | None = None) -> I64:
        """The numbers of the first `count` hits, in order. Ties go by place.

        A hit's rank is how many hits are known to come before it, so `ranks` can give an order that comes first.
        """
        if not found:
            return np.empty(0, np.int64)
        edges = np.cumsum([0, *map(len, found)])
        positions, stops = np.concatenate([self._extent(hits) for hits in found], axis=1)
        ranks = np.zeros(edges[-1], np.int64) if ranks is None else ranks
        undecided = np.flatnonzero(ranks < count)
        while len(undecided):
            shares = [undecided[low:high] for low, high in pairwise(undecided.searchsorted(edges))]
            tokens = self._next_tokens(found, shares, positions, stops)
            keys = ranks[undecided] << 32 | tokens
            distinct, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            before = sizes.cumsum() - sizes
            # A new group comes after the hits of its old group that have an earlier token.
            ranks[undecided] += (before - before[distinct.searchsorted(distinct >> 32 << 32)])[groups]
            undecided = undecided[(ranks[undecided] < count) & (sizes[groups] > 1) & (tokens > 0)]
        contenders = np.flatnonzero(ranks < count)
        return contenders[ranks[contenders].argsort(kind="stable")[:count]]

    def _extent(self, hits: Hits) -> I64:
        """The first position that decides each hit's place, and the one past the last."""
        if self.side == "match":
            return np.stack([hits.starts, hits.ends])
        firsts, lasts = hits.part.extent(hits.documents)
        if self.side == "left":
            return np.stack([hits.starts, np.maximum(hits.starts - SORTED_TOKENS, firsts)]) - 1
        return np.stack([hits.ends, np.minimum(hits.ends + SORTED_TOKENS, lasts)])

    def _next_tokens(self, found: Sequence[Hits], shares: list[I64], positions: I64, stops: I64) -> I64:
        """The rank of the next token of each hit of the shares, or 0 after its last. It moves `positions` on."""
        step, words, places = -1 if self.side == "left" else 1, [], []
        count = 0
        for hits, share in zip(found, shares, strict=True):
            if not len(share):
                continue
            column, ids = column_of(hits.part, self.unit), np.full(len(share), -1)
            waiting = np.arange(len(share))
            while len(waiting := waiting[positions[share[waiting]] != stops[share[waiting]]]):
                ids[waiting] = column.ids[positions[share[waiting]]]
                positions[share[waiting]] += step
                waiting = waiting[(ids[waiting] == BREAK) & (not self.with_breaks)]
                ids[waiting] = -1
            distinct, numbers = np.unique(ids.clip(BREAK), return_inverse=True)
            texts = column.values.take(distinct)
            words += [pa.array([BREAK_SIGN], texts.type), texts[1:]] if distinct[0] == BREAK else [texts]
            places.append(np.where(ids < 0, 0, 1 + count + numbers))
            count += len(distinct)
        return np.append(0, self.ranks_of(pa.chunked_array(words))).astype(np.int64)[np.concatenate(places)]


def picked(found: Sequence[Hits], numbers: I64) -> tuple[list[Hits], I64]:
    """The hits that have these numbers among all, in the corpus's order, and the place of each in `numbers`."""
    places, edges = numbers.argsort(), np.cumsum([0, *map(len, found)])
    shares = np.split(numbers[places], numbers[places].searchsorted(edges[1:]))
    return [hits[share - edge] for hits, share, edge in zip(found, shares, edges, strict=False) if len(share)], places
