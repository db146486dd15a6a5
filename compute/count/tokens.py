"""A worker's shards as one stream of dictionary ids, in blocks of equal size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.state import WorkerState
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import translate
from termchurn.corpus.shards import Shard
from termchurn.native import I64, U32, Rows


@dataclass(frozen=True)
class TokenBlock:
    """`size` positions, with a row's width of tokens to follow. `extras` has a row for each column after the words."""

    size: int
    tokens: U32
    extras: Rows


def without_breaks(shard: Shard) -> tuple[U32, I64]:
    """A shard's tokens with no break but the one that ends each document, and where the documents then end."""
    keep = shard.tokens != BREAK
    keep[shard.ends - 1] = True
    return shard.tokens[keep], np.cumsum(shard.lengths + 1)


def token_blocks(worker: WorkerState, layout: Layout, size: int, stage: str) -> Iterator[TokenBlock]:
    """Each block overwrites the last."""
    tokens = np.zeros(size + layout.width, np.uint32)
    extras = np.empty((layout.width - layout.length, size), np.uint32)
    group_names = pa.array(worker.group_names, pa.string())
    filled = 0
    shards = len(worker.shards_of_worker[worker.team.rank])
    worker.report_progress(stage, 0, shards)
    for number, (placed, shard) in enumerate(worker.shards(), 1):
        ids = worker.dictionary.ids_in(shard)
        own_ids, ends = without_breaks(shard) if layout.across_breaks else (shard.tokens, shard.ends)
        groups = _numbered(shard.groups, group_names) if layout.payload == "group" else None
        start = 0
        while start < len(own_ids):
            stop = min(start + size - filled, len(own_ids))
            place = slice(filled, filled + stop - start)
            translate(own_ids[start : stop + layout.width], ids, tokens[filled:])

            first, last = np.searchsorted(ends, [start, stop - 1], side="right")
            spans = np.diff(np.minimum(ends[first : last + 1], stop), prepend=start)
            extras[0, place] = np.repeat((placed.first_document + np.arange(first, last + 1)).astype(np.uint32), spans)
            if layout.with_context:
                extras[1, filled] = ids[own_ids[start - 1]] if start else BREAK
                extras[1, filled + 1 : place.stop] = tokens[filled : place.stop - 1]
            if layout.payload:
                extras[-1, place] = np.arange(start, stop) if groups is None else groups[first : last + 1].repeat(spans)

            start, filled = stop, place.stop % size
            if not filled:
                yield TokenBlock(size, tokens, extras)
        worker.report_progress(stage, number, shards)
    if filled:
        yield TokenBlock(filled, tokens, extras)


def _numbered(groups: pa.Array, names: pa.Array) -> U32:
    import pyarrow.compute as pc

    return pc.index_in(groups, names).to_numpy().astype(np.uint32)
