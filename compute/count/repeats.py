"""Repeated passages: L-grams counted across breaks, and chained wherever each of two always adjoins the other.

If one L-gram is always followed by the same word, and the L-gram that this makes is always preceded by the same word,
then their first occurrences are neighbours. So each repeated L-gram goes to the shard of its first occurrence, where
chains are runs of adjacent positions.

Records: first a suffix: L words, the word after them, the document, the word before, and the position in the shard.
Then a link for each repeated L-gram, with the columns below.
Order: suffixes by part and then by words; links by shard.
Memory: the arena holds the suffixes and then the links that arrive, and the spool those that leave. Both spill.
"""

import numpy as np

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.passes import Classes, exchange_suffixes, find_classes, in_rounds
from termchurn.compute.count.returning import return_to_shards
from termchurn.compute.count.speller import Speller
from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.suffix_blocks import without_breaks
from termchurn.compute.exchange.bins import Bins
from termchurn.native import U8, U32, Rows

# A link is a repeated L-gram. Its flags say that it is there, and on which sides it always has the same word.
DOCUMENT, POSITION, FLAGS, DF, TF_LOW, TF_HIGH = range(LINK_WIDTH := 6)
IS_REPEATED, SAME_BEFORE, SAME_AFTER = 1, 2, 4


def count_repeats(worker: WorkerState, sub: int, parts: int, length: int) -> None:
    layout = Layout(length, length, with_context=True, payload="position", across_breaks=True)
    no_stop_words = np.zeros_like(worker.is_stop)
    with worker.spool(LINK_WIDTH) as links:
        for partition in in_rounds(worker, layout, sub, parts):
            suffixes = exchange_suffixes(worker, layout, partition, "passages")
            for found in find_classes(worker, layout, suffixes, lambda _: 2, "repeats", partition.round):
                links.append(_links(found, layout, no_stop_words))
        arrived = return_to_shards(worker, links)
    with arrived:
        speller = Speller(worker)
        for index, (_, shard, ids) in enumerate(worker.translated_shards()):
            if arrived.sizes[index]:
                _write_chains(worker, speller, ids[without_breaks(shard)[0]], arrived, index, length)


def _links(found: Classes, layout: Layout, no_stop_words: U8) -> Rows:
    same_before = found.neighbours(layout.previous_column, no_stop_words)[1] == found.tf
    same_after = found.neighbours(layout.longest, no_stop_words)[1] == found.tf
    flags = IS_REPEATED + SAME_BEFORE * same_before + SAME_AFTER * same_after
    places = found.first_places()
    # Each column keeps the lower 32 bits: those of a place are its position.
    columns = [(places >> 32) + 2**31, places, flags, found.df, found.tf, found.tf >> 32]
    return np.column_stack(columns).astype(np.uint32)


def _write_chains(worker: WorkerState, speller: Speller, tokens: U32, arrived: Bins, index: int, length: int) -> None:
    block = worker.workspace.block(LINK_WIDTH)
    flags = np.zeros(len(tokens) + 1, np.uint8)
    for rows in arrived.read(index, block):
        flags[rows[:, POSITION]] = rows[:, FLAGS]
    goes_on = (flags[:-1] & SAME_AFTER > 0) & (flags[1:] & SAME_BEFORE > 0)
    lasts = np.flatnonzero((flags[:-1] > 0) & ~goes_on)

    for rows in arrived.read(index, block):
        # Position 0 looks back at the last one, which is a break.
        firsts = rows[~goes_on[rows[:, POSITION].astype(np.int64) - 1]].astype(np.int64)
        starts = firsts[:, POSITION].copy()
        stops = lasts[np.searchsorted(lasts, starts)] + length
        for chosen, texts, _ in speller.passages(tokens, starts, stops):
            worker.output.write(
                "repeats",
                text=texts,
                n=stops[chosen] - starts[chosen],
                tf=firsts[chosen, TF_HIGH] << 32 | firsts[chosen, TF_LOW],
                df=firsts[chosen, DF],
                doc_id=firsts[chosen, DOCUMENT],
            )
