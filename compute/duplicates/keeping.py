"""Chooses which documents of a cluster stay: each in turn, unless one that has stayed is similar to it.

It needs no ranks. Memory: about 200 bytes for each 5-gram of the documents that it is given.
"""

import numpy as np

from termchurn.compute.duplicates.kernels import joining
from termchurn.compute.duplicates.kernels.sieve import SHINGLE
from termchurn.compute.duplicates.signatures import distinct, find_signatures, numbered, ranges
from termchurn.corpus.kernels.words import GOLDEN
from termchurn.native import F64, I64, LOW, U32


def choose_kept(words: U32, lengths: I64, clusters: I64, similarity: float) -> tuple[I64, F64]:
    """For each document, the number of the one that stays in its place, or its own, and how similar the two are.

    The documents lie end to end in `words`, in order of preference.
    """
    sets, starts = _sets(*_shingles(words, lengths, clusters))
    signatures = find_signatures(sets, starts, similarity)
    heads = np.zeros(signatures.lists.max(initial=0) + 1, np.uint32)
    postings = np.empty((len(signatures.lists) + 1, joining.POSTING_WIDTH), np.uint32)
    kept, similarities = np.arange(len(lengths)), np.ones(len(lengths))
    met = np.zeros(len(lengths), np.uint32)
    joining.keep_first(sets, starts, similarity, *signatures, heads, postings, met, kept, similarities)
    return kept, similarities


def _shingles(words: U32, lengths: I64, clusters: I64) -> tuple[I64, I64]:
    """A hash of 64 bits for each 5-gram and its cluster, and how many each document has. A short one has one."""
    missing = np.maximum(SHINGLE - lengths, 0)
    words, lengths = np.insert(words, lengths.cumsum().repeat(missing), 0), lengths + missing
    ends, counts = lengths.cumsum(), lengths - SHINGLE + 1
    firsts, hashes = ranges(ends - lengths, ends - SHINGLE + 1), (clusters << 32).repeat(counts)
    for at in range(SHINGLE):
        hashes = (hashes ^ words[firsts + at]) * GOLDEN
        hashes ^= hashes >> 32 & LOW
    return hashes, counts


def _sets(hashes: I64, counts: I64) -> tuple[I64, I64]:
    """As in `kernels.joining`, and where each starts."""
    numbers = np.arange(len(counts))
    members = distinct((numbers << 32).repeat(counts) | numbered(hashes))
    documents, shingles = members >> 32, members & LOW
    df = np.bincount(shingles)
    keys = df.argsort(kind="stable").argsort()
    members = distinct((documents << 32 | keys[shingles])[df[shingles] > 1])
    shared = np.bincount(members >> 32, minlength=len(counts))
    headers, firsts = np.column_stack([numbers, np.bincount(documents), shared]), shared.cumsum() - shared
    return np.insert(members & LOW, firsts.repeat(joining.HEADER), headers.ravel()), firsts + joining.HEADER * numbers
