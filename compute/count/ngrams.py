"""The main pass: n-grams of two or more words, with their phrases and groups.

Record: a suffix, as `ngram_layout` says: up to N words and the document; for phrases, also the words on either side.
Order: by round, a range of first words; by part, `hash(word, hash(next) % sub)`; then within a part, by words.
Memory: the arena holds a round's suffixes, and the spool the bigrams. Both spill. One part at a time is sorted.
"""

import numpy as np

from termchurn.compute.count.cutoff import Cutoff
from termchurn.compute.count.groups import GroupWriter
from termchurn.compute.count.layout import Layout
from termchurn.compute.count.neighbours import PAIR, spool_bigrams
from termchurn.compute.count.passes import Classes, exchange_suffixes, find_classes, in_rounds
from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.text_builder import TextBuilder
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.kernels.classes import NUMBER, STOP_WORD
from termchurn.compute.output import signed_df
from termchurn.settings import Settings

LEAST_PHRASE_TF = 5


def ngram_layout(settings: Settings, with_bigrams: bool) -> Layout:
    if settings.ngrams[1] == 1:
        return PAIR
    shortest = 2 if with_bigrams else max(2, settings.ngrams[0])
    return Layout(shortest, settings.ngrams[1], settings.phrases, bool(settings.group_by))


def count_ngrams(worker: WorkerState, sub: int, parts: int, cutoff: Cutoff, bigrams: Bins | None) -> None:
    """Write the n-grams that reach the cut-off. Every bigram, however rare, also goes to `bigrams` for entropy."""
    settings = worker.job.settings
    layout = ngram_layout(settings, with_bigrams=bigrams is not None)

    def cutoff_at(n: int) -> int | None:
        if n == 2 and bigrams is not None:
            return 1
        return cutoff.value if n >= settings.ngrams[0] else None

    writer = _Writer(worker, layout, cutoff)
    for partition in in_rounds(worker, layout, sub, parts):
        with worker.team.metrics.stage("exchange"):
            bins = exchange_suffixes(worker, layout, partition, "exchange")
        with worker.team.metrics.stage("ngrams"):
            for found in find_classes(worker, layout, bins, cutoff_at, "ngrams", partition.round):
                n = found.words.shape[1]
                if n == 2 and bigrams is not None:
                    spool_bigrams(found, bigrams, worker.job.bounds.pair_count)
                    found = found.where(found.tf >= cutoff.value)
                if settings.ngrams[0] <= n <= settings.ngrams[1] and len(found.tf):
                    writer.write(found)


class _Writer:
    def __init__(self, worker: WorkerState, layout: Layout, cutoff: Cutoff) -> None:
        self._worker, self._layout, self._cutoff = worker, layout, cutoff
        self._text_builder = TextBuilder(worker)
        self._groups = GroupWriter(worker) if layout.with_group else None
        self._written = 0
        self._kinds = STOP_WORD * worker.is_stop
        if layout.with_context:
            self._kinds[worker.dictionary.numbers()] += NUMBER

    def write(self, found: Classes) -> None:
        n = found.words.shape[1]
        ids = {}
        if self._groups:
            # Words have the ids below the dictionary's size, and workers take turns with the rest.
            turns = np.arange(self._written, self._written + len(found.tf))
            ids["ngram_id"] = len(self._worker.dictionary) + turns * self._worker.team.size + self._worker.team.rank
            self._written += len(found.tf)
            self._groups.write(found, ids["ngram_id"])
        for rows, texts, is_stop in self._text_builder.ngrams(found.words):
            self._cutoff.observe(n, found.tf[rows], found.df[rows], is_stop)
            self._write_rows("ngrams", found, rows, ids, ngram=texts, signed_df=signed_df(found.df[rows], is_stop))
        if self._layout.with_context:
            self._write_phrases(found.where(found.tf >= LEAST_PHRASE_TF))

    def _write_phrases(self, found: Classes) -> None:
        is_stop = self._worker.is_stop
        found = found.where((is_stop[found.words[:, 0]] | is_stop[found.words[:, -1]]) == 0)
        columns: dict[str, np.ndarray] = {}
        for side, column in (("left", self._layout.previous_column), ("right", found.words.shape[1])):
            names = f"{side}_partial", f"{side}_strongest", f"{side}_numbers"
            columns |= dict(zip(names, found.neighbours(column, self._kinds), strict=True))
        # A fragment always has the same word beside it, which is no stop word.
        is_whole = (columns["left_strongest"] < found.tf) & (columns["right_strongest"] < found.tf)
        columns = {name: values[is_whole] for name, values in columns.items()}
        found = found.where(is_whole)
        for rows, texts, _ in self._text_builder.ngrams(found.words):
            self._write_rows("phrases", found, rows, columns, ngram=texts)

    def _write_rows(
        self, table: str, found: Classes, rows: slice, more: dict[str, np.ndarray], **text_columns: object
    ) -> None:
        n = found.words.shape[1]
        columns = {name: values[rows] for name, values in {"tf": found.tf, "df": found.df, **more}.items()}
        self._worker.output.write(table, n, n=np.full(rows.stop - rows.start, n, np.int32), **columns, **text_columns)
