"""Makes a set of each document's 5-grams, and sends it to where the sets that could be similar to it go.

Rows: a link is a 5-gram of a document that other documents have too, or that it repeats. Sets are as in
`kernels.joining`, and travel as rows of one 64-bit number.
Order: links by shard; sets by part. A 5-gram's part is that of the first document that holds it, and a set goes to the
part of each 5-gram in its prefix. Near-duplicates agree on that document, so most sets go to only one.
Memory: the arena holds the links, and the spool first the links that leave and then the sets. Both spill. The sets of
one shard are made at a time.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.windows import count_windows
from termchurn.compute.duplicates.kernels import joining
from termchurn.compute.duplicates.kernels.joining import HEADER
from termchurn.compute.duplicates.kernels.sieve import SHINGLE
from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.exchange.partition import Partition
from termchurn.compute.exchange.shuffle import Binned
from termchurn.compute.kernels.windows import DF, FIRST_DOCUMENT
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import I64, U32, Rows

# A key is df * 2^40 + a serial number, so keys sort rarest first. It is `REPEATED` where a document repeats a 5-gram.
DOCUMENT, FIRST_HOLDER, KEY_LOW, KEY_HIGH = range(LINK_WIDTH := 4)
SERIAL_BITS, MOST_DF, REPEATED = 40, 2**23 - 1, 0
SET_WIDTH = 2

Links = Callable[[], Iterator[Rows]]


def spool_links(worker: WorkerState, spool: Bins) -> None:
    """Most 5-grams occur once, and leave no link."""
    for counted in count_windows(worker, SHINGLE, with_context=False, pad=True, stage="shared"):
        found = counted.where((counted.of_rows(DF) > 1) | ~counted.is_first)
        serials = (found.earlier + found.entries.astype(np.int64)) * worker.team.size + worker.team.rank
        keys = np.minimum(found.of_rows(DF), MOST_DF).astype(np.int64) << SERIAL_BITS | serials
        links = np.empty((len(keys), LINK_WIDTH), np.uint32)
        links[:, DOCUMENT], links[:, FIRST_HOLDER] = found.rows[:, SHINGLE], found.of_rows(FIRST_DOCUMENT)
        _keys(links)[:] = np.where(found.is_first, keys, REPEATED)
        spool.append(links)


def _keys(links: Rows) -> I64:
    return links.view(np.int64)[:, KEY_LOW // 2]


def binned_sets(
    worker: WorkerState, links: Bins, partition: Partition, similarity: float, forest: U32
) -> Iterator[Binned]:
    block = worker.workspace.block(LINK_WIDTH)
    for index, (placed, shard) in enumerate(worker.shards()):
        sets = _Sets(partial(links.read, index, block), placed.first_document, shard.lengths, similarity)
        bins, documents = sets.destinations(partition, sets.without_twins(forest))
        starts, edges = sets.edges[documents], edges_of(np.diff(sets.edges)[documents])
        bin_edges = edges[bins.searchsorted(np.arange(len(partition.bin_of_part) + 1))]
        for start in range(0, edges[-1], len(block)):
            stop = min(start + len(block), edges[-1])
            places = (starts - edges[:-1]).repeat(np.diff(edges.clip(start, stop))) + np.arange(start, stop)
            yield sets.data[places].view(np.uint32).reshape(-1, SET_WIDTH), np.diff(bin_edges.clip(start, stop))


class _Sets:
    """Those of one shard. Document d has `data[edges[d]:edges[d + 1]]`, which is empty if it shares too little."""

    def __init__(self, read: Links, first_document: int, lengths: I64, similarity: float) -> None:
        self._read, self._first_document, self._similarity = read, first_document, similarity
        self._sizes, self._shared = np.maximum(lengths - SHINGLE + 1, 1), np.zeros_like(lengths)
        for documents, keys, _ in self._links():
            self._sizes -= np.bincount(documents[keys == REPEATED], minlength=len(lengths))
            self._shared += np.bincount(documents[keys != REPEATED], minlength=len(lengths))
        is_candidate = self._shared / self._sizes >= similarity
        self._candidates = np.flatnonzero(is_candidate)
        self.edges = edges_of((HEADER + self._shared) * is_candidate)

        self.data, starts = np.empty(self.edges[-1], np.int64), self.edges[self._candidates]
        self.data[starts + joining.DOCUMENT] = self._candidates + first_document
        self.data[starts + joining.SIZE] = self._sizes[self._candidates]
        self.data[starts + joining.SHARED] = self._shared[self._candidates]
        cursors = self.edges[:-1] + HEADER
        for documents, keys, _ in self._links():
            chosen = is_candidate[documents] & (keys != REPEATED)
            joining.place_keys(documents[chosen], keys[chosen], cursors, self.data)
        for start, stop in zip((starts + HEADER).tolist(), cursors[self._candidates].tolist(), strict=True):
            self.data[start:stop].sort()

    def _links(self) -> Iterator[tuple[I64, I64, U32]]:
        for links in self._read():
            yield links[:, DOCUMENT].astype(np.int64) - self._first_document, _keys(links), links[:, FIRST_HOLDER]

    def without_twins(self, forest: U32) -> I64:
        """Unite the similar sets that differ only in what nobody shares, and let the first of them stand for all."""
        documents = self._candidates
        spans = 8 * (self.edges[documents] + joining.SIZE), 8 * self.edges[documents + 1]
        kinds = Vocabulary().intern(self.data.view(np.uint8), *spans)
        firsts = documents[np.unique(kinds, return_index=True)[1][kinds - 1]]
        shared, sizes = self._shared[documents], self._sizes[documents]
        is_twin = (firsts != documents) & (shared / (2 * sizes - shared) >= self._similarity)
        joining.unite_pairs(forest, firsts[is_twin] + self._first_document, documents[is_twin] + self._first_document)
        return documents[~is_twin]

    def destinations(self, partition: Partition, documents: I64) -> tuple[I64, I64]:
        """Each bin that each of these documents goes to, in order of bin."""
        # A similar set has at least similarity * size of its members, and so one that comes before the last so many.
        least = np.maximum((self._similarity * self._sizes[documents]).astype(np.int64), 1)
        last_keys = np.zeros_like(self._sizes)
        last_keys[documents] = self.data[self.edges[documents + 1] - least]
        pairs = np.empty(0, np.int64)
        for holders, keys, first_holders in self._links():
            in_prefix = (keys <= last_keys[holders]) & (keys != REPEATED)
            bins = partition.bin_of_part[first_holders[in_prefix] % len(partition.bin_of_part)].astype(np.int64)
            pairs = np.sort(np.append(pairs, bins << 32 | holders[in_prefix]))
            pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        return pairs >> 32, pairs.astype(np.uint32).astype(np.int64)
