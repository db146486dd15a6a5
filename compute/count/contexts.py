"""The task behind `similar`: each word's vector of the words around it.

Rows: a window for each token. Words are numbered from the most frequent, so that a query can pass over the rare ones.
Order: by part, which is a range of words. A part fits in one buffer, or else has one word and streams past its counts.
Memory: the arena holds the rows of a round, and spills.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from termchurn.compute.assignment import Assignment
from termchurn.compute.count.state import WorkerState
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.partition import ROWS_PER_PART, Partition, balance, choose_rounds
from termchurn.compute.exchange.shuffle import Binned, shuffle
from termchurn.compute.kernels.association import KINDS, REACH, WIDTH, pad_documents, vectors_of_words
from termchurn.compute.output import Output
from termchurn.corpus.shards.strings import strings
from termchurn.native import I64, U32

# A word that occurs once ties only the words of one sentence together, so it is no context.
LEAST_CONTEXT_TF = 2
# It raises the chance of rare contexts, whose PMI is otherwise too high.
SMOOTHING = 0.75

_SCHEMAS = {
    "words": pa.schema({"word_id": pa.int32(), "word": pa.large_string(), "tf": pa.int64()}),
    "vectors": pa.schema(dict.fromkeys(("word_id", "context_id", "weight"), pa.int32())),
}


def write_vectors(assignment: Assignment, folder: Path) -> None:
    """Leave the tables `words` and `vectors` in the folder."""
    team = assignment.team
    with Output(folder, team.rank, _SCHEMAS, assignment.job.bounds.output_file_bytes) as output:
        worker = WorkerState.set_up(assignment, output)
        by_frequency = np.append(0, 1 + np.argsort(-worker.dictionary.tf[1:].astype(np.int64), kind="stable"))
        numbers, tf = np.argsort(by_frequency).astype(np.uint32), worker.dictionary.tf[by_frequency].astype(np.int64)
        if team.is_root:
            words = strings(worker.dictionary.text, worker.dictionary.offsets).take(by_frequency[1:])
            output.write("words", word_id=np.arange(1, len(tf)), word=words, tf=tf[1:])

        part_rows = max(1, min(ROWS_PER_PART, worker.workspace.sortable_rows(WIDTH) // 3))
        reducer = _Reducer(output, tf, 2 * part_rows)
        for round in choose_rounds(tf, 4 * WIDTH * worker.corpus.tokens // team.size, worker.workspace.arena.nbytes):
            own_tf = tf[round.words.start : round.words.stop]
            _, firsts, part_of_word = np.unique((own_tf.cumsum() - own_tf) // part_rows, True, True)
            edges = np.append(round.words.start + firsts, round.words.stop).tolist()
            partition = replace(Partition.of(balance(np.add.reduceat(own_tf, firsts).tolist(), team.size)), round=round)
            with worker.bins_for(partition, WIDTH) as bins:
                windows = _binned_windows(worker, partition, numbers, partition.bin_of_part[part_of_word])
                shuffle(team, partition, windows, bins)
                for index, part in enumerate(partition.parts_of_worker[team.rank]):
                    reducer.write_part(bins, index, range(edges[part], edges[part + 1]))


def _binned_windows(worker: WorkerState, partition: Partition, numbers: U32, bin_of_word: U32) -> Iterator[Binned]:
    """`bin_of_word` is for the words of the partition's round."""
    wanted, at_once = partition.round.words, len(worker.workspace.block(WIDTH))
    # NumPy sorts narrow numbers by counting.
    bin_of_word = bin_of_word.astype(np.min_scalar_type(len(partition.bin_of_part)))
    for _, shard, ids in worker.translated_shards():
        words = np.empty(len(shard.tokens) + REACH * (len(shard.ends) + 2), np.uint32)
        words = words[: pad_documents(shard.tokens, shard.ends, numbers[ids], words)]
        middles = np.flatnonzero((words >= wanted.start) & (words < wanted.stop))
        for start in range(0, len(middles), at_once):
            chosen = middles[start : start + at_once]
            bins = bin_of_word[words[chosen] - wanted.start]
            rows = sliding_window_view(words, WIDTH)[chosen[bins.argsort(kind="stable")] - REACH]
            yield rows, np.bincount(bins, minlength=len(partition.bin_of_part))


class _Reducer:
    """Turns the windows of one part at a time into vectors."""

    def __init__(self, output: Output, tf: I64, most_rows: int) -> None:
        self._output, self._tf = output, tf
        smoothed = np.append(0, tf[1:][tf[1:] >= LEAST_CONTEXT_TF]) ** SMOOTHING
        self._chances, contexts = smoothed / max(1, smoothed.sum()), len(smoothed)
        self._windows = np.empty((most_rows, WIDTH), np.uint32)
        self._scratch: tuple[np.ndarray, ...] = (
            *np.empty((2, most_rows), np.int64),
            np.zeros(KINDS * contexts, np.int64),
            np.empty(contexts, np.uint32),
            np.zeros(1, np.int64),
        )
        most_entries = max(KINDS * contexts, (2 * REACH + 2) * most_rows)
        self._entries = *np.empty((2, most_entries), np.uint32), np.empty(most_entries)

    def write_part(self, bins: Bins, index: int, words: range) -> None:
        left = self._tf[words.start : words.stop].copy()
        for windows in bins.read(index, self._windows):
            size = vectors_of_words(windows, words.start, left, self._chances, *self._scratch, *self._entries)
            word_ids, context_ids, weights = (column[:size] for column in self._entries)
            self._output.write("vectors", word_id=word_ids, context_id=context_ids, weight=weights)
