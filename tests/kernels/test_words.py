import random

import numpy as np
import pytest

from termchurn.compute.encode.vocabulary import Vocabulary
from termchurn.compute.kernels import spans
from termchurn.compute.kernels.words import hash_words
from termchurn.compute.texts import Texts


def ids_of(vocabulary, words):
    texts = Texts.of(words)
    return vocabulary.intern_all(texts.data, texts.offsets).tolist()


def words_of(vocabulary):
    texts = Texts(vocabulary.text, vocabulary.offsets)
    return [texts[word] for word in range(len(vocabulary))]


@pytest.mark.parametrize("seed", range(20))
def test_ids_go_by_arrival_and_then_by_bytes(seed):
    rng = random.Random(seed)
    stems = [b"", b"1234567", b"12345678", b"1234567812345678"]
    vocabulary, expected = Vocabulary(), {b"": 0}
    for _ in range(10):
        words = [
            rng.choice(stems) + bytes(rng.choices(b"\0a\xc3", k=rng.randint(0, 3))) for _ in range(rng.randint(1, 40))
        ]
        assert ids_of(vocabulary, words) == [expected.setdefault(word, len(expected)) for word in words]
    ordered, old_ids = vocabulary.in_byte_order()
    assert words_of(ordered) == sorted(expected)
    assert old_ids.tolist() == [expected[word] for word in sorted(expected)]


def test_words_with_the_same_hash_stay_apart():
    words = [b"word%07d" % number for number in random.Random(0).sample(range(10**7), 400_000)]
    texts, hashes = Texts.of(words), np.empty(len(words), np.uint32)
    hash_words(texts.data, texts.offsets[:-1], texts.offsets[1:], hashes)
    assert len(set(hashes.tolist())) < len(words)
    assert ids_of(Vocabulary(), words) == list(range(1, len(words) + 1))


@pytest.mark.parametrize("capacity", [3, 4, 9, 1000])
@pytest.mark.parametrize("seed", range(10))
def test_spans_are_the_same_wherever_a_block_ends(seed, capacity):
    rng = random.Random(seed)
    bits = [b"a", "я".encode(), b"\0", b" ", b"\t", b"\r\n", b"\v\f", b"\xff", b"x" * 1024]
    documents = [b"".join(rng.choices(bits, k=rng.randint(0, 20))) for _ in range(8)]
    texts, state = Texts.of(documents), np.zeros(4, np.int64)
    starts, ends = np.empty((2, capacity), np.int64)
    document_ends, found = np.empty(len(documents), np.int64), []
    while state[spans.DOCUMENT] < len(documents):
        count = spans.find_spans(texts.data, texts.offsets, state, starts, ends, document_ends)
        found += [texts.data[start:end].tobytes() for start, end in zip(starts[:count], ends[:count], strict=True)]

    def by_segment(tokens):
        return [
            segment.split() for segment in b" ".join(token or b"|" for token in tokens).split(b"|") if segment.split()
        ]

    tokens = [document.replace(b"\xff", b" | ").split() for document in documents]
    assert state[spans.OVERSIZED] == sum(len(token) > 1024 for own in tokens for token in own)
    for own, start, end in zip(tokens, [0, *document_ends], document_ends, strict=False):
        assert found[end - 1] == b""
        assert by_segment(found[start:end]) == by_segment([token if len(token) <= 1024 else b"" for token in own])
