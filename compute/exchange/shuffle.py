"""Brings every record to the worker that owns its part."""

from collections.abc import Iterator

import numpy as np

from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.exchange.partition import Partition
from termchurn.compute.exchange.team import Team
from termchurn.native import I64, Rows

# Rows in order of bin, and the number in each bin.
Binned = tuple[Rows, I64]


def shuffle(team: Team, partition: Partition, blocks: Iterator[Binned], bins: Bins) -> None:
    """In each round every worker deals out one block. It receives from one at a time, so never more than a block."""
    nothing = np.empty((0, bins.width), np.uint32), partition.no_sizes()
    while True:
        block = next(blocks, None)
        rows, sizes = block or nothing
        has_more, is_full = team.any(block is not None, len(rows) > bins.free_rows)
        if not has_more:
            return
        if is_full:
            # All at once, or each would wait for the others' disks in turn.
            bins.spill()
        edges = edges_of(sizes)
        # Its own rows come last, so that nobody waits while it copies them.
        for step in range(1, team.size + 1):
            to, source = (team.rank + step) % team.size, (team.rank - step) % team.size
            first, last = partition.first_bins[to : to + 2]
            arriving = np.empty_like(bins.sizes)
            team.swap(sizes[first:last], to, arriving, source, may_wait=True)
            team.swap(rows[edges[first] : edges[last]], to, bins.room(arriving, source), source)
