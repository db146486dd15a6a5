"""What the tests of `keyness` and `diff` share."""

import math


def log_likelihood(count, size, other_count, other_size):
    rate = (count + other_count) / (size + other_size)
    return 2 * sum(c * math.log(c / (s * rate)) for c, s in [(count, size), (other_count, other_size)] if c)


def by_ngram(frame):
    return {row["ngram"]: row for row in frame.to_dicts()}
