"""A growing set of words, each with an id."""

import numpy as np

from termchurn.corpus.kernels.radix import DIGIT_COUNTERS
from termchurn.corpus.kernels.words import hash_words, intern_words, move_slots, sort_words
from termchurn.corpus.shards.strings import SPARE_BYTES, Strings
from termchurn.errors import InputError
from termchurn.native import I64, U8, U32, U64

# Room is made for a block of words as if all were new.
BLOCK = 1 << 16
MOST_WORDS = (1 << 31) - 1


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """`array` itself if it has `size` elements, or else a longer copy that ends in zeros."""
    if size <= len(array):
        return array
    longer = np.zeros(max(size, len(array) * 3 // 2), array.dtype)
    longer[: len(array)] = array
    return longer


def require_ids_for(words: int) -> None:
    if words > MOST_WORDS:
        raise InputError(f"The corpus has over {MOST_WORDS:,} distinct words, which is the limit. Split it.")


class Vocabulary:
    """Ids run from 1 in order of arrival, and `len` counts the break, which is word 0. See `kernels.words`."""

    def __init__(self) -> None:
        self._size = 1
        self._slots = np.zeros(2, np.int64)
        self._offsets = np.zeros(2, np.int64)
        self.text: U8 = np.zeros(SPARE_BYTES, np.uint8)

    def __len__(self) -> int:
        return self._size

    @property
    def offsets(self) -> I64:
        return self._offsets[: self._size + 1]

    def strings(self) -> Strings:
        """The words, without a copy. They are valid until another is added."""
        return Strings(self.text[: self._offsets[self._size]], self.offsets)

    def clear(self) -> None:
        self._size = 1
        self._slots[:] = 0

    def reserve(self, words: int, word_bytes: int) -> None:
        """Make room for this many more, keeping the table at most half full."""
        size = self._size + words
        require_ids_for(size)
        if 2 * size > len(self._slots):
            old, self._slots = self._slots, np.zeros(1 << (2 * size).bit_length(), np.int64)
            move_slots(old, self._slots)
        self._offsets = grown(self._offsets, size + 1)
        self.text = grown(self.text, int(self._offsets[self._size]) + word_bytes + SPARE_BYTES)

    def intern(self, data: U8, starts: I64, ends: I64) -> U32:
        """The id of each `data[starts[i]:ends[i]]`. Words that are new are added."""
        ids = np.empty(len(starts), np.uint32)
        for at in range(0, len(starts), BLOCK):
            block = slice(at, at + BLOCK)
            self.reserve(len(ids[block]), int(ends[block].sum() - starts[block].sum()))
            # Each hash is read before the id takes its place.
            hash_words(data, starts[block], ends[block], ids[block])
            table = self._slots, self.text, self._offsets, self._size
            self._size = intern_words(data, starts[block], ends[block], ids[block], *table, ids[block])
        return ids

    def intern_all(self, text: U8, offsets: I64) -> U32:
        """The ids of words that lie end to end, as another vocabulary's do."""
        return self.intern(text, offsets[:-1], offsets[1:])

    def byte_order(self) -> U32:
        """The ids, in the order of their words' bytes."""
        items, spare = np.empty((2, self._size), np.int64)
        ties = np.empty((self._size // 2 + 1, 3), np.uint32)
        sort_words(self.text, self.offsets, items, spare, ties, np.empty(DIGIT_COUNTERS, np.uint32))
        return items.astype(np.uint32)


def word_keys(text: U8, offsets: I64) -> U64:
    """For words that lie end to end, each one's hash above its number, sorted. See `kernels.lookup`."""
    hashes = np.empty(len(offsets) - 1, np.uint32)
    hash_words(text, offsets[:-1], offsets[1:], hashes)
    return np.sort(hashes.astype(np.uint64) << np.uint64(32) | np.arange(len(hashes), dtype=np.uint64))
