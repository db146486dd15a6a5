"""What every counting pass has at hand: the worker's shards, the dictionary, and fixed buffers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from termchurn.bounds import Bounds
from termchurn.compute import events
from termchurn.compute.encode.corpus import Corpus, PlacedShard
from termchurn.compute.encode.dictionary import Dictionary
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.partition import Partition
from termchurn.compute.exchange.team import Team
from termchurn.compute.job import Job
from termchurn.compute.kernels.suffixes import ROW_BITS
from termchurn.compute.output import Output
from termchurn.corpus.shards import Shard
from termchurn.native import U8, U32, Rows

# Beside a row itself: the sort's arrays, and the most that can be derived from a row at once.
SORT_BYTES_PER_ROW = 120
# Two rows of the longest n-grams, with all that they may carry.
LEAST_BUFFER_BYTES = 1024


class Workspace:
    """Divides a worker's memory. Pages are taken only as they are written, and are then used again by each pass."""

    def __init__(self, size: int, bounds: Bounds) -> None:
        self._block_bytes = max(min(bounds.block_bytes, size // 16), LEAST_BUFFER_BYTES)
        # At most five blocks are in use at once.
        rest = size - 5 * self._block_bytes
        self.arena = self._buffer(min(bounds.arena_bytes, rest * 55 // 100))
        self.spool = self._buffer(min(bounds.arena_bytes, rest * 13 // 100))
        self._sort_bytes, self._most_sort_rows = rest * 27 // 100, min(bounds.sort_rows, 1 << ROW_BITS)

    def _buffer(self, size: int) -> U32:
        return np.empty(max(size, self._block_bytes) // 4, np.uint32)

    def block(self, width: int) -> Rows:
        """A new buffer, for as many rows as are sent or scanned at a time."""
        return np.empty((self._block_bytes // (4 * width), width), np.uint32)

    def sortable_rows(self, width: int) -> int:
        return min(self._most_sort_rows, self._sort_bytes // (4 * width + SORT_BYTES_PER_ROW))


@dataclass(frozen=True)
class Assignment:
    """A worker's place in the job, and the shards that are its to read."""

    job: Job
    team: Team
    corpus: Corpus
    shards_of_worker: list[list[int]]

    def shards(self) -> Iterator[tuple[PlacedShard, Shard]]:
        for number in self.shards_of_worker[self.team.rank]:
            placed = self.corpus.shards[number]
            yield placed, Shard.read(self.job.shard_folder / placed.name)

    def report_progress(self, stage: str, done: int, total: int) -> None:
        """The root speaks for all, since the work is even, and once for each percent."""
        if self.team.is_root and total and done * 100 // total != (done - 1) * 100 // total:
            events.progress(stage, done, total)


@dataclass(frozen=True)
class WorkerState(Assignment):
    """An assignment, and all that its worker counts with. `is_stop` has an element for each word id."""

    dictionary: Dictionary
    is_stop: U8
    group_names: list[str]
    workspace: Workspace
    output: Output

    def bins(self, count: int, width: int, arena: U32) -> Bins:
        return Bins(count, width, arena, self.job.scratch_folder, self.team.metrics)

    def bins_for(self, partition: Partition, width: int) -> Bins:
        """Where this worker's parts arrive. Only one may be in use at a time."""
        return self.bins(len(partition.parts_of_worker[self.team.rank]), width, self.workspace.arena)

    def spool(self, width: int) -> Bins:
        """Where one pass leaves rows for the next. Only one may be in use at a time."""
        return self.bins(1, width, self.workspace.spool)
