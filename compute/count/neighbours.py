"""The entropy pass: (word, neighbour) pairs go to their parts, and each part streams (total, partial) for its words."""

from collections.abc import Iterator

import numpy as np

from termchurn.compute.count.crowds import Crowd
from termchurn.compute.count.layout import Layout
from termchurn.compute.count.passes import Classes, pieces_of, sorter_for
from termchurn.compute.count.site import Site
from termchurn.compute.count.suffix_array import SuffixArray
from termchurn.compute.count.tokens import token_blocks
from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.exchange.partition import Partition
from termchurn.compute.exchange.shuffle import Binned, shuffle
from termchurn.compute.kernels import entropy, scatter
from termchurn.native import F64, I64, U32, Rows

# Two words, and a count where a suffix has its document.
PAIR = Layout(shortest=2, longest=2)

# Distinct pairs, with each word's together: words, neighbours, and the counts on the left and on the right.
Pairs = tuple[U32, U32, I64, I64]


def spool_bigrams(found: Classes, spool: Bins, largest_count: int) -> None:
    """Keep (first, second, count) rows. A count that is too large for a row takes several."""
    words, remaining = found.words, found.tf
    while len(remaining):
        rows = np.empty((len(words), PAIR.width), np.uint32)
        rows[:, 0], rows[:, 1], rows[:, 2] = words[:, 0], words[:, 1], np.minimum(remaining, largest_count)
        spool.append(rows)
        larger = np.flatnonzero(remaining > largest_count)
        words, remaining = words[larger], remaining[larger] - largest_count


def count_neighbours(site: Site, partition: Partition, bigrams: Bins | None, sums: F64 | None = None) -> None:
    """Write each word's partial sums and commonest neighbours, and add its (total, partial) to its row of `sums`.

    `bigrams` saves counting the pairs at distance 1 again.
    """
    bins = site.bins_for(partition, PAIR.width)
    shuffle(site.team, partition, _binned_pairs(site, partition, bigrams), bins)
    array = sorter_for(site, PAIR, bins)
    for task, piece in pieces_of(site, bins, array, "entropy"):
        part = partition.parts_of_worker[task.owner][task.number]
        if not isinstance(piece, Crowd):
            _write(site, part, _sorted_pairs(array, piece.rows), sums)
        elif piece.words.shape[1] == 2:
            _write(site, part, _crowded_pair(piece, array.buffer), sums)


def _binned_pairs(site: Site, partition: Partition, bigrams: Bins | None) -> Iterator[Binned]:
    rows = site.workspace.block(PAIR.width)
    named = np.empty(len(rows), np.uint32)
    for pairs in _pairs(site, bigrams, np.empty((len(rows) // 2, PAIR.width), np.uint32)):
        sizes = partition.no_sizes()
        scatter.bin_pairs(pairs, partition.sub, partition.bin_of_part, named, sizes)
        scatter.scatter_pairs(pairs, named, edges_of(sizes), rows)
        yield rows[: 2 * len(pairs)], sizes


def _pairs(site: Site, bigrams: Bins | None, buffer: Rows) -> Iterator[Rows]:
    window = site.job.settings.window
    if bigrams is not None:
        yield from bigrams.read(0, buffer)
    if distances := range(1 if bigrams is None else 2, window + 1):
        for block in token_blocks(site, Layout(shortest=2, longest=window), len(buffer), "pairs"):
            for distance in distances:
                yield buffer[: scatter.pair_up(block.tokens, block.size, distance, buffer)]


def _sorted_pairs(array: SuffixArray, rows: Rows) -> Pairs:
    # Equal pairs must be together, but a word's neighbours need no order.
    array.sort(rows, cutoff=len(rows) + 2)
    words, neighbours = array.narrow[: 2 * len(rows)].reshape(2, -1)
    left, right = array.wide[: 2 * len(rows)].reshape(2, -1)
    count = entropy.merge_pairs(rows, array.order, array.lcp, words, neighbours, left, right)
    return words[:count], neighbours[:count], left[:count], right[:count]


def _crowded_pair(crowd: Crowd, buffer: Rows) -> Pairs:
    counts = np.zeros((2, 1), np.int64)
    for rows in crowd.read(buffer):
        for side in (scatter.LEFT, scatter.RIGHT):
            counts[side] += (rows[:, 2] >> 1).sum(where=rows[:, 2] & 1 == side, dtype=np.int64)
    return crowd.words[:, 0], crowd.words[:, 1], counts[scatter.LEFT], counts[scatter.RIGHT]


def _write(site: Site, part: int, pairs: Pairs, sums: F64 | None) -> None:
    words, neighbours, left, right = pairs
    distinct = np.empty(len(words), np.uint32)
    totals, partials = np.empty((len(words), 2), np.int64), np.empty((len(words), 3), np.float64)
    count = entropy.sum_partials(words, left, right, distinct, totals.ravel(), partials.ravel())
    distinct, totals, partials = distinct[:count], totals[:count], partials[:count]
    site.output.write(
        "partials",
        word_id=distinct,
        part=np.full(count, part, np.uint32),
        left_total=totals[:, 0],
        right_total=totals[:, 1],
        left_partial=partials[:, 0],
        right_partial=partials[:, 1],
        partial=partials[:, 2],
    )
    if sums is not None:
        sums[distinct] += np.column_stack([totals.sum(axis=1), partials[:, 2]])

    picked = np.empty(len(words), np.uint32)
    kept = picked[: entropy.pick_commonest(words, neighbours, left, right, picked)].astype(np.intp)
    site.output.write(
        "neighbors", word_id=words[kept], neighbor_id=neighbours[kept], left_count=left[kept], right_count=right[kept]
    )
