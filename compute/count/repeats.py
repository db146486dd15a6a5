"""Repeated passages, from the windows of L words that recur: for `run --repeats`, and for `clean --drop-repeats`.

If one window is always followed by the same word, and the window that this makes is always preceded by the same word,
then their first occurrences are neighbours. So each repeated window goes to the shard of its first occurrence, where
passages are runs of adjacent positions. For `clean`, every occurrence goes back to its own shard.

Rows: first those of `windows`. Then a link for each window that goes back, with the columns below.
Order: links by shard.
Memory: the arena holds the windows and then the links that arrive, and the spool those that leave. Both spill.
"""

from collections.abc import Callable, Iterator

import numpy as np

from termchurn.compute.assignment import Assignment
from termchurn.compute.count.returning import return_to_shards
from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.text_output import TextOutput
from termchurn.compute.count.windows import Counted, count_windows
from termchurn.compute.encoded_corpus import PlacedShard
from termchurn.compute.exchange.bins import Bins, edges_of
from termchurn.compute.kernels import windows
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards.shard import Shard
from termchurn.native import I64, U32, Rows

# A link's flags say that it is there, and on which sides its window always has the same word.
DOCUMENT, POSITION, FLAGS, DF, TF_LOW, TF_HIGH = range(LINK_WIDTH := 6)
IS_REPEATED, SAME_BEFORE, SAME_AFTER = 1, 2, 4


def count_repeats(worker: WorkerState, length: int, output: TextOutput) -> None:
    def is_first_occurrence(found: Counted) -> np.ndarray:
        return found.is_first & (found.rows[:, length] == found.of_rows(windows.FIRST_DOCUMENT))

    with _find_links(worker, length, is_first_occurrence) as arrived:
        for index, (placed, shard, ids) in enumerate(worker.translated_shards()):
            if arrived.sizes[index]:
                links = _Links(worker, arrived, index, placed, shard)
                _write_passages(output, ids[shard.tokens[shard.tokens != BREAK]], links, length)


def find_boilerplate(assignment: Assignment, length: int, min_df: int) -> I64:
    """Rows of a doc_id, and the numbers of a stretch's first token and of the one after its last, in no order.

    Each window of `length` tokens in a stretch is in at least `min_df` documents.
    """
    worker = WorkerState.set_up(assignment)
    stretches = [np.empty((0, 3), np.int64)]
    with _find_links(worker, length, lambda found: found.of_rows(windows.DF) >= min_df) as arrived:
        for index, (placed, shard) in enumerate(worker.shards()):
            links = _Links(worker, arrived, index, placed, shard)
            if len(places := np.flatnonzero(links.flags())):
                documents = links.edges.searchsorted(places, "right") - 1
                gaps = np.flatnonzero((np.diff(places) > length) | (np.diff(documents) > 0))
                firsts, lasts, positions = np.append(0, gaps + 1), np.append(gaps, -1), places - links.edges[documents]
                columns = documents[firsts] + placed.first_document, positions[firsts], positions[lasts] + length
                stretches.append(np.column_stack(columns))
    return worker.team.reduce(np.concatenate(stretches), lambda one, other: np.concatenate([one, other]))


def _find_links(worker: WorkerState, length: int, is_wanted: Callable[[Counted], np.ndarray]) -> Bins:
    """The wanted occurrences of the windows that recur, in a bin for each of this worker's shards."""
    with worker.spool(LINK_WIDTH) as spool:
        for counted in count_windows(worker, length, with_context=True, pad=False, stage="repeats"):
            repeated = counted.where(counted.tf[counted.entries] > 1)
            found = repeated.where(is_wanted(repeated))
            before, after = (found.of_rows(side) != BREAK for side in (windows.ALWAYS_BEFORE, windows.ALWAYS_AFTER))
            flags, tf = IS_REPEATED + SAME_BEFORE * before + SAME_AFTER * after, found.tf[found.entries]
            places = found.rows[:, [length + windows.DOCUMENT, length + windows.POSITION]]
            # Each column keeps the lower 32 bits.
            spool.append(
                np.column_stack([places, flags, found.of_rows(windows.DF), tf, tf >> 32]).astype(np.uint32, "C")
            )
        return return_to_shards(worker, spool)


class _Links:
    """Those of one shard. A place numbers a word among all the shard's, and `edges` has each document's first."""

    def __init__(self, worker: WorkerState, arrived: Bins, index: int, placed: PlacedShard, shard: Shard) -> None:
        self._arrived, self._index, self._first_document = arrived, index, placed.first_document
        self._block, self.edges = worker.workspace.block(LINK_WIDTH), edges_of(shard.lengths)

    def __iter__(self) -> Iterator[tuple[Rows, I64]]:
        """Some links, and their places."""
        for rows in self._arrived.read(self._index, self._block):
            yield rows, self.edges[rows[:, DOCUMENT] - self._first_document] + rows[:, POSITION]

    def flags(self) -> np.ndarray:
        """For each place, and one more."""
        flags = np.zeros(self.edges[-1] + 1, np.uint8)
        for rows, places in self:
            flags[places] = rows[:, FLAGS]
        return flags


def _write_passages(output: TextOutput, tokens: U32, links: _Links, length: int) -> None:
    flags = links.flags()
    goes_on = (flags[:-1] & SAME_AFTER > 0) & (flags[1:] & SAME_BEFORE > 0)
    lasts = np.flatnonzero((flags[:-1] > 0) & ~goes_on)

    for rows, places in links:
        # Place 0 looks back at the last one, where no window goes on.
        is_start = ~goes_on[places - 1]
        firsts, starts = rows[is_start].astype(np.int64), places[is_start]
        stops = lasts[np.searchsorted(lasts, starts)] + length
        tf, df, doc_ids = firsts[:, TF_HIGH] << 32 | firsts[:, TF_LOW], firsts[:, DF], firsts[:, DOCUMENT]
        output.passages("repeats", 0, tokens, starts, stops, n=stops - starts, tf=tf, df=df, doc_id=doc_ids)
