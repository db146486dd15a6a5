"""The smallest tf that is kept: given, or with `--min-count auto` as high as cannot change `top_ngrams`."""

import math

import numpy as np

from termchurn.compute.kernels.native import F64, I64
from termchurn.settings import Settings

Scores = dict[int, F64]


class Cutoff:
    """An n-gram scores at most tf·log2 D, so one with a tf below `value` cannot reach the best scores seen so far.

    Those are never above the best of the whole corpus, so a worker may prune by its own as it goes.
    """

    def __init__(self, settings: Settings, documents: int) -> None:
        self.is_auto = settings.min_count == "auto"
        self.value = 2 if settings.min_count == "auto" else settings.min_count
        self._top, self._documents = settings.top, documents
        self.best: Scores = {n: np.empty(0) for n in range(settings.ngrams[0], settings.ngrams[1] + 1)}

    def observe(self, n: int, tf: I64, df: I64, is_stop: np.ndarray) -> None:
        if self.is_auto and n in self.best:
            ranked = ~is_stop & (tf >= 2)
            self.adopt(self.merge(self.best, {n: tf[ranked] * np.log2(self._documents / df[ranked])}))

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
            value = int(lowest / most_per_occurrence) + 2
            while value > 2 and round((value - 1) * most_per_occurrence, 9) >= lowest:
                value -= 1
            self.value = value
