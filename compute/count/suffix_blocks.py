"""A worker's shards as blocks of suffixes, in dictionary ids and in order of bin."""

from collections.abc import Iterator

import numpy as np

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.state import WorkerState
from termchurn.compute.exchange.bins import edges_of
from termchurn.compute.exchange.partition import Partition
from termchurn.compute.exchange.shuffle import Binned
from termchurn.compute.kernels import cutting
from termchurn.native import I64, U32, Rows


def suffix_blocks(
    worker: WorkerState, layout: Layout, partition: Partition, buffer: Rows, stage: str
) -> Iterator[Binned]:
    """The suffixes that start with a word of the partition's round. Each block overwrites the last.

    Blocks cover equally many tokens, whatever the sizes of the shards, since the workers exchange them in step.
    """
    round, shards = partition.round, len(worker.shards_of_worker[worker.team.rank])
    block = _Block(layout, partition, buffer, min(len(buffer) * round.count * 3 // 4, buffer.size // 2))
    worker.report_progress(stage, *round.progress(0, shards))
    for number, (placed, shard, ids) in enumerate(worker.translated_shards(), 1):
        tokens, ends = shard.tokens, shard.ends
        start = 0
        while (start := block.add(tokens, ids, start, ends, placed.first_document)) < len(tokens):
            yield from block.suffixes(worker.groups)
        worker.report_progress(stage, *round.progress(number, shards))
    yield from block.suffixes(worker.groups)


class _Block:
    """Stretches of shards that lie end to end. Each has the word before it, and the words that its suffixes reach."""

    def __init__(self, layout: Layout, partition: Partition, buffer: Rows, tokens: int) -> None:
        self._layout, self._partition, self._buffer = layout, partition, buffer
        self._capacity = max(1, tokens)
        self._words = np.empty(self._capacity + layout.length + 2, np.uint32)
        self._positions, self._bins = np.empty(self._capacity, np.uint32), np.empty(len(buffer), np.uint32)
        self._filled = self._wanted = 0
        # For each stretch, two rows about its documents: their ends here, and their doc_ids.
        self._documents: list[np.ndarray] = []

    def add(self, tokens: U32, ids: U32, start: int, ends: I64, first_document: int) -> int:
        """Take as many of a shard's tokens from `start` on as there is room for, and return where they stop."""
        stop = min(len(tokens), start + max(0, self._capacity - self._filled))
        if stop == start:
            return stop
        at, wanted = self._filled + 1, self._partition.round.words
        # The first position looks back at the last, which is a break, and stands for all beyond the shard's end too.
        self._words[at - 1] = ids[tokens[start - 1]]
        self._wanted += cutting.find_wanted(
            tokens[start:stop], ids, wanted.start, wanted.stop, at, self._words, self._positions[self._wanted :]
        )
        end = at + stop - start
        self._filled = end + self._layout.length
        self._words[end : self._filled] = ids[tokens.take(np.arange(stop, stop + self._layout.length), mode="clip")]

        first, last = ends.searchsorted([start, stop - 1], "right").tolist()
        numbers = np.arange(first, last + 1)
        self._documents.append(np.stack([np.minimum(ends[numbers], stop) - start + at, first_document + numbers]))
        return stop

    def suffixes(self, groups: U32) -> Iterator[Binned]:
        """All that was added, which leaves the block empty."""
        layout, partition, words, bins = self._layout, self._partition, self._words, self._bins
        if self._documents:
            ends, doc_ids = np.concatenate(self._documents, axis=1)
            own_groups = groups[doc_ids] if layout.with_group else np.empty(0, np.uint32)
        for first in range(0, self._wanted, len(bins)):
            positions, sizes = self._positions[first : min(first + len(bins), self._wanted)], partition.no_sizes()
            count = cutting.bin_suffixes(
                words, positions, layout.shortest, partition.sub, partition.bin_of_part, bins, sizes
            )
            columns = ends, doc_ids, own_groups, layout.length, layout.with_context
            cutting.write_suffixes(words, positions[:count], bins, *columns, edges_of(sizes), self._buffer)
            yield self._buffer[:count], sizes
        self._filled = self._wanted = 0
        self._documents.clear()
