"""Counts by `--group-by`. The main pass has those of longer n-grams, and single words have a pass here.

Record: word, document, group.
Order: by round, a range of words; by part, `hash(word)`; then within a part, by word.
Memory: the arena holds a round's records, and spills. The writer has 8 bytes a group.
"""

import numpy as np

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.passes import Classes, exchange_suffixes, find_classes, in_rounds
from termchurn.compute.count.state import WorkerState


class GroupWriter:
    def __init__(self, worker: WorkerState) -> None:
        self._output = worker.output
        self._scratch = np.zeros((worker.group_count, 2), np.uint32)

    def write(self, found: Classes, ngram_ids: np.ndarray) -> None:
        which, group, tf, df = found.by_group(self._scratch).T
        self._output.write(
            "group_counts",
            ngram_id=ngram_ids[which],
            group_id=group,
            tf=tf,
            df=df,
            corpus_tf=found.tf[which],
        )


def count_words_by_group(worker: WorkerState, parts: int, cutoff: int) -> None:
    """Single words need a pass of their own, since the main one may spread a word over several parts."""
    layout = Layout(shortest=1, longest=1, with_group=True)
    writer = GroupWriter(worker)
    for partition in in_rounds(worker, layout, 1, parts):
        bins = exchange_suffixes(worker, layout, partition, "groups")
        for found in find_classes(worker, layout, bins, lambda _: cutoff, "groups", partition.round):
            writer.write(found, found.words[:, 0].astype(np.int64))
