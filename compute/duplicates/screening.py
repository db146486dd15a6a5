"""Rules out the documents that have too much of their own to be similar to any other, which is usually most of them.

The sieve errs only in taking a 5-gram for shared, so a small one rules out fewer, and changes no result.
Memory: a byte for each token of the corpus, or a third of the workspace if that is less.
"""

import operator
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from termchurn.compute.assignment import Assignment
from termchurn.compute.duplicates.kernels import sieve as kernels
from termchurn.compute.encoded_corpus import EncodedCorpus
from termchurn.corpus.kernels.words import hash_words
from termchurn.corpus.shards.shard import Shard
from termchurn.native import I64, U8, U32

# A cell's number, times a hash of 32 bits, must fit 63.
MOST_BYTES = 1 << 29


def screened(assignment: Assignment, similarity: float) -> Assignment:
    """The same job on the documents that remain. Each worker leaves what remains of its shards in the work folder."""
    job, team, corpus = assignment.job, assignment.team, assignment.corpus
    room = min(assignment.budget.workspace(0) // 3, job.bounds.arena_bytes, MOST_BYTES)
    sieve = np.zeros(team.combine(min(corpus.tokens, room), min), np.uint8)
    for _, cells, _ in _cells(assignment, sieve):
        kernels.fill_cells(cells, sieve)
    sieve = team.combine(sieve, _merged)

    masked, totals = dict(assignment.masked), np.zeros(2, np.int64)
    own = zip(assignment.shards_of_worker[team.rank], _cells(assignment, sieve), strict=True)
    for number, (shard, cells, edges) in own:
        crowded = np.empty(len(shard.ends), np.int64)
        kernels.count_crowded(cells, edges, sieve, crowded)
        remains = crowded / np.maximum(np.diff(edges), 1) >= similarity
        if not remains.all():
            masked[number] = path = job.work_folder / f"screened-{number}.shard"
            shard.only(remains).write(path, path.with_suffix(".unfinished"))
        totals += remains.sum(), shard.lengths[remains].sum()
    left = EncodedCorpus(corpus.shards, *team.combine(totals, operator.add).tolist())
    return replace(assignment, corpus=left, masked=masked)


def _cells(assignment: Assignment, sieve: U8) -> Iterator[tuple[Shard, U32, I64]]:
    for _, shard in assignment.shards():
        (text, offsets), hashes = shard.word_bytes(), np.empty(len(shard.words), np.uint32)
        hash_words(text, offsets[:-1], offsets[1:], hashes)
        cells, edges = np.empty(len(shard.tokens), np.uint32), np.empty(len(shard.ends) + 1, np.int64)
        kernels.find_cells(shard.tokens, shard.ends, hashes, kernels.CELLS_PER_BYTE * len(sieve), cells, edges)
        yield shard, cells[: edges[-1]], edges


def _merged(sieve: U8, other: U8) -> U8:
    kernels.merge_sieves(sieve, other)
    return sieve
