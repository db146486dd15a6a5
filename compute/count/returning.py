"""Takes what a pass has found out about documents back to the workers that have their shards."""

from collections.abc import Iterator

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.exchange.partition import Partition
from termchurn.compute.exchange.shuffle import Binned, shuffle
from termchurn.compute.kernels.scatter import scatter_rows


def return_to_shards(worker: WorkerState, spool: Bins) -> Bins:
    """The spool's rows start with a doc_id. They arrive in the arena, in a bin for each of `worker.shards()`."""
    by_shard = Partition.of(worker.shards_of_worker)
    first_documents = np.array([shard.first_document for shard in worker.corpus.shards], np.uint32)

    def blocks() -> Iterator[Binned]:
        out = worker.workspace.block(spool.width)
        for rows in spool.read(0, worker.workspace.block(spool.width)):
            named = by_shard.bin_of_part[first_documents.searchsorted(rows[:, 0], "right") - 1]
            sizes = np.bincount(named, minlength=len(first_documents))
            scatter_rows(rows, named, edges_of(sizes), out)
            yield out[: len(rows)], sizes

    arrived = worker.bins_for(by_shard, spool.width)
    shuffle(worker.team, by_shard, blocks(), arrived)
    return arrived
