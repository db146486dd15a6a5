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
from termchurn.compute.count.text_output import TextOutput
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.kernels.classes import NUMBER, STOP_WORD, mark_numbers
from termchurn.settings import Settings
from termchurn.tokens.facts_cache import load_facts
from termchurn.tokens.rules import Rules

LEAST_PHRASE_TF = 5
# The n-grams that may rank lie together, after the others, so that a ranking reads little of the table.
FREQUENT_SECTIONS = 1000


def ngram_layout(settings: Settings, with_bigrams: bool) -> Layout:
    if settings.ngrams[1] == 1:
        return PAIR
    shortest = 2 if with_bigrams else max(2, settings.ngrams[0])
    return Layout(shortest, settings.ngrams[1], settings.phrases, bool(settings.group_by))


def count_ngrams(
    worker: WorkerState, sub: int, parts: int, cutoff: Cutoff, bigrams: Bins | None, output: TextOutput
) -> None:
    """Write the n-grams that reach the cut-off. Every bigram, however rare, also goes to `bigrams` for entropy."""
    settings = worker.job.settings
    layout = ngram_layout(settings, with_bigrams=bigrams is not None)

    def cutoff_at(n: int) -> int | None:
        if n == 2 and bigrams is not None:
            return 1
        return cutoff.value if n >= settings.ngrams[0] else None

    writer = _Writer(worker, layout, cutoff, output)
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
    def __init__(self, worker: WorkerState, layout: Layout, cutoff: Cutoff, output: TextOutput) -> None:
        self._worker, self._layout, self._cutoff, self._output = worker, layout, cutoff, output
        self._groups = GroupWriter(worker) if layout.with_group else None
        self._written = 0
        self._kinds = STOP_WORD * worker.is_stop
        if layout.with_context:
            mark_numbers(
                worker.dictionary.text, worker.dictionary.offsets, load_facts(Rules.of(Settings())), self._kinds
            )

    def write(self, found: Classes) -> None:
        n, may_rank = found.words.shape[1], found.tf >= self._cutoff.for_ranking
        frequent = found.where(may_rank)
        self._cutoff.observe(n, frequent.tf, frequent.df, self._worker.is_stop[frequent.words].min(axis=1) > 0)
        self._write_ngrams(frequent, FREQUENT_SECTIONS + n)
        self._write_ngrams(found.where(~may_rank), n)
        if self._layout.with_context:
            self._write_phrases(found.where(found.tf >= LEAST_PHRASE_TF))

    def _write_ngrams(self, found: Classes, section: int) -> None:
        ids = {}
        if self._groups and len(found.tf):
            # Words have the ids below the dictionary's size, and workers take turns with the rest.
            turns = np.arange(self._written, self._written + len(found.tf))
            ids["ngram_id"] = len(self._worker.dictionary) + turns * self._worker.team.size + self._worker.team.rank
            self._written += len(found.tf)
            self._groups.write(found, ids["ngram_id"])
        self._output.ngrams("ngrams", section, found.words, tf=found.tf, signed_df=found.df, **ids)

    def _write_phrases(self, found: Classes) -> None:
        is_stop, n = self._worker.is_stop, found.words.shape[1]
        found = found.where((is_stop[found.words[:, 0]] | is_stop[found.words[:, -1]]) == 0)
        columns: dict[str, np.ndarray] = {}
        for side, column in (("left", self._layout.previous_column), ("right", n)):
            partial, strongest, numbers = found.neighbours(column, self._kinds)
            columns |= {f"{side}_partial": partial, f"{side}_strongest": strongest, f"{side}_numbers": numbers}
            # A fragment always has the same word beside it, which is no stop word.
            is_whole = strongest < found.tf
            found, columns = found.where(is_whole), {name: values[is_whole] for name, values in columns.items()}
        own_numbers = np.count_nonzero(self._kinds[found.words] & NUMBER, axis=1)
        self._output.ngrams("phrases", n, found.words, tf=found.tf, df=found.df, own_numbers=own_numbers, **columns)
