"""The entropy pass: (word, neighbour) pairs go to their parts, and each part streams (total, partial) for its words.

Record: word, neighbour, 2 * count + side. A pair of words makes two, one as each of them sees it.
Order: by part, `hash(word, hash(neighbour) % sub)`; then within a part, grouped by word, in no order.
Memory: the arena holds the records, and spills. One part at a time is merged.
"""

from collections.abc import Iterator

import numpy as np

from termchurn.compute.count.external_sort import HeavyHitter
from termchurn.compute.count.layout import Layout
from termchurn.compute.count.passes import Classes, pieces_of, sorter_for
from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.suffix_array import SuffixArray
from termchurn.compute.count.suffix_blocks import suffix_blocks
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


def count_neighbours(worker: WorkerState, partition: Partition, bigrams: Bins | None, sums: F64 | None = None) -> None:
    """Write each word's partial sums and commonest neighbours, and add its (total, partial) to its row of `sums`.

    `bigrams` saves counting the pairs at distance 1 again.
    """
    bins = worker.bins_for(partition, PAIR.width)
    shuffle(worker.team, partition, _binned_pairs(worker, partition, bigrams), bins)
    array = sorter_for(worker, PAIR, bins)
    for chore, piece in pieces_of(worker, bins, array, "entropy"):
        part = partition.parts_of_worker[chore.owner][chore.number]
        if not isinstance(piece, HeavyHitter):
            _write(worker, part, _merged_pairs(array, piece.rows), sums)
        elif piece.words.shape[1] == 2:
            _write(worker, part, _heavy_pair(piece, array.buffer), sums)


def _binned_pairs(worker: WorkerState, partition: Partition, bigrams: Bins | None) -> Iterator[Binned]:
    rows = worker.workspace.block(PAIR.width)
    named = np.empty(len(rows), np.uint32)
    for pairs in _pairs(worker, bigrams, np.empty((len(rows) // 2, PAIR.width), np.uint32)):
        sizes = partition.no_sizes()
        scatter.bin_pairs(pairs, partition.sub, partition.bin_of_part, named, sizes)
        scatter.scatter_pairs(pairs, named, edges_of(sizes), rows)
        yield rows[: 2 * len(pairs)], sizes


def _pairs(worker: WorkerState, bigrams: Bins | None, buffer: Rows) -> Iterator[Rows]:
    window = worker.job.settings.window
    if bigrams is not None:
        yield from bigrams.read(0, buffer)
    if distances := range(1 if bigrams is None else 2, window + 1):
        layout = Layout(shortest=2, longest=window + 1)
        block = worker.workspace.block(layout.width)[: len(buffer)]
        for rows, _ in suffix_blocks(worker, layout, Partition.of([[0]]), block, "pairs"):
            for distance in distances:
                yield buffer[: scatter.pair_up(rows, distance, buffer)]


def _merged_pairs(array: SuffixArray, rows: Rows) -> Pairs:
    """A word's neighbours need no order, so this borrows only the array's scratch."""
    words, neighbours = array.narrow[: 2 * len(rows)].reshape(2, -1)
    left, right = np.empty((2, len(rows)), np.int64)
    count = entropy.merge_pairs(rows, array.count_of_word, array.wide, words, neighbours, left, right)
    return words[:count], neighbours[:count], left[:count], right[:count]


def _heavy_pair(heavy: HeavyHitter, buffer: Rows) -> Pairs:
    counts = np.zeros((2, 1), np.int64)
    for rows in heavy.read(buffer):
        for side in (scatter.LEFT, scatter.RIGHT):
            # The column is 2 * count + side.
            counts[side] += (rows[:, 2] >> 1).sum(where=rows[:, 2] & 1 == side, dtype=np.int64)
    return heavy.words[:, 0], heavy.words[:, 1], counts[scatter.LEFT], counts[scatter.RIGHT]


def _write(worker: WorkerState, part: int, pairs: Pairs, sums: F64 | None) -> None:
    words, neighbours, left, right = pairs
    distinct = np.empty(len(words), np.uint32)
    totals, partials = np.empty((len(words), 2), np.int64), np.empty((len(words), 3), np.float64)
    count = entropy.sum_partials(words, left, right, distinct, totals.ravel(), partials.ravel())
    distinct, totals, partials = distinct[:count], totals[:count], partials[:count]
    worker.output.write(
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
    worker.output.write(
        "neighbors", word_id=words[kept], neighbor_id=neighbours[kept], left_count=left[kept], right_count=right[kept]
    )
