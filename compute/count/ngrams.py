"""The main pass: n-grams of two or more words, with their phrases and groups."""

import numpy as np

from termchurn.compute.count.cutoff import Cutoff
from termchurn.compute.count.groups import GroupWriter
from termchurn.compute.count.layout import Layout
from termchurn.compute.count.neighbours import spool_bigrams
from termchurn.compute.count.passes import Classes, exchange_suffixes, find_classes
from termchurn.compute.count.site import Site
from termchurn.compute.count.speller import Speller
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.partition import Partition
from termchurn.settings import Settings

LEAST_PHRASE_TF = 5


def ngram_layout(settings: Settings, with_bigrams: bool) -> Layout:
    shortest = 2 if with_bigrams else max(2, settings.ngrams[0])
    return Layout(shortest, settings.ngrams[1], settings.phrases, "group" if settings.group_by else None)


def count_ngrams(site: Site, partition: Partition, cutoff: Cutoff, bigrams: Bins | None) -> None:
    """Write the n-grams that reach the cut-off. Every bigram, however rare, also goes to `bigrams` for entropy."""
    settings = site.job.settings
    layout = ngram_layout(settings, with_bigrams=bigrams is not None)

    def cutoff_at(n: int) -> int | None:
        if n == 2 and bigrams is not None:
            return 1
        return cutoff.value if n >= settings.ngrams[0] else None

    with site.team.meter.stage("exchange"):
        bins = exchange_suffixes(site, layout, partition, "exchange")
    with site.team.meter.stage("ngrams"):
        writer = _Writer(site, layout, cutoff)
        for found in find_classes(site, layout, bins, cutoff_at, "ngrams"):
            n = found.words.shape[1]
            if n == 2 and bigrams is not None:
                spool_bigrams(found, bigrams, site.job.bounds.pair_count)
                found = found.where(found.tf >= cutoff.value)
            if n >= settings.ngrams[0] and len(found.tf):
                writer.write(found)


class _Writer:
    def __init__(self, site: Site, layout: Layout, cutoff: Cutoff) -> None:
        self._site, self._layout, self._cutoff = site, layout, cutoff
        self._speller = Speller(site)
        self._groups = GroupWriter(site) if layout.tag else None
        self._written = 0

    def write(self, found: Classes) -> None:
        n = found.words.shape[1]
        ids = {}
        if self._groups:
            # Words have the ids below the dictionary's size, and workers take turns with the rest.
            turns = np.arange(self._written, self._written + len(found.tf))
            ids["ngram_id"] = len(self._site.dictionary) + turns * self._site.team.size + self._site.team.rank
            self._written += len(found.tf)
            self._groups.write(found, ids["ngram_id"])
        for rows, texts, is_stop in self._speller.ngrams(found.words):
            self._cutoff.observe(n, found.tf[rows], found.df[rows], is_stop)
            self._write_rows("ngrams", found, rows, ids, ngram=texts, is_stop=is_stop)
        if self._layout.with_context:
            self._write_phrases(found.where(found.tf >= LEAST_PHRASE_TF))

    def _write_phrases(self, found: Classes) -> None:
        is_stop = self._site.is_stop
        found = found.where((is_stop[found.words[:, 0]] | is_stop[found.words[:, -1]]) == 0)
        left_partial, left_strongest = found.neighbours(self._layout.previous_column, is_stop)
        right_partial, right_strongest = found.neighbours(found.words.shape[1], is_stop)
        # A fragment always has the same word beside it, which is no stop word.
        is_whole = (left_strongest < found.tf) & (right_strongest < found.tf)
        columns = {
            "left_partial": left_partial[is_whole],
            "right_partial": right_partial[is_whole],
            "left_strongest": left_strongest[is_whole],
            "right_strongest": right_strongest[is_whole],
        }
        found = found.where(is_whole)
        for rows, texts, _ in self._speller.ngrams(found.words):
            self._write_rows("phrases", found, rows, columns, ngram=texts)

    def _write_rows(
        self, table: str, found: Classes, rows: slice, more: dict[str, np.ndarray], **spelt: object
    ) -> None:
        n = found.words.shape[1]
        columns = {name: values[rows] for name, values in {"tf": found.tf, "df": found.df, **more}.items()}
        self._site.output.write(table, n, n=np.full(rows.stop - rows.start, n, np.uint8), **columns, **spelt)
