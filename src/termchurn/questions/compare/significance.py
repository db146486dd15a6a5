"""How many of a period's documents must hold an n-gram, for chance to explain none of the many that are tested.

In a quiet period, the documents that hold an n-gram fall at random among those of the period and of its baseline, so
the period's share of them is hypergeometric: this is Fisher's exact test, one-sided. The chance of any false alarm is
at most the sum of each n-gram's chance of one (Bonferroni). That sum is taken over the chances that the discrete
tests really have, so the many n-grams that are too rare ever to pass cost nothing, as Tarone proposed.
"""

from collections.abc import Mapping

import numpy as np

from termchurn.native import F64, I64

# Counts further above their mean than this have no chance worth adding.
_DEVIATIONS, _MARGIN = 12, 40


def critical_counts(tested: Mapping[int, int], size: int, span_size: int, false_alarms: float) -> dict[int, int]:
    """For each total df that can be significant, the least count in the period that is.

    `tested` gives the number of n-grams with each df in the span, which is the period and its baseline.
    """
    log_factorials = np.concatenate([[0], np.cumsum(np.log(np.arange(1, span_size + 1)))])
    totals, counts, p_values, alarms = [], [], [], []
    for total, ngrams in tested.items():
        high, chances = _upper_tail(total, size, span_size, log_factorials)
        totals.append(np.full(len(high), total))
        counts.append(high)
        p_values.append(np.cumsum(chances))
        alarms.append(ngrams * chances)
    if not totals:
        return {}
    # Admit the outcomes in order of p-value, for as long as the expected number of false alarms allows.
    order = np.argsort(np.concatenate(p_values), kind="stable")
    admitted = order[np.cumsum(np.concatenate(alarms)[order]) <= false_alarms]
    # The last of each total is its least.
    return dict(zip(np.concatenate(totals)[admitted].tolist(), np.concatenate(counts)[admitted].tolist(), strict=True))


def _upper_tail(total: int, size: int, span_size: int, log_factorials: F64) -> tuple[I64, F64]:
    """The counts above the mean, highest first, and the chance of each."""

    def log_ways(of: int, chosen: I64 | int) -> F64:
        return log_factorials[of] - log_factorials[chosen] - log_factorials[of - chosen]

    mean = total * size / span_size
    counts = np.arange(min(total, size, int(mean + _DEVIATIONS * mean**0.5) + _MARGIN), int(mean), -1)
    return counts, np.exp(
        log_ways(size, counts) + log_ways(span_size - size, total - counts) - log_ways(span_size, total)
    )
