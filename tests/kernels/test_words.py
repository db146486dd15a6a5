import functools
import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from termchurn.compute.encode.word_list import WordList
from termchurn.compute.kernels.classes import NUMBER, mark_numbers
from termchurn.corpus.kernels import spans
from termchurn.corpus.kernels.words import hash_words
from termchurn.corpus.shards.strings import Strings
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.settings import Settings
from termchurn.tokens.facts_cache import load_facts
from termchurn.tokens.rules import Rules
from termchurn.tokens.texts import Texts


def random_words(rng):
    stems = [b"", b"1234567", b"12345678", b"1234567812345678"]
    return [rng.choice(stems) + bytes(rng.choices(b"\0a\xc3", k=rng.randint(0, 3))) for _ in range(rng.randint(1, 40))]


def ids_of(vocabulary, words):
    texts = Texts.of(words)
    return vocabulary.intern_all(texts.data, texts.offsets).tolist()


def words_of(vocabulary):
    texts = Texts(vocabulary.text, vocabulary.offsets)
    return [texts[word] for word in range(len(vocabulary))]


@pytest.mark.parametrize("seed", range(20))
def test_ids_go_by_arrival_and_then_by_bytes(seed):
    rng = random.Random(seed)
    vocabulary, expected = Vocabulary(), {b"": 0}
    for _ in range(10):
        words = random_words(rng)
        assert ids_of(vocabulary, words) == [expected.setdefault(word, len(expected)) for word in words]
    assert words_of(vocabulary) == list(expected)
    assert vocabulary.byte_order().tolist() == [expected[word] for word in sorted(expected)]


@pytest.mark.parametrize("seed", range(20))
def test_word_lists_merge_in_byte_order_and_add_their_counts(seed):
    rng = random.Random(seed)
    tf, df = Counter({b"": 0}), Counter({b"": 0})

    def random_shard():
        words = sorted(set(random_words(rng)) - {b""}, key=lambda _: rng.random())
        counts = np.array([[0, 0], *([rng.randrange(2**32), rng.randrange(2**32)] for _ in words)], np.uint32)
        for total, column in zip((tf, df), counts[1:].T.tolist(), strict=True):
            total.update(dict(zip(words, column, strict=True)))
        texts = Texts.of([b"", *words])
        return SimpleNamespace(word_bytes=lambda: (texts.data, texts.offsets), tf=counts[:, 0], df=counts[:, 1])

    lists = [WordList.of([random_shard() for _ in range(rng.randint(0, 3))], id)[0] for _ in range(rng.randint(1, 5))]
    dictionary = functools.reduce(WordList.merged, lists)
    assert words_of(dictionary) == sorted(tf)
    assert dictionary.ids_of(lists[0]).tolist() == [sorted(tf).index(word) for word in words_of(lists[0])]
    assert dictionary.tf.tolist() == [tf[word] for word in sorted(tf)]
    assert dictionary.df.tolist() == [df[word] for word in sorted(tf)]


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


def test_a_number_has_a_digit_before_any_letter():
    numbers, others = ["12", "$5", "4th", "€3,50", "(١٢)", "½", "𝟗x"], ["", "a1", "é2", "“b2”", "字3", "...", "😀"]
    words, kinds = Strings.of(others + numbers), np.ones(len(others + numbers), np.uint8)
    mark_numbers(words.text, words.offsets, load_facts(Rules.of(Settings())), kinds)
    assert kinds.tolist() == [1] * len(others) + [1 + NUMBER] * len(numbers)
