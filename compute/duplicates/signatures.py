"""Puts sets on short lists, so that any two that are similar share a list, and only those need be compared.

With their keys in order of rarity, two similar sets have a key in common near their starts. So each key of a set's
prefix names a list (Bayardo, Ma and Srikant, 2007). Texts that are filled in from a template have no rare key, and
their lists grow with the corpus. So a long list is divided again in the same way, by rarity among its own sets.

Keys that the same sets hold, such as the five 5-grams around one word, act as one key of a greater weight.
Memory: about 20 numbers for each key.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from termchurn.compute.duplicates.kernels.joining import HEADER, SHARED, SIZE
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import I64, LOW

LONGEST_LIST = 64
# A prefix may be too long, but never too short, so this much is allowed for rounding.
_TOLERANCE = 1e-6


class Signatures(NamedTuple):
    """Set s is on `lists[edges[s]:edges[s + 1]]`. `bounds` has the most keys that it can share with a set met there."""

    edges: I64
    lists: I64
    bounds: I64


@dataclass(frozen=True)
class _Level:
    """Lists that are still to be divided. An item is a set on one of them, and an entry is one of an item's keys.

    Entries are in order of item. Each key is of one list only, and `weights` has an element for each.
    """

    set_of_item: I64
    list_of_item: I64
    item_of_entry: I64
    key_of_entry: I64
    weights: I64

    def ranked(self) -> Self:
        """The same, with only the keys that several items have, merged where those are the same, and rarest first."""
        items, keys = self.item_of_entry, self.key_of_entry
        df, holders = np.bincount(keys, minlength=len(self.weights)), np.zeros(len(self.weights), np.int64)
        np.add.at(holders, keys, _scrambled(np.arange(len(self.set_of_item)))[items])
        # If two hashes of holders collide, the lists get longer, and still lose no pair.
        ranks = np.unique(np.minimum(df, 2**23 - 1) << 40 | holders >> 8 & (2**40 - 1), return_inverse=True)[1]
        entries = distinct((items << 32 | ranks[keys])[df[keys] > 1])
        weights = np.bincount(ranks, self.weights).astype(np.int64)
        return type(self)(self.set_of_item, self.list_of_item, entries >> 32, entries & LOW, weights)

    def item_ends(self) -> I64:
        return np.bincount(self.item_of_entry, minlength=len(self.set_of_item)).cumsum()

    def below(self, entries: I64, stops: I64) -> Self:
        """The lists that these entries name. A pair belongs to its first common key, so earlier keys are dropped."""
        lists = numbered(self.key_of_entry[entries])
        items, old_keys = np.arange(len(entries)).repeat(stops - entries), self.key_of_entry[ranges(entries, stops)]
        keys = numbered(lists[items] << 32 | old_keys)
        weights = np.zeros(keys.max(initial=0) + 1, np.int64)
        weights[keys] = self.weights[old_keys]
        return type(self)(self.set_of_item[self.item_of_entry[entries]], lists, items, keys, weights)


def find_signatures(sets: I64, starts: I64, similarity: float) -> Signatures:
    """The sets are as in `kernels.joining`, and are numbered by their place in `starts`."""
    sizes, shared, numbers = sets[starts + SIZE], sets[starts + SHARED], np.arange(len(starts))
    keys = numbered(sets[ranges(starts + HEADER, starts + HEADER + shared)])
    weights = np.ones(keys.max(initial=0) + 1, np.int64)
    level = _Level(numbers, np.zeros_like(numbers), numbers.repeat(shared), keys, weights)
    room, found = len(keys) + (1 << 16), [np.empty((3, 0), np.int64)]
    del keys, weights
    while len(level.set_of_item):
        level, is_first = level.ranked(), len(found) == 1
        items, keys, ends = level.item_of_entry, level.key_of_entry, level.item_ends()
        totals = np.append(0, level.weights[keys].cumsum())
        left = totals[ends[items]] - totals[:-1]
        prefix = np.flatnonzero(left >= _least_overlap(level, sizes, similarity)[items])

        # A list stays whole if its parts would hold over half as many pairs, as where all its sets are similar.
        lengths, parents = np.bincount(keys[prefix])[keys[prefix]], level.list_of_item[items[prefix]]
        members = np.bincount(level.list_of_item)
        is_divided = is_first | (2 * np.bincount(parents, lengths, len(members)) < members**2)
        whole = prefix[~is_divided[parents] & (np.diff(items[prefix], prepend=-1) != 0)]
        prefix, lengths = (column[is_divided[parents] & (lengths > 1)] for column in (prefix, lengths))
        is_long = lengths > LONGEST_LIST
        is_long &= (ends[items[prefix]] - prefix)[is_long].sum() <= room
        for entries, names in ((whole, level.list_of_item[items[whole]]), (prefix[~is_long], keys[prefix[~is_long]])):
            found.append(np.stack([level.set_of_item[items[entries]], len(found) << 32 | names, left[entries]]))
        level = level.below(prefix[is_long], ends[items[prefix[is_long]]])

    owners, names, bounds = np.concatenate(found, axis=1)
    order = owners.argsort(kind="stable")
    edges = owners[order].searchsorted(np.arange(len(starts) + 1))
    return Signatures(edges, numbered(names[order]), np.minimum(bounds, shared[owners])[order])


def _least_overlap(level: _Level, sizes: I64, similarity: float) -> np.ndarray:
    """How many keys each item must share with the smallest set of its list that could be similar to it."""
    own, smallest = sizes[level.set_of_item], np.full(level.list_of_item.max() + 1, sizes.max())
    np.minimum.at(smallest, level.list_of_item, own)
    other = np.maximum(smallest[level.list_of_item], similarity * own)
    return similarity / (1 + similarity) * (own + other) - _TOLERANCE


def _scrambled(numbers: I64) -> I64:
    """Hashes whose sums differ for different sets of numbers."""
    for multiplier in (0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x14057B7EF767814F):
        numbers = (numbers ^ numbers >> 31) * multiplier + 1
    return numbers


def numbered(values: I64) -> I64:
    """A small number for each value, the same for equal ones."""
    starts = np.arange(0, values.nbytes, 8)
    return Vocabulary().intern(values.view(np.uint8), starts, starts + 8).astype(np.int64) - 1


def distinct(values: I64) -> I64:
    """In order. For values that are not negative, it is several times as fast as `np.unique`."""
    values.sort()
    return values[np.diff(values, prepend=-1) != 0]


def ranges(starts: I64, stops: I64) -> I64:
    """The numbers from each start up to its stop, end to end."""
    sizes = stops - starts
    return (stops - sizes.cumsum()).repeat(sizes) + np.arange(sizes.sum())
