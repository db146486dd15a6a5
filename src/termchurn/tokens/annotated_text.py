"""A text as an annotator divided it into words, which need not be termchurn's tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termchurn.native import I64
from termchurn.tokens.kernels.constants import BREAK


class Word(NamedTuple):
    """`start` and `end` count characters. An empty `lemma` or `tag` is unknown."""

    start: int
    end: int
    lemma: str
    tag: str


@dataclass(frozen=True)
class AnnotatedText:
    """`text` is UTF-8, in which a break counts as one character. Its `words` are in order."""

    text: bytes
    words: Sequence[Word]

    def words_at(self, stored: bytes, places: I64) -> I64:
        """The number of the word in which each byte of the stored text lies, or -1. The places ascend."""
        if stored != self.text:
            places = self._before_filtering(stored, places)
        character_starts = np.flatnonzero(np.frombuffer(self.text, np.uint8) & 0xC0 != 0x80)
        characters = character_starts.searchsorted(places, "right") - 1
        starts = np.array([word.start for word in self.words], np.int64)
        ends = np.array([*(word.end for word in self.words), 0], np.int64)
        numbers = starts.searchsorted(characters, "right") - 1
        return np.where(characters < ends[numbers], numbers, -1)

    def _before_filtering(self, stored: bytes, places: I64) -> I64:
        """`--ignore` leaves stretches of the text between breaks. A place in any other text becomes -1."""
        found, start, passed = np.full(len(places), -1), 0, 0
        for stretch in stored.split(BREAK):
            if (origin := self.text.find(stretch, passed)) >= 0:
                within = slice(*places.searchsorted([start, start + len(stretch)]))
                found[within], passed = places[within] + origin - start, origin + len(stretch)
            start += len(stretch) + len(BREAK)
        return found
