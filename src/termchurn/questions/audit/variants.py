"""Leaves one row for each passage in a ranking of `repeats`.

Wherever some copies of a footer differ, its chain of L-grams ends. So the table has it in pieces that overlap, each
with its own counts, and has further rows for its rarer variants.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pyarrow as pa

# Rows are of one passage only if neither is in more than this many times the documents of the other.
DF_RATIO = 2
# A row is a variant if this share of its tokens stand in runs that the rows above it have too.
SHARED = 1 / 3
# Such a run is half of L, but no shorter than this, where L allows.
SHORTEST_RUN = 5

Words = tuple[str, ...]


def without_variants(ranking: Iterable[pa.RecordBatch], length: int) -> Iterator[dict]:
    """`length` is the run's `--repeats`. Batches are read only as rows are needed."""
    seen = _Seen(min(length, max(length // 2, SHORTEST_RUN)))
    for batch in ranking:
        rows = batch.to_pylist()
        chains = _Chains(rows, length)
        for number, row in enumerate(rows):
            if number in chains.taken:
                continue
            words = row["text"].split(" ")
            is_variant = seen.share_of(words, row["df"]) >= SHARED
            for piece in chains.take(number):
                seen.add(piece["text"].split(" "), piece["df"])
            if not is_variant:
                yield row


class _Seen:
    """The runs of the rows so far, each with the highest df of a row that has it."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._df: dict[Words, int] = {}

    def _runs(self, words: list[str]) -> Iterator[Words]:
        return zip(*(words[at:] for at in range(self._length)), strict=False)

    def add(self, words: list[str], df: int) -> None:
        for run in self._runs(words):
            self._df[run] = max(df, self._df.get(run, 0))

    def share_of(self, words: list[str], df: int) -> float:
        """The share of the words that lie in earlier runs. A much rarer row does not hide one that it quotes."""
        starts = [at for at, run in enumerate(self._runs(words)) if DF_RATIO * self._df.get(run, 0) >= df]
        return len({at + step for at in starts for step in range(self._length)}) / len(words)


class _Chains:
    """Two rows adjoin if the last L - 1 words of one are the first of the other."""

    def __init__(self, rows: list[dict], length: int) -> None:
        self._rows, self.taken = rows, set[int]()
        texts: list[str] = [row["text"] for row in rows]
        self._ends = [
            (tuple(text.split(" ", length)[: length - 1]), tuple(text.rsplit(" ", length)[1 - length :]))
            for text in texts
        ]
        self._starting: dict[Words, list[int]] = defaultdict(list)
        self._ending: dict[Words, list[int]] = defaultdict(list)
        for number, (head, tail) in enumerate(self._ends if length > SHORTEST_RUN else ()):
            self._starting[head].append(number)
            self._ending[tail].append(number)

    def take(self, first: int) -> Iterator[dict]:
        """A row, and those of about its df that a series of adjoining ones leads to."""
        df, waiting = self._rows[first]["df"], [first]
        self.taken.add(first)
        while waiting:
            head, tail = self._ends[number := waiting.pop()]
            yield self._rows[number]
            for other in self._ending[head] + self._starting[tail]:
                if other not in self.taken and df / DF_RATIO <= self._rows[other]["df"] <= df * DF_RATIO:
                    self.taken.add(other)
                    waiting.append(other)
