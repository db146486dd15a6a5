"""`similar`."""

import math
import random
from collections import Counter, defaultdict

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termchurn


def half(counts, kinds, lift, chances):
    total = sum(counts.values()) / kinds
    pmi = {context: math.log(count / total / chances[context.strip("_ ")]) for context, count in counts.items()}
    shift = max(0, min(math.log(lift), max(pmi.values(), default=0) / 2))
    strengths = {context: value - shift for context, value in pmi.items() if value > shift}
    return {context: value / math.hypot(*strengths.values()) for context, value in strengths.items()}


def naive_vectors(texts):
    documents = [text.replace(".", "").split() for text in texts]
    tf = Counter(word for words in documents for word in words)
    smoothed = {word: count**0.75 for word, count in tf.items() if count > 1}
    chances = {word: value / sum(smoothed.values()) for word, value in smoothed.items()}
    beside, near = defaultdict(Counter), defaultdict(Counter)
    for words in documents:
        for at, word in enumerate(words):
            for place in range(max(0, at - 4), min(len(words), at + 5)):
                if place != at and (other := words[place]) in chances:
                    near[word][other] += 5 - abs(place - at)
                    if abs(place - at) == 1:
                        beside[word][f"{other} _" if place < at else f"_ {other}"] += 1
    return tf, {word: half(beside[word], 2, 2, chances) | half(near[word], 1, 5, chances) for word in tf}


@pytest.fixture(scope="module")
def texts():
    chance, words = random.Random(0), [first + second for first in "bcdfghjklmnpqr" for second in "aeiouyxz"]
    shares = [1 / rank**1.3 for rank in range(1, len(words) + 1)]
    return [
        " ".join(
            word + "." * (chance.random() < 0.1) for word in chance.choices(words, shares, k=chance.randint(1, 15))
        )
        for _ in range(300)
    ]


@pytest.fixture(scope="module")
def store(texts, tmp_path_factory):
    corpus = pl.DataFrame({"text": texts, "number": range(len(texts))})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", '{"piece_bytes": 3000}')
        return termchurn.run(corpus, store=tmp_path_factory.mktemp("similar"))


@pytest.mark.parametrize(
    ("first", "workers", "bounds"),
    [(0, 1, {}), (100, 3, {"sort_rows": 90, "block_bytes": 1024, "arena_bytes": 4096})],
    ids=["whole", "a slice, in tiny buffers"],
)
def test_similarities_and_their_reasons_equal_the_definition(store, texts, set_bounds, first, workers, bounds):
    set_bounds(**bounds)
    tf, vectors = naive_vectors(texts[first:])
    for word, _ in tf.most_common()[::9]:
        rows = store.similar(word, min_tf=2, limit=0, where=f"number >= {first}", workers=workers)
        products = {
            other: {context: weight * vector[context] for context, weight in vectors[word].items() if context in vector}
            for other, vector in vectors.items()
            if other != word and tf[other] >= 2
        }
        expected = {other: sum(own.values()) / 2 for other, own in products.items() if own}
        assert dict(rows.select("word", "similarity").rows()) == pytest.approx(expected, abs=2e-5)
        assert rows["similarity"].is_sorted(descending=True)
        for other, _, count, shared in rows.rows():
            strongest = sorted(products[other].values(), reverse=True)[:3]
            assert [products[other][context] for context in shared] == pytest.approx(strongest, abs=1e-5)
            assert count == tf[other]


def test_substitutes_lead_and_a_page_is_part_of_the_whole_list(demo_store):
    rows = demo_store.similar("France", limit=0)
    assert len({"spain", "italy", "germany", "russia", "belgium", "britain"} & set(rows["word"][:8])) >= 4
    assert rows["tf"].min() >= 50
    assert_frame_equal(termchurn.Store(demo_store.path).similar("france", limit=5, offset=3), rows[3:8])
    assert len(list(demo_store.path.glob("slices/*-*.contexts"))) == 1


def test_words_with_the_same_contexts_are_as_similar_as_can_be(tmp_path):
    texts = [f"my {pet} sleeps here" for pet in ("cat", "dog")] * 3 + ["a red bus stops there"] * 3
    store = termchurn.run(termchurn.documents(texts), store=tmp_path, lean=True)
    assert store.similar("cat").row(0)[:3] == ("dog", 1, 3)
    assert "does not occur" in store.ask("similar", "tram").notes[0]
    assert "lower --min-tf" in store.ask("similar", "cat", min_tf=9).notes[0]
    for typed in ("red bus", "..."):
        with pytest.raises(termchurn.UsageError, match="one word"):
            store.similar(typed)
