"""Seeded random patterns, against the definitions in plain Python. The corpus's file is gone by then."""

import math
import random
from collections import Counter

import naive_matching as naive
import pytest

import termchurn
from termchurn.snapshot import hits as paging

TOKEN_ELEMENTS = ["ab", "ab", "abc", "ba", "bb", "cab", "cc", "dé", "rare", "rarer", "absent", "*"]
TOKEN_ELEMENTS += ["a*", "*b", "rare*", "c*b", "cc|dé", "rare|absent|c*", "/[ab]+/", "/rarer?/|cc", "z*"]


def random_patterns(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        elements = [rng.choice(TOKEN_ELEMENTS[: rng.choice([11, 99])]) for _ in range(rng.randint(1, 4))]
        for _ in range(rng.choice([0, 0, 1, 2])):
            least = rng.choice([0, 0, 1, 2])
            extra = rng.choice([",", f"{{{least},{least + rng.randint(0, 3)}}}"])
            elements.insert(rng.randint(0, len(elements)), extra)
        yield elements, rng.random() < 0.3


def spelled(tokens):
    return " ".join(token or "|" for token in tokens)


def test_the_sample_crosses_shards(store):
    assert store.sql("SELECT count(*) FROM shards").item() > 4


@pytest.mark.parametrize("across_breaks", [False, True])
def test_counts(store, sample, across_breaks):
    patterns = [elements for elements, _ in random_patterns(1, 120)]
    found = [[number for number, *_ in naive.hits(each, sample.documents, across_breaks)] for each in patterns]
    counted = store.count([" ".join(elements) for elements in patterns], across_breaks=across_breaks)
    expected = [
        (" ".join(each), len(numbers), len(set(numbers))) for each, numbers in zip(patterns, found, strict=True)
    ]
    assert counted.select("pattern", "tf", "df").rows() == expected
    assert sum(map(bool, found)) > 60


def test_a_pattern_alone_has_the_counts_that_it_has_in_a_list(store):
    patterns = [" ".join(elements) for elements, _ in random_patterns(5, 40)] + ["rare", "rarer a*", "absent"]
    assert [store.count(pattern).row(0) for pattern in patterns] == store.count(patterns).rows()


def test_the_note_on_breaks_does_not_depend_on_the_other_patterns(tmp_path, monkeypatch):
    for name, text in {"a": "one, two", "b": "three"}.items():
        (tmp_path / f"{name}.txt").write_text(text)
    monkeypatch.setenv("TERMCHURN_BOUNDS", '{"small_file_bytes": 1}')
    store = termchurn.run(list(tmp_path.glob("*.txt")), store=tmp_path / "store")
    assert store.sql("SELECT count(*) FROM shards").item() == 2
    assert "'one two' has no hit as typed, but 1 where" in store.ask("count", ["one two", "three"]).notes[0]


def test_hits_on_either_side_of_the_bitmaps_blocks(tmp_path):
    places = [0, 63, 64, 4095, 4096, 4097, 12_287, 12_288]
    (tmp_path / "long.txt").write_text(" ".join("b" if place in places else "a" for place in range(12_289)))
    store = termchurn.run(tmp_path / "long.txt", store=tmp_path / "store")
    assert store.search("b", limit=0)["start"].to_list() == [2 * place for place in places]


def test_every_ngram_has_the_counts_of_its_row(store):
    ngrams = store.sql("SELECT ngram, tf, df FROM ngrams")
    assert store.count(ngrams["ngram"]).select("pattern", "tf", "df").rows() == ngrams.rows()


def test_hits_are_quoted_as_they_were_written(sample, monkeypatch):
    monkeypatch.setattr(paging, "TOKENS_AT_ONCE", 3000)
    for elements, across_breaks in random_patterns(2, 25):
        found = sample.stores["indexed"].search(" ".join(elements), limit=0, context=2, across_breaks=across_breaks)
        expected = list(naive.hits(elements, sample.documents, across_breaks))
        assert found["id"].to_list() == [f"d{number}" for number, *_ in expected]
        for row, (number, tokens, start, end) in zip(found.iter_rows(named=True), expected, strict=True):
            text = sample.texts[number]
            assert text[row["start"] - len(row["left"]) : row["end"] + len(row["right"])] == (
                row["left"] + row["match"] + row["right"]
            )
            sides = tokens[:start], tokens[start:end], tokens[end:]
            left, match, right = ([token for token in side if token] for side in sides)
            quoted = [
                [word for word in row[side].lower().split() if word.isalpha()] for side in ("left", "match", "right")
            ]
            assert quoted == [left[-2:], match, right[:2]]


def test_forms(store, sample):
    for elements, across_breaks in random_patterns(3, 20):
        found = [
            (spelled(tokens[start:end]), number)
            for number, tokens, start, end in naive.hits(elements, sample.documents, across_breaks)
        ]
        tf, df = Counter(form for form, _ in found), Counter(form for form, _ in set(found))
        forms = store.count(" ".join(elements), forms=True, limit=0, across_breaks=across_breaks)
        assert forms.rows() == sorted(((form, tf[form], df[form]) for form in tf), key=lambda row: (-row[1], row[0]))


def test_collocates(store, sample):
    tf = Counter(token for tokens in sample.documents for token in tokens if token)
    for elements, across_breaks in random_patterns(4, 20):
        found = list(naive.hits(elements, sample.documents, across_breaks))
        near = Counter(word for _, *hit in found for word in naive.window(*hit, 3, 2))
        rows = store.collocates(" ".join(elements), 3, 2, min_count=1, across_breaks=across_breaks)
        assert dict(rows.select("word", "count").rows()) == near
        assert rows["logdice"].is_sorted(descending=True)
        for word, count, _, *measures, _ in rows.rows():
            expected = near.total() * tf[word] / tf.total()
            logdice = 14 + math.log2(2 * count / (len(found) + tf[word]))
            assert measures == pytest.approx(
                [expected, logdice, math.log2(count / expected), (count - expected) / count**0.5]
            )


@pytest.mark.parametrize("order", ["left", "right", "match"])
def test_sorted_pages(store, sample, order):
    def key(hit):
        _, tokens, start, end = hit
        sides = {"left": tokens[:start][::-1][:5], "right": tokens[end : end + 5], "match": tokens[start:end]}
        return " ".join(filter(None, sides[order]))

    expected = [f"d{number}" for number, *_ in sorted(naive.hits(["c*", "*"], sample.documents), key=key)]
    assert store.search("c* *", sort=order, limit=0)["id"].to_list() == expected
    assert store.search("c* *", sort=order, limit=7, offset=5)["id"].to_list() == expected[5:12]
    assert store.search("absent", sort=order).is_empty()


def test_a_sample_is_some_of_the_hits_and_goes_by_its_seed(sample):
    store = sample.stores["indexed"]
    every, first = store.search("ba", limit=0).rows(), store.search("ba", sample=30, limit=0).rows()
    assert len(first) == 30
    assert first == [row for row in every if row in first]
    assert store.search("ba", sample=30, limit=10, offset=10).rows() == first[10:20]
    assert store.search("ba", sample=30, seed=1, limit=0).rows() != first
    assert store.search("ba", sample=10**6, limit=0).rows() == every
