"""What some given documents have in common with a corpus, in runs of words that ignore breaks.

The given documents become a suffix automaton, and corpus documents are run through it. A shard's index says which of
them need be, unless the input is so long that reading all of the shard's tokens is quicker.

A footer that both sides have everywhere must not cost a step for each pair of documents. So the given documents that
hold a window form a group, equal groups are one, and corpus documents that reach the same groups are counted together.
The others are counted 64 at a time.
"""

from dataclasses import dataclass

import numpy as np

from termchurn.corpus.kernels import automaton, overlaps
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.search.hits import Corpus
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.vocabulary import Vocabulary, word_keys
from termchurn.native import I64, LOW, U8, U32

EXAMPLES = 3
NO_EXAMPLE = -1
# Fewer words than these are in most corpora by chance.
SHORTEST_ITEM = 5


@dataclass(frozen=True)
class Overlap:
    """An element or a row for each given document. Its longest run starts after `longest_starts` of its words.

    `matches` has a row for each corpus document that shares a run with any of them, and may have several: its doc_id,
    the given document, the words before the run there, and the run's length. Its longest run is among them.
    """

    covered: I64
    longest: I64
    documents: I64
    examples: I64
    longest_starts: I64
    matches: I64
    is_judged: np.ndarray


def find_overlap(given: Shard, corpus: Corpus, length: int) -> Overlap:
    """A document of under `length` words is sought whole, and one of under `SHORTEST_ITEM` is not judged."""
    wanted, size = np.minimum(given.lengths, length), len(given.lengths)
    is_judged, matches = wanted >= min(length, SHORTEST_ITEM), [np.empty((0, 4), np.int64)]
    figures, examples = np.zeros((4, size), np.int64), np.full((size, EXAMPLES), NO_EXAMPLE)
    for own_length in np.unique(wanted[is_judged]).tolist():
        is_own = wanted == own_length
        search = _Search(given if is_own.all() else given.only(is_own), own_length)
        matches += [search.visit(part, mask) for part, mask in corpus.masked_parts]
        figures[:, is_own], examples[is_own] = search.figures()[:, is_own], search.examples[is_own]
    covered, longest, documents, longest_starts = figures
    return Overlap(covered, longest, documents, examples, longest_starts, np.concatenate(matches), is_judged)


class _Search:
    def __init__(self, given: Shard, length: int) -> None:
        self._length, self._lengths = length, given.lengths
        self._word_bytes = *given.word_bytes(), word_keys(*given.word_bytes())
        is_kept = given.tokens != BREAK
        is_kept[given.ends - 1] = True
        self._words = given.tokens[is_kept]
        size = len(self._words)

        states = np.zeros((2 * size + 2, automaton.STATE_WIDTH), np.uint32)
        self._edges = np.zeros((3 * size + 1, automaton.EDGE_WIDTH), np.uint32)
        self._slots = np.zeros(1 << (3 * size).bit_length(), np.uint32)
        self._state_at = np.zeros(size, np.uint32)
        self._states = states[: automaton.build(self._words, states, self._edges, self._slots, self._state_at)]
        self._by_length = self._states[:, automaton.LENGTH].argsort().astype(np.uint32)
        self._firsts = np.cumsum(self._lengths + 1) - self._lengths - 1
        self._sieve = np.zeros(size // 2 + 64, np.int64)
        overlaps.fill_sieve(self._words, length, self._sieve)
        self._form_groups()

        self._matched = np.zeros(len(self._states), np.uint32)
        self._counts = np.zeros(len(self._lengths), np.int64)
        self.examples = np.full((len(self._lengths), EXAMPLES), NO_EXAMPLE)

    def _form_groups(self) -> None:
        windows = np.zeros(len(self._states), np.uint32)
        automaton.find_endings(self._states, self._by_length, self._length, windows)
        documents = np.arange(len(self._lengths)).repeat(self._lengths + 1)
        pairs = np.sort(windows[self._state_at].astype(np.int64) << 32 | documents)
        owners, _, _, group_of_owner, groups = _equal_lists(pairs[np.diff(pairs, prepend=-1) != 0])
        group_of_window = np.zeros(len(self._states), np.uint32)
        group_of_window[owners] = group_of_owner
        self._group_of_state = group_of_window[windows]
        self._groups = groups.offsets // 4, groups.text[: groups.offsets[-1]].view(np.uint32)
        self._enclosing = _enclosing_groups(*self._groups, len(self._lengths))

    def visit(self, part: Part, mask: U8) -> I64:
        """Take in one part's runs, and return its rows of `Overlap.matches`."""
        shard, ids = part.shard, part.ids_of(*self._word_bytes)
        given_ids = np.zeros(len(shard.words), np.uint32)
        given_ids[ids] = np.arange(len(ids))
        given_ids[BREAK] = BREAK
        marks = self._candidates(part, ids)
        documents = np.flatnonzero(marks & mask if len(mask) else marks)

        sizes = shard.lengths[documents]
        text: tuple[U32, I64, I64, U32, int] = shard.tokens, shard.ends, documents, given_ids, self._length
        machine = self._sieve, self._states, self._edges, self._slots, self._group_of_state
        scratch = np.full(len(self._groups[0]), -1), np.empty(sizes.max(initial=0) + 1, np.uint32)
        found, longest = np.empty(sizes.sum(), np.int64), np.zeros(part.documents, np.int64)
        count = overlaps.scan_documents(*text, *machine, *scratch, self._matched, longest, found)
        part.release()
        self._credit(np.sort(found[:count]), part.first_document)
        holders = np.flatnonzero(longest)
        runs = longest[holders] >> 32
        starts = self._states[longest[holders] & LOW, automaton.FIRST_END] - runs
        items = self._firsts.searchsorted(starts, "right") - 1
        return np.column_stack([holders + part.first_document, items, starts - self._firsts[items], runs])

    def _candidates(self, part: Part, ids: U32) -> U8:
        shard, index, marks = part.shard, part.index, np.zeros(part.documents, np.uint8)
        budget = len(shard.tokens) // 2
        if len(index.positions) and self._length > 2 and 4 * len(self._words) < budget:
            text = shard.tokens, shard.ends, shard.tf, index.positions, index.section[0]
            if overlaps.mark_candidates(ids[self._words], self._length, *text, budget, marks) != overlaps.GAVE_UP:
                return marks
        return np.ones_like(marks)

    def _credit(self, found: I64, first_document: int) -> None:
        """Of the documents that reach the same groups, only the first few are followed, and the last counts for all."""
        enclosing = found & ~LOW | self._enclosing[found & LOW]
        found = found[found.take(found.searchsorted(enclosing), mode="clip") != enclosing]
        documents, starts, stops, kinds, _ = _equal_lists(found)
        order = kinds.argsort(kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - kinds[order].searchsorted(kinds[order])
        weights = np.where(ranks == EXAMPLES - 1, np.bincount(kinds)[kinds] - ranks, 1)
        groups, followed = found.astype(np.uint32), np.flatnonzero(ranks < EXAMPLES)
        bits = np.zeros(len(self._groups[0]), np.int64), np.zeros(len(self._counts), np.int64)
        reached = np.empty(len(self._counts) + 1, np.uint32)
        for at in range(0, len(followed), 64):
            some = followed[at : at + 64]
            count = overlaps.gather_holders(starts[some], stops[some], groups, *self._groups, *bits, reached)
            powers = np.arange(int(weights[some].max()).bit_length())[:, None]
            weight_bits = ((weights[some] >> powers & 1) << np.arange(len(some))).sum(axis=1)
            totals = self._counts, self.examples.ravel()
            overlaps.credit_holders(documents[some] + first_document, weight_bits, reached[:count], bits[1], *totals)

    def figures(self) -> I64:
        """The rows `covered`, `longest`, `documents` and `longest_starts` of an `Overlap`."""
        automaton.spread_matches(self._states, self._by_length, self._matched)
        runs = self._matched[self._state_at].astype(np.int64)
        runs[runs < self._length] = 0
        stops = np.arange(1, len(runs) + 1)
        # A word is covered if a run that ends with it, or later, starts no later than it.
        is_covered = np.minimum.accumulate((stops - runs)[::-1])[::-1] < stops
        firsts = self._firsts
        # The longest run, and of those the earliest: the largest of (run, -stop).
        best = np.maximum.reduceat(runs << 32 | LOW - stops, firsts)
        covered = np.add.reduceat(is_covered, firsts, dtype=np.int64)
        longest, stop = best >> 32, LOW - (best & LOW)
        return np.stack([covered, longest, self._counts, stop - longest - firsts])


def _enclosing_groups(edges: I64, members: U32, documents: int) -> I64:
    """For each group, another that has all its members, or 0. Reaching that one makes it needless to follow this."""
    groups = np.arange(len(edges) - 1)
    largest = np.zeros(documents, np.int64)
    np.maximum.at(largest, members, (np.diff(edges) << 32 | groups).repeat(np.diff(edges)))
    least, most = (each.reduceat(largest[members] & LOW, edges[:-1]) for each in (np.minimum, np.maximum))
    return np.where((least == most) & (least != groups), least, 0)


def _equal_lists(pairs: I64) -> tuple[I64, I64, I64, U32, Vocabulary]:
    """From sorted owner * 2^32 + item: each owner, where its items start and stop, and a number for that list of items.

    Equal lists have the same number, under which the vocabulary has their bytes.
    """
    starts = np.flatnonzero(np.diff(pairs >> 32, prepend=-1))
    stops, lists = np.append(starts[1:], len(pairs))[: len(starts)], Vocabulary()
    numbers = lists.intern(pairs.astype(np.uint32).view(np.uint8), 4 * starts, 4 * stops)
    return pairs[starts] >> 32, starts, stops, numbers, lists
