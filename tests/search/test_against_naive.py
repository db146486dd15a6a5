"""Seeded random patterns, against the definitions in plain Python. The corpus's file is gone by then."""

import math
import random
import re
from collections import Counter

import naive_matching as naive
import pytest

import termchurn
from termchurn.questions.search import search as paging

TOKEN_ELEMENTS = ["ab", "ab", "abc", "ba", "bb", "cab", "cc", "dé", "rare", "rarer", "absent", "*"]
TOKEN_ELEMENTS += ["a*", "*b", "rare*", "c*b", "cc|dé", "rare|absent|c*", "/[ab]+/", "/rarer?/|cc", "z*", "?b", "a?c"]
BRACKETS = ['[lemma="ab"]', '[lemma="RA"]', '[lemma="c.*"]', '[pos="ADJ"]', '[pos="ADJ|VERB"]', '[pos!="NOUN"]', "[]"]
BRACKETS += ['[word="AB"]', '[word!="ab"]', '[word="[^a-z]+"]', '[word="Dé|Cab"]', '[lemma="ab" & pos!="NOUN"]']
BRACKETS += ['[!(pos="NOUN" | word="Ab") & lemma="ab|ba"]', '[word="BA" | lemma="cc" & pos="VERB"]', '[lemma="none"]']
CAPITALS = ["/AB/", "/[A-Z][a-z]+/", '[word="Abc"]', "/CC/|ba"]


def random_patterns(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        elements = [rng.choice(TOKEN_ELEMENTS[: rng.choice([11, 99])]) for _ in range(rng.randint(1, 4))]
        for _ in range(rng.choice([0, 0, 1, 2])):
            least = rng.choice([0, 0, 1, 2])
            extra = rng.choice([",", f"{{{least},{least + rng.randint(0, 3)}}}"])
            elements.insert(rng.randint(0, len(elements)), extra)
        yield elements, rng.random() < 0.3


def nested_patterns(seed, count, more):
    """With choices and repetitions, and `more` elements."""
    rng = random.Random(seed)

    def sequence(depth):
        elements = [element(depth) for _ in range(rng.randint(1, 2))]
        return elements + [rng.choice([",", "{0,2}"]), rng.choice(more)] * (rng.random() < 0.2)

    def element(depth):
        if depth and rng.random() < 0.5:
            return naive.Choice([sequence(depth - 1) for _ in range(2)])
        # Within parentheses, a bar outside brackets would part whole sequences.
        simple = rng.choice([TOKEN_ELEMENTS, more])
        return rng.choice([each for each in simple if depth == 2 or each[0] == "[" or "|" not in each])

    for _ in range(count):
        elements, least = sequence(2), rng.randint(0, 2)
        repeated = rng.choice([naive.Choice([["ab"], ["ba", "*"]]), *(each for each in more if each[0] == "[")])
        if rng.random() < 0.4:
            elements.insert(rng.choice([0, len(elements)]), naive.Repeat(repeated, least, least + rng.randint(0, 1)))
        if len(naive.sequences(elements)) <= 12:
            yield elements, rng.random() < 0.3


def token_text(tokens):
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


@pytest.mark.parametrize(("name", "more"), [("indexed", CAPITALS[:3]), ("annotated", BRACKETS + CAPITALS[:2])])
def test_choices_repetitions_and_brackets(sample, name, more):
    store, patterns, with_hits = sample.stores[name].where("third = 1"), [], 0
    documents = [tokens if number % 3 == 1 else [] for number, tokens in enumerate(sample.documents)]
    for elements, across_breaks in nested_patterns(name, 30, more):
        expected = [
            (f"d{number}", [str(token) for token in tokens[start:end] if token])
            for number, tokens, start, end in naive.hits(elements, documents, across_breaks)
        ]
        found = store.search(naive.typed(elements), limit=0, context=0, across_breaks=across_breaks)
        matches = [(id, re.findall(r"\w+", match.lower())) for id, match in found.select("id", "match").rows()]
        assert matches == expected, naive.typed(elements)
        patterns += [(naive.typed(elements), len(expected))] * (not across_breaks)
        with_hits += bool(expected)
    assert with_hits > 10
    assert store.count([pattern for pattern, _ in patterns]).select("pattern", "tf").rows() == patterns


def test_each_bracket_on_a_slice(sample):
    documents, patterns = sample.documents[1::3], BRACKETS + CAPITALS
    found = [[number for number, *_ in naive.hits([pattern], documents)] for pattern in patterns]
    counted = sample.stores["annotated"].where("third = 1").count(patterns)
    assert counted.select("tf", "df").rows() == [(len(numbers), len(set(numbers))) for numbers in found]


@pytest.mark.parametrize("unit", ["word", "lemma", "pos"])
def test_units(sample, unit):
    def named(token):
        return token and (str(token) if unit == "word" else getattr(token, unit))

    store, documents = sample.stores["annotated"].where("third = 1"), sample.documents[1::3]
    found = list(naive.hits(["*", ",", "*"], documents))
    forms = Counter(token_text(map(named, tokens[start:end])) for _, tokens, start, end in found)
    listed = store.count("* | *", forms=True, unit=unit, limit=0).select("form", "tf").rows()
    assert listed == sorted(forms.items(), key=lambda row: (-row[1], row[0]))

    for pos in None, "adj":
        near = [token for _, *hit in naive.hits(["ba"], documents) for token in naive.window(*hit, 2, 1)]
        every = [token for tokens in documents for token in tokens if token]
        count, tf = (Counter(named(token) for token in own if not pos or token.pos == "ADJ") for own in (near, every))
        rows = store.collocates("ba", 2, 1, min_count=1, unit=unit, pos=pos).select("word", "count", "tf").rows()
        assert sorted(rows) == sorted((name, count[name], tf[name]) for name in count)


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


def test_forms(store, sample, monkeypatch):
    monkeypatch.setattr("termchurn.corpus.search.forms.HITS_AT_ONCE", 100)
    for elements, across_breaks in random_patterns(3, 20):
        found = [
            (token_text(tokens[start:end]), number)
            for number, tokens, start, end in naive.hits(elements, sample.documents, across_breaks)
        ]
        tf, df = Counter(form for form, _ in found), Counter(form for form, _ in set(found))
        forms = store.count(" ".join(elements), forms=True, limit=0, across_breaks=across_breaks)
        assert forms.rows() == sorted(((form, tf[form], df[form]) for form in tf), key=lambda row: (-row[1], row[0]))
        page = store.count(" ".join(elements), forms=True, limit=3, offset=4, across_breaks=across_breaks)
        assert page.rows() == forms.rows()[4:7]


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
def test_sorted_pages(store, sample, order, monkeypatch):
    monkeypatch.setattr("termchurn.corpus.search.ordering.HITS_AT_ONCE", 20)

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
