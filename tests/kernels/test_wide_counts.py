"""Counts past 2^32, which no corpus small enough for a test could reach."""

import math

import numpy as np
import pytest

from termchurn.compute.encode.word_list import WordList
from termchurn.compute.kernels import classes, entropy
from termchurn.tokens.texts import Texts


def test_the_dictionary_adds_in_64_bits():
    texts = Texts.of([b"", b"the"])
    words = WordList(np.pad(texts.data, (0, 16)), texts.offsets, np.array([0, 2**32 - 1]), np.array([0, 2**31]))
    dictionary = words.merged(words).merged(words)
    assert (dictionary.tf[1], dictionary.df[1]) == (3 * (2**32 - 1), 3 * 2**31)


def test_a_pair_adds_its_rows_in_64_bits():
    largest = 2**31 - 1
    rows = np.array([[1, 2, 2 * largest + 1]] * 5, np.uint32)
    words, neighbours = np.empty((2, 5), np.uint32)
    left, right = np.empty((2, 5), np.int64)
    assert (
        entropy.merge_pairs(rows, np.zeros(3, np.uint32), np.empty(10, np.int64), words, neighbours, left, right) == 1
    )

    totals, partials = np.empty(2, np.int64), np.empty(3)
    entropy.sum_partials(words[:1], left, right, np.empty(1, np.uint32), totals, partials)
    assert totals.tolist() == [0, 5 * largest]
    assert partials[2] == pytest.approx(5 * largest * math.log2(5 * largest))


def test_a_heavy_hitter_counts_on_past_32_bits():
    figures, after, nothing = np.array([2**32 - 1, 2**32 - 1, -1, 0]), np.full(3, 2**32 - 1), np.empty(0, np.int64)
    classes.tally_heavy_hitter(
        np.array([[1, 2, 7], [1, 2, 2**32 - 2]], np.uint32), 2, 1, figures, after, nothing, nothing
    )
    assert (figures[classes.TF], figures[classes.DF], after[2]) == (2**32 + 1,) * 3
