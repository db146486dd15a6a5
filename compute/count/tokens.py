"""A worker's shards as one stream of suffixes, in dictionary ids."""

from collections.abc import Iterator

import numpy as np

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.state import WorkerState
from termchurn.compute.exchange.partition import Round
from termchurn.compute.kernels.cutting import POSITION, ROWS, cut_suffixes
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards.shard import Shard
from termchurn.native import I64, U32, Rows

# So few that their suffixes are cut while the tokens are still in the cache.
TOKENS_AT_A_TIME = 2048


def without_breaks(shard: Shard) -> tuple[U32, I64]:
    """A shard's tokens with no break but the one that ends each document, and where the documents then end."""
    keep = shard.tokens != BREAK
    keep[shard.ends - 1] = True
    return shard.tokens[keep], np.cumsum(shard.lengths + 1)


def suffix_blocks(worker: WorkerState, layout: Layout, round: Round, buffer: Rows, stage: str) -> Iterator[Rows]:
    """The suffixes that start with a word of the round, in order. Each block overwrites the last."""
    positions, state = np.empty(min(TOKENS_AT_A_TIME, len(buffer) // 2), np.uint32), np.zeros(3, np.int64)
    shape = layout.shortest, layout.length, layout.with_context
    shards = len(worker.shards_of_worker[worker.team.rank])
    worker.report_progress(stage, *round.progress(0, shards))
    for number, (placed, shard, ids) in enumerate(worker.translated_shards(), 1):
        tokens, ends = without_breaks(shard) if layout.across_breaks else (shard.tokens, shard.ends)
        is_wanted = ((ids >= round.words.start) & (ids < round.words.stop)).view(np.uint8)
        groups = np.array(worker.groups[placed.first_document :][: len(ends) if layout.payload == "group" else 0])
        state[:ROWS] = 0
        while True:
            cut_suffixes(tokens, ends, ids, is_wanted, placed.first_document, groups, *shape, state, positions, buffer)
            if state[POSITION] == len(tokens):
                break
            yield buffer[: state[ROWS]]
            state[ROWS] = 0
        worker.report_progress(stage, *round.progress(number, shards))
    if state[ROWS]:
        yield buffer[: state[ROWS]]
