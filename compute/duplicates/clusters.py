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
from termchurn.compute.duplicates.signatures import find_signatures
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.partition import MOST_PARTS, Partition, balance
from termchurn.compute.exchange.shuffle import shuffle
from termchurn.native import I64, U32

# What a join of two chunks needs for each number of one: both chunks, their copies, and their signatures.
JOIN_COST = 32

Pairs = tuple[I64, I64]


def find_clusters(assignment: Assignment, similarity: float) -> Pairs:
    """Each document that is in a cluster but not its first, and that first one."""
    team = assignment.team
    with team.metrics.stage("screen"):
        worker = WorkerState.set_up(screened(assignment, similarity))
    last = max((placed.first_document + len(shard.ends) for placed, shard in worker.shards()), default=0)
    forest = np.zeros(team.combine(last, max), np.uint32)
    chunk_size = worker.workspace.arena.nbytes // 8 // JOIN_COST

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
    for number, held in enumerate(_chunks(sets, index, chunk_size)):
        is_alone = len(held) == sets.sizes[index]
        if is_alone:
            _join(held, similarity, forest)
        for other in () if is_alone else itertools.islice(_chunks(sets, index, chunk_size), number):
            _join(np.concatenate([held, other]), similarity, forest)


def _chunks(sets: Bins, index: int, size: int) -> Iterator[I64]:
    """Whole sets of about `size` numbers, or one larger set."""
    unused = np.empty(0, np.int64)
    for rows in sets.read(index, np.empty((size, SET_WIDTH), np.uint32)):
        unused = np.append(unused, rows.view(np.int64))
        if end := _edges(unused)[-1]:
            yield unused[:end]
        unused = unused[end:]


def _edges(sets: I64) -> I64:
    edges = np.empty(len(sets) // joining.HEADER + 1, np.int64)
    return edges[: joining.find_sets(sets, edges) + 1]


def _join(sets: I64, similarity: float, forest: U32) -> None:
    starts = _edges(sets)[:-1]
    starts = starts[sets[starts + joining.SIZE].argsort()]
    signatures = find_signatures(sets, starts, similarity)
    ends = np.zeros((signatures.lists.max(initial=0) + 1, 2), np.uint32)
    postings = np.empty((len(signatures.lists) + 1, joining.POSTING_WIDTH), np.uint32)
    joining.join(sets, starts, similarity, *signatures, ends, postings, np.zeros(len(starts), np.uint32), forest)
