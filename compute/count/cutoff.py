"""The smallest tf that is kept: given, or with `--min-count auto` as high as cannot change `top_ngrams`."""

import math

import numpy as np

from termchurn.native import F64, I64
from termchurn.settings import Settings

Scores = dict[int, F64]


class Cutoff:
    """An n-gram scores at most tf·log2 D, so one with a tf below `for_ranking` cannot reach the best scores so far.

    Those are never above the best of the whole corpus, so a worker may prune by its own as it goes. With a fixed
    cut-off, `for_ranking` still spares the SQL stage from scoring most rows.
    """

    def __init__(self, settings: Settings, documents: int) -> None:
        self._is_auto = settings.min_count == "auto"
        self.for_ranking = self._least = 2 if settings.min_count == "auto" else settings.min_count
        self._top, self._documents = settings.top, documents
        self.best: Scores = {n: np.empty(0) for n in range(settings.ngrams[0], settings.ngrams[1] + 1)}

    @property
    def value(self) -> int:
        return self.for_ranking if self._is_auto else self._least

    def observe(self, n: int, tf: I64, df: I64, is_stop: np.ndarray) -> None:
        if n not in self.best:
            return
        least = self.for_ranking
        if self._documents > 1 and len(self.best[n]) == self._top:
            least = max(least, int(self.best[n][0] / math.log2(self._documents)))
        ranked = np.flatnonzero(~is_stop & (tf >= least))
        scores: F64 = np.log2(self._documents / df[ranked]) * tf[ranked]
        if len(scores) and (len(self.best[n]) < self._top or scores.max() > self.best[n][0]):
            self.adopt(self.merge(self.best, {n: scores}))

    def merge(self, best: Scores, more: Scores) -> Scores:
        """The `top` highest of each length, lowest first."""
        merged = dict(best)
        for n, scores in more.items():
            contenders = scores[scores > best[n][0]] if len(best[n]) == self._top else scores
            merged[n] = np.sort(np.concatenate([best[n], contenders]))[-self._top :]
        return merged

    def adopt(self, best: Scores) -> None:
        self.best = best
        if self._documents > 1 and all(len(scores) == self._top for scores in best.values()):
            lowest = round(float(min(scores[0] for scores in best.values())), 9)
            most_per_occurrence = math.log2(self._documents)
            value = max(self._least, int(lowest / most_per_occurrence) + 2)
            while value > self._least and round((value - 1) * most_per_occurrence, 9) >= lowest:
                value -= 1
            self.for_ranking = value
