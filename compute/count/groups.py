"""Counts by `--group-by`."""

import numpy as np

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.passes import Classes, exchange_suffixes, find_classes
from termchurn.compute.count.site import Site
from termchurn.compute.exchange.partition import Partition


class GroupWriter:
    def __init__(self, site: Site) -> None:
        self._output = site.output
        self._scratch = np.zeros((len(site.group_names), 2), np.uint32)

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


def count_words_by_group(site: Site, parts: int, cutoff: int) -> None:
    """Single words need a pass of their own, since the main one may spread a word over several parts."""
    layout = Layout(shortest=1, longest=1, tag="group")
    partition = Partition.balanced(site.dictionary.tf, 1, parts, site.team.size)
    bins = exchange_suffixes(site, layout, partition, "groups")
    writer = GroupWriter(site)
    for found in find_classes(site, layout, bins, lambda _: cutoff, "groups"):
        writer.write(found, found.words[:, 0].astype(np.int64))
