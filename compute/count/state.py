"""What every counting pass has at hand: the worker's shards, the dictionary, and fixed buffers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.bounds import Bounds
from termchurn.compute.assignment import Assignment
from termchurn.compute.budget import DictionarySize
from termchurn.compute.encode.dictionary import Dictionary, estimate_size, largest_size
from termchurn.compute.encoded_corpus import PlacedShard
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.partition import Partition
from termchurn.compute.kernels.suffixes import ROW_BITS
from termchurn.compute.output import Output
from termchurn.corpus.shards.shard import Shard
from termchurn.native import U8, U32, Rows

# Beside a row itself: the sort's arrays, and the most that can be derived from a row at once.
SORT_BYTES_PER_ROW = 120
# Its tf and df within a class, and within a heavy hitter.
BYTES_PER_GROUP = 24
# Two rows of the longest n-grams, with all that they may carry.
LEAST_BUFFER_BYTES = 1024


class Workspace:
    """Divides a worker's memory. Pages are taken only as they are written, and are then used again by each pass."""

    def __init__(self, size: int, bounds: Bounds) -> None:
        self._block_bytes = max(min(bounds.block_bytes, size // 16), LEAST_BUFFER_BYTES)
        # At most five blocks are in use at once.
        rest = size - 5 * self._block_bytes
        self.arena = self._buffer(min(bounds.arena_bytes, rest * 55 // 100))
        self.spool = self._buffer(min(bounds.arena_bytes // 8, rest * 13 // 100))
        self._sort_bytes, self._most_sort_rows = rest * 27 // 100, min(bounds.sort_rows, 1 << ROW_BITS)

    def _buffer(self, size: int) -> U32:
        return np.empty(max(size, self._block_bytes) // 4, np.uint32)

    def block(self, width: int) -> Rows:
        """A new buffer, for as many rows as are sent or scanned at a time."""
        return np.empty((self._block_bytes // (4 * width), width), np.uint32)

    def sortable_rows(self, width: int) -> int:
        return min(self._most_sort_rows, self._sort_bytes // (4 * width + SORT_BYTES_PER_ROW))


@dataclass(frozen=True)
class WorkerState(Assignment):
    """An assignment, and all that its worker counts with. `is_stop` has an element for each word id.

    `groups` has the number of each document's group, or is empty.
    """

    dictionary: Dictionary
    is_stop: U8
    groups: U32
    group_count: int
    workspace: Workspace
    output: Output

    @classmethod
    def set_up(cls, assignment: Assignment, output: Output | None = None) -> Self:
        """Build the dictionary, and divide the memory that is left. All workers must call this together."""
        job, team, budget = assignment.job, assignment.team, assignment.budget

        def shards() -> Iterator[Shard]:
            return (shard for _, shard in assignment.shards())

        if team.any(not budget.fits(largest_size(team, shards())))[0]:
            budget.require(estimate_size(team, shards()))
        dictionary = Dictionary(team, shards(), job.scratch_folder)
        groups = np.load(job.groups_path, "r") if job.settings.group_by else np.empty(0, np.uint32)
        group_count = int(groups.max(initial=0)) + 1

        held = DictionarySize(len(dictionary), len(dictionary.text)).while_counting(budget.workers)
        free = budget.workspace(held + budget.workers * BYTES_PER_GROUP * group_count)
        return cls(
            **vars(assignment),
            dictionary=dictionary,
            is_stop=np.zeros(len(dictionary), np.uint8),
            groups=groups,
            group_count=group_count,
            workspace=Workspace(team.combine(free, min), job.bounds),
            output=output or Output(job.output_folder, team.rank, {}, job.bounds.output_file_bytes),
        )

    def translated_shards(self) -> Iterator[tuple[PlacedShard, Shard, U32]]:
        """With each shard, the id in the dictionary of each of its own ids."""
        return self.dictionary.translate(self.shards())

    def bins(self, count: int, width: int, arena: U32) -> Bins:
        return Bins(count, width, arena, self.job.scratch_folder, self.team.metrics)

    def bins_for(self, partition: Partition, width: int) -> Bins:
        """Where this worker's parts arrive. Only one may be in use at a time."""
        return self.bins(len(partition.parts_of_worker[self.team.rank]), width, self.workspace.arena)

    def spool(self, width: int) -> Bins:
        """Where one pass leaves rows for the next. Only one may be in use at a time."""
        return self.bins(1, width, self.workspace.spool)
