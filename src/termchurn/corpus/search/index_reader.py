"""Answers a small query from a few blocks of a shard's index, where the matching kernel would need all of its files."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.pairs import BEFORE_BREAK, FENCE_STRIDE, POSITION_BYTES, next_word
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.shards.array_file import first_not_below
from termchurn.corpus.shards.index import fence_count
from termchurn.native import I64

# For so few places, a look at the tokens is quicker than another search of the index.
FEW_PLACES = 12


class IndexReader:
    """Reads the index of one part, which must have fences. `kernels.pairs` describes the layout."""

    def __init__(self, part: Part) -> None:
        self._part, index = part, part.index
        self._tokens, self._tf = part.shard.column("tokens"), part.shard.column("tf")
        self._positions, self._fences = index.column("positions"), index.column("fences")
        self._section = int(index.column("section")[0])

    def starts(self, phrase: Sequence[int]) -> I64:
        """Where these words stand in a row with no break, in order. It reads no token for a common phrase."""
        if len(phrase) == 1:
            return np.sort(self._entries(phrase[0])[0])
        # Pairs that cover the phrase.
        offsets = {*range(0, len(phrase) - 1, 2), len(phrase) - 2}
        found = None
        for offset in sorted(offsets, key=lambda at: self.rarity(phrase[at : at + 2])):
            if found is not None and len(found) <= FEW_PLACES:
                return np.array([start for start in found.tolist() if self._stands_at(start, phrase)], np.int64)
            positions, is_before_break = self._entries(*phrase[offset : offset + 2])
            own = positions[~is_before_break] - offset
            found = own if found is None else _common(found, own)
        assert found is not None
        return found

    def documents(self, words: Sequence[int]) -> I64:
        """The documents that have one word, or two words in a row with any breaks between them."""
        return self._part.shard.ends.searchsorted(self._entries(*words)[0], "right")

    def rarity(self, words: Sequence[int]) -> float:
        """How often a word or a pair should occur, if words were independent."""
        expected = float(self._tf[words[0]])
        return expected if len(words) == 1 else expected * int(self._tf[words[1]]) / len(self._tokens)

    def _stands_at(self, start: int, phrase: Sequence[int]) -> bool:
        fits = 0 <= start <= len(self._tokens) - len(phrase)
        return fits and all(self._tokens[start + at] == word for at, word in enumerate(phrase))

    def _entries(self, word: int, following: int = BREAK) -> tuple[I64, np.ndarray]:
        """The positions of a word, or of a pair, and whether a break follows each. Those of a pair are in order."""
        least = word << 32 | following
        keys = least, least + (1 if following else 1 << 32)
        starts = range(0, len(self._tokens), self._section)
        found = [self._section_entries(start, *keys) for start in starts]
        positions = np.concatenate([start + (own & BEFORE_BREAK - 1) for start, own in zip(starts, found, strict=True)])
        return positions, np.concatenate(found) >= BEFORE_BREAK

    def _section_entries(self, start: int, least: int, beyond: int) -> I64:
        size = min(self._section, len(self._tokens) - start)
        first_fence = start // self._section * fence_count(self._section)
        last_fence = first_fence + fence_count(size)
        low = first_not_below(self._fences, least, first_fence, last_fence)
        high = first_not_below(self._fences, beyond, low, last_fence)
        # All between two fences that are in the range is in it too. Only the tokens tell of the places beside those.
        first, stop = max(0, (low - first_fence - 1) * FENCE_STRIDE), min(size, (high - first_fence) * FENCE_STRIDE)
        packed = self._positions[POSITION_BYTES * (start + first) : POSITION_BYTES * (start + stop)]
        # Each is read with the byte after it, which is then masked.
        overlapping = np.ndarray(stop - first, np.uint32, packed.tobytes() + bytes(1), strides=POSITION_BYTES)
        entries = np.bitwise_and(overlapping, 2 * BEFORE_BREAK - 1, dtype=np.int64)

        def key(entry: int) -> int:
            position = start + int(entry) % BEFORE_BREAK
            return int(self._tokens[position]) << 32 | next_word(self._tokens, position)  # type: ignore[arg-type]

        first = bisect_left(entries, least, 0, min(FENCE_STRIDE, len(entries)), key=key)
        return entries[first : bisect_left(entries, beyond, max(first, len(entries) - FENCE_STRIDE), key=key)]


def _common(some: I64, others: I64) -> I64:
    """The elements that two sorted arrays share."""
    shorter, longer = sorted((some, others), key=len)
    return shorter[longer.take(longer.searchsorted(shorter), mode="clip") == shorter]
