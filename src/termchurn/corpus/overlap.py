"""What some given documents have in common with a corpus, in runs of words that ignore breaks.

The given documents become a suffix automaton, and corpus documents are run through it. A shard's index says which of
them need be, unless the input is so long that reading all of the shard's tokens is quicker.

A footer that both sides have everywhere must not cost a step for each pair of documents. So the given documents that
hold a window form a group, equal groups are one, and corpus documents that reach the same groups are counted together.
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


@dataclass(frozen=True)
class Overlap:
    """An element or a row for each given document. Its longest run starts after `longest_starts` of its words.

    `holders` are the corpus documents that share a run with any of them.
    """

    covered: I64
    longest: I64
    documents: I64
    examples: I64
    longest_starts: I64
    holders: I64


def find_overlap(given: Shard, corpus: Corpus, length: int) -> Overlap:
    """`given` has at least one document."""
    search = _Search(given, length)
    holders = [search.visit(part, mask) for part, mask in corpus.masked_parts]
    return search.result(np.concatenate(holders))


class _Search:
    def __init__(self, given: Shard, length: int) -> None:
        self._length, self._lengths = length, given.lengths
        self._spelling = *given.spelling(), word_keys(*given.spelling())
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
        self._sieve = np.zeros(size // 2 + 64, np.int64)
        overlaps.fill_sieve(self._words, length, self._sieve)
        self._form_groups()

        self._matched = np.zeros(len(self._states), np.uint32)
        self._last_doc_id = np.full(len(self._lengths), -1)
        self._counts = np.zeros(len(self._lengths), np.int64)
        self._examples = np.full((len(self._lengths), EXAMPLES), NO_EXAMPLE)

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

    def visit(self, part: Part, mask: U8) -> I64:
        """Take in one part's runs, and return the documents that have any."""
        shard, ids = part.shard, part.ids_of(*self._spelling)
        given_ids = np.zeros(len(shard.words), np.uint32)
        given_ids[ids] = np.arange(len(ids))
        given_ids[BREAK] = BREAK
        marks = self._candidates(part, ids)
        documents = np.flatnonzero(marks & mask if len(mask) else marks)

        sizes = shard.lengths[documents]
        text: tuple[U32, I64, I64, U32, int] = shard.tokens, shard.ends, documents, given_ids, self._length
        machine = self._sieve, self._states, self._edges, self._slots, self._group_of_state
        scratch = np.full(len(self._groups[0]), -1), np.empty(sizes.max(initial=0) + 1, np.uint32)
        found = np.empty(sizes.sum(), np.int64)
        count = overlaps.scan_documents(*text, *machine, *scratch, self._matched, found)
        part.release()
        return self._credit(np.sort(found[:count]), part.first_document)

    def _candidates(self, part: Part, ids: U32) -> U8:
        shard, index, marks = part.shard, part.index, np.zeros(part.documents, np.uint8)
        budget = len(shard.tokens) // 2
        if len(index.positions) and self._length > 2 and 4 * len(self._words) < budget:
            text = shard.tokens, shard.ends, shard.tf, index.positions, index.section[0]
            if overlaps.mark_candidates(ids[self._words], self._length, *text, budget, marks) != overlaps.GAVE_UP:
                return marks
        return np.ones_like(marks)

    def _credit(self, found: I64, first_document: int) -> I64:
        """Of the documents that reach the same groups, only the first few are followed, and the last counts for all."""
        documents, starts, stops, kinds, _ = _equal_lists(found)
        order = kinds.argsort(kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - kinds[order].searchsorted(kinds[order])
        weights = np.where(ranks == EXAMPLES - 1, np.bincount(kinds)[kinds] - ranks, 1)
        doc_ids, chosen = documents + first_document, ranks < EXAMPLES
        followed = doc_ids[chosen], weights[chosen], starts[chosen], stops[chosen], found.astype(np.uint32)
        overlaps.credit_documents(*followed, *self._groups, self._last_doc_id, self._counts, self._examples.ravel())
        return doc_ids

    def result(self, holders: I64) -> Overlap:
        automaton.spread_matches(self._states, self._by_length, self._matched)
        runs = self._matched[self._state_at].astype(np.int64)
        runs[runs < self._length] = 0
        stops = np.arange(1, len(runs) + 1)
        # A word is covered if a run that ends with it, or later, starts no later than it.
        is_covered = np.minimum.accumulate((stops - runs)[::-1])[::-1] < stops
        firsts = np.cumsum(self._lengths + 1) - self._lengths - 1
        # The longest run, and of those the earliest: the largest of (run, -stop).
        best = np.maximum.reduceat(runs << 32 | LOW - stops, firsts)
        covered = np.add.reduceat(is_covered, firsts, dtype=np.int64)
        longest, stop = best >> 32, LOW - (best & LOW)
        return Overlap(covered, longest, self._counts, self._examples, stop - longest - firsts, holders)


def _equal_lists(pairs: I64) -> tuple[I64, I64, I64, U32, Vocabulary]:
    """From sorted owner * 2^32 + item: each owner, where its items start and stop, and a number for that list of items.

    Equal lists have the same number, under which the vocabulary has their bytes.
    """
    starts = np.flatnonzero(np.diff(pairs >> 32, prepend=-1))
    stops, lists = np.append(starts[1:], len(pairs))[: len(starts)], Vocabulary()
    numbers = lists.intern(pairs.astype(np.uint32).view(np.uint8), 4 * starts, 4 * stops)
    return pairs[starts] >> 32, starts, stops, numbers, lists
