"""The task behind `duplicates`: the connected components of the pairs of documents with similar sets of 5-grams.

Memory: after `sets`, the arena is given up for the join. A part that does not fit it is joined a pair of chunks at a
time. Each worker also has four bytes a document, of which it touches only those of duplicates.
"""

import itertools
import operator
from collections.abc import Iterator

import numpy as np

from termchurn.compute.assignment import Assignment
from termchurn.compute.count.returning import return_to_shards
from termchurn.compute.count.state import WorkerState
from termchurn.compute.duplicates.kernels import joining
from termchurn.compute.duplicates.screening import screened
from termchurn.compute.duplicates.sets import LINK_WIDTH, SET_WIDTH, binned_sets, spool_links
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.partition import MOST_PARTS, Partition, balance
from termchurn.compute.exchange.shuffle import shuffle
from termchurn.native import I64, U32

# What a join needs for each posting, and so at most for each set too, in numbers of 64 bits.
POSTING_COST = 10
# The chunks that a join of two has in memory: their own, their copies, and what has been read beyond each.
CHUNKS_AT_ONCE = 8

Pairs = tuple[I64, I64]


def find_clusters(assignment: Assignment) -> Pairs:
    """Each document that is in a cluster but not its first, and that first one. The argument is the similarity."""
    team, similarity = assignment.team, assignment.job.argument
    with team.metrics.stage("screen"):
        worker = WorkerState.set_up(screened(assignment, similarity))
    last = max((placed.first_document + len(shard.ends) for placed, shard in worker.shards()), default=0)
    forest = np.zeros(team.combine(last, max), np.uint32)
    chunk_size = worker.workspace.arena.nbytes // 8 // CHUNKS_AT_ONCE

    with team.metrics.stage("shared"), worker.spool(LINK_WIDTH) as spool:
        spool_links(worker, spool)
        links = return_to_shards(worker, spool)
    parts = min(2 * team.combine(int(links.sizes.sum()), operator.add) // chunk_size, MOST_PARTS) // team.size + 1
    partition = Partition.of(balance([1] * parts * team.size, team.size))
    with worker.bins(parts, SET_WIDTH, worker.workspace.spool) as sets:
        with team.metrics.stage("sets"), links:
            shuffle(team, partition, binned_sets(worker, links, partition, similarity, forest), sets)
        del links, worker.workspace.arena
        with team.metrics.stage("join"):
            for index in range(parts):
                _join_part(sets, index, chunk_size, similarity, forest)
                worker.report_progress("join", index + 1, parts)

    def merged(_: Pairs, other: Pairs) -> Pairs:
        joining.unite_pairs(forest, *other)
        return _pairs_of(forest)

    return team.reduce(_pairs_of(forest), merged)


def _pairs_of(forest: U32) -> Pairs:
    documents = np.flatnonzero(forest)
    roots = np.empty_like(documents)
    joining.find_roots(forest, documents, roots)
    return documents, roots


def _join_part(sets: Bins, index: int, chunk_size: int, similarity: float, forest: U32) -> None:
    for number, held in enumerate(_chunks(sets, index, chunk_size, similarity)):
        is_alone = len(held) == sets.sizes[index]
        if is_alone:
            _join(held, similarity, forest)
        for other in () if is_alone else itertools.islice(_chunks(sets, index, chunk_size, similarity), number):
            _join(np.concatenate([held, other]), similarity, forest)


def _chunks(sets: Bins, index: int, size: int, similarity: float) -> Iterator[I64]:
    """Whole sets that cost about `size` numbers with their postings, or one larger set."""
    unused = np.empty(0, np.int64)
    for rows in sets.read(index, np.empty((size, SET_WIDTH), np.uint32)):
        unused = np.append(unused, rows.view(np.int64))
        edges = _edges(unused)
        costs = edges[1:] + POSTING_COST * (_postings(unused, edges[:-1], similarity) + 1).cumsum()
        firsts = np.flatnonzero(np.diff(costs // (2 * size), prepend=-1))
        yield from (unused[start:stop] for start, stop in itertools.pairwise([*edges[firsts], edges[-1]]))
        unused = unused[edges[-1] :]


def _edges(sets: I64) -> I64:
    edges = np.empty(len(sets) // joining.HEADER + 1, np.int64)
    return edges[: joining.find_sets(sets, edges) + 1]


def _postings(sets: I64, starts: I64, similarity: float) -> I64:
    """A bound for each set. Two of size s are similar if they have 2 * similarity / (1 + similarity) * s in common."""
    least = (2 * similarity / (1 + similarity) * sets[starts + joining.SIZE]).astype(np.int64)
    return np.maximum(sets[starts + joining.SHARED] - least + 1, 0)


def _join(sets: I64, similarity: float, forest: U32) -> None:
    starts = _edges(sets)[:-1]
    starts = starts[sets[starts + joining.SIZE].argsort()]
    count = int(_postings(sets, starts, similarity).sum()) + 1
    keys = np.zeros(1 << (count * 5 // 4).bit_length(), np.int64)
    index = np.empty((len(keys), 2), np.uint32), np.empty((count, joining.POSTING_WIDTH), np.uint32)
    joining.join(sets, starts, similarity, forest, keys, *index, np.zeros(len(starts), np.uint32))
