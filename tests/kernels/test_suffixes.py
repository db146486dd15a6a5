import random

import numpy as np
import pytest

from termchurn.compute.count.layout import Layout
from termchurn.compute.count.suffix_array import SuffixArray


def sorted_array(documents, longest, words, cutoff=1):
    rows = [
        [*(document + [0] * longest)[start : start + longest], number]
        for number, document in enumerate(documents)
        for start in range(len(document))
    ]
    array = SuffixArray(Layout(1, longest), len(rows), words)
    array.sort(np.array(rows, np.uint32), cutoff)
    return array, [tuple(word for word in row[:-1] if word) for row in rows]


def counts(array, cutoff):
    return {
        tuple(words): (tf, df)
        for n in range(1, array.layout.longest + 1)
        for found in array.classes(n, cutoff, batch=3)
        for words, tf, df in zip(found.words.tolist(), found.tf, found.df, strict=True)
    }


def test_a_rose_is_a_rose():
    a, is_, rose = 1, 2, 3
    array, _ = sorted_array([[a, rose, is_, a, rose]], longest=5, words=4)
    assert array.order.tolist() == [3, 0, 2, 4, 1]
    assert array.lcp[:5].tolist() == [0, 2, 0, 0, 1]
    assert counts(array, 2) == {(a,): (2, 1), (a, rose): (2, 1), (rose,): (2, 1)}


@pytest.mark.parametrize("words", [3, 2000, 100_000, 5_000_000])
@pytest.mark.parametrize("seed", range(25))
def test_order_lcp_and_classes_equal_the_naive_ones(seed, words):
    rng = random.Random(seed)
    alphabet = [rng.randrange(1, words) for _ in range(rng.randint(1, 5))]
    documents = [rng.choices(alphabet, k=rng.randint(1, 30)) for _ in range(rng.randint(1, 6))]
    longest, cutoff = rng.randint(1, 7), rng.randint(1, 4)

    array, suffixes = sorted_array(documents, longest, words)
    assert array.order.tolist() == sorted(range(len(suffixes)), key=suffixes.__getitem__)
    for place in range(1, len(suffixes)):
        first, second = suffixes[array.order[place - 1]], suffixes[array.order[place]]
        assert array.lcp[place] == max(n for n in range(min(len(first), len(second)) + 1) if first[:n] == second[:n])

    places = {}
    for number, document in enumerate(documents):
        for start in range(len(document)):
            for stop in range(start + 1, min(start + longest, len(document)) + 1):
                places.setdefault(tuple(document[start:stop]), []).append(number)
    expected = {ngram: (len(found), len(set(found))) for ngram, found in places.items() if len(found) >= cutoff}
    assert counts(sorted_array(documents, longest, words, cutoff)[0], cutoff) == expected
