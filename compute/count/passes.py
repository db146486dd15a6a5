"""One pass over the corpus: suffixes go to their parts, and each part gives its classes of equal n-grams."""

from collections.abc import Callable, Iterator

from termchurn.compute.count.external_sort import ExternalSorter, HeavyHitter, Sortable
from termchurn.compute.count.layout import Layout
from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.suffix_array import SortedClasses, SuffixArray
from termchurn.compute.count.suffix_blocks import suffix_blocks
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.partition import ALL_AT_ONCE, Partition, Round, choose_rounds
from termchurn.compute.exchange.shuffle import shuffle
from termchurn.compute.exchange.team import Chore

Classes = SortedClasses | HeavyHitter

# The smallest tf wanted of n-grams of a length, or None if none are. It may rise as a pass goes on.
CutoffAt = Callable[[int], int | None]


def in_rounds(worker: WorkerState, layout: Layout, sub: int, parts: int) -> Iterator[Partition]:
    """A partition for each round of a pass, with about `parts` in all. Each round uses the same arena again."""
    tf, workers = worker.dictionary.tf, worker.team.size
    record_bytes = 4 * layout.width * worker.corpus.tokens // workers
    for round in choose_rounds(tf, record_bytes, worker.workspace.arena.nbytes):
        yield Partition.balanced(tf, sub, max(parts // round.count, min(parts, 4 * workers)), workers, round)


def exchange_suffixes(worker: WorkerState, layout: Layout, partition: Partition, stage: str) -> Bins:
    """Bring together all suffixes that start with the same two words, or with the same word if `sub` is 1."""
    blocks = suffix_blocks(worker, layout, partition, worker.workspace.block(layout.width), stage)
    bins = worker.bins_for(partition, layout.width)
    shuffle(worker.team, partition, blocks, bins)
    return bins


def sorter_for(worker: WorkerState, layout: Layout, bins: Bins) -> SuffixArray:
    """It has room for any worker's largest part, if memory allows, since parts may change hands."""
    largest = worker.team.combine(int(bins.sizes.max(initial=1)), max)
    return SuffixArray(layout, min(worker.workspace.sortable_rows(layout.width), largest), len(worker.dictionary))


def pieces_of(
    worker: WorkerState, bins: Bins, array: SuffixArray, stage: str, round: Round = ALL_AT_ONCE
) -> Iterator[tuple[Chore, Sortable | HeavyHitter]]:
    """This worker's parts, and any that it takes over, in pieces that fit the array. Each lasts until the next."""
    sorter, total = ExternalSorter(worker, array.layout, array.buffer), len(bins.sizes)
    for done, chore in enumerate(worker.team.chores(bins, array.buffer), 1):
        for piece in sorter.divide(chore.bins, chore.index):
            yield chore, piece
        if done < total:
            worker.report_progress(stage, *round.progress(done, total))
    worker.report_progress(stage, *round.progress(total, total))


def find_classes(
    worker: WorkerState, layout: Layout, bins: Bins, cutoff_at: CutoffAt, stage: str, round: Round = ALL_AT_ONCE
) -> Iterator[Classes]:
    """This worker's n-grams with their corpus-wide counts, in batches of one length. Each lasts until the next."""
    array = sorter_for(worker, layout, bins)
    for _, piece in pieces_of(worker, bins, array, stage, round):
        if isinstance(piece, HeavyHitter):
            n = piece.words.shape[1]
            if n >= layout.shortest and (cutoff := cutoff_at(n)) and piece.tf[0] >= cutoff:
                yield piece
            continue
        array.sort(piece.rows, cutoff_at(layout.longest) or 1)
        longest_shared = int(array.lcp[: len(piece.rows)].max())
        for n in range(max(layout.shortest, piece.counted + 1), layout.longest + 1):
            if (cutoff := cutoff_at(n)) and (cutoff == 1 or n <= longest_shared):
                yield from array.classes(n, cutoff, max(1, worker.job.bounds.batch_rows // (1 + n // 8)))
