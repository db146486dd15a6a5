"""Whole runs under mpiexec, compared table by table with the naive reference."""

import gzip
import json
import os
import random
import re
from itertools import islice

import pytest
from counting_check import TINY_BOUNDS, assert_store_is_right, random_documents, write_documents
from running import ADDRESSES, query

import termchurn


@pytest.mark.parametrize("seed", range(int(os.environ.get("TERMCHURN_TEST_SEEDS", 12))))
def test_random_corpora_and_settings(tmp_path, set_bounds, monkeypatch, seed):
    # Some run the kernels as users have them.
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1" if seed % 3 else "0")
    rng = random.Random(seed)
    documents = random_documents(rng, rng.choice([1, 30, 120, 120]), rng.choice([3, 40, 400, 3000]))
    groups = [rng.choice("xyz") for _ in documents]
    stop = set(documents[0][0][:2])
    (tmp_path / "stop.txt").write_text("\n".join(stop), encoding="utf-8")
    settings = {
        "workers": [1, 2, 3, 5][seed % 4],
        "sub": rng.choice([None, 1, 2, 7]),
        "parts": rng.choice([None, 1, 3, 50]),
        "window": rng.choice([1, 1, 2, 10]),
        "ngrams": rng.choice([(1, 5), (1, 5), (1, 1), (2, 2), (3, 4), (1, 9)]),
        "min_count": rng.choice([1, 2, 2, 7, "auto"]),
        "top": rng.choice([3, 1000]),
        "stoplist": [str(tmp_path / "stop.txt"), rng.choice(["none", "none", "auto"])],
        "phrases": rng.random() < 0.7,
        "group_by": rng.choice([None, "group"]),
        "repeats": rng.choice([None, 2, 6]),
    }
    set_bounds(**{name: bound for name, bound in TINY_BOUNDS.items() if rng.random() < 0.8})
    termchurn.run(write_documents(tmp_path / "in.jsonl", documents, groups), store=tmp_path / "store", **settings)
    assert_store_is_right(tmp_path / "store", documents, settings, stop, groups)


@pytest.mark.parametrize(
    "settings",
    [
        {"workers": 2},
        {"workers": 3, "min_count": "auto", "top": 20, "ngrams": (1, 3), "sub": 4},
        {"workers": 1, "stoplist": ["auto"], "window": 3, "ngrams": (2, 4), "repeats": 8},
    ],
)
@pytest.mark.slow
def test_real_text(tmp_path, set_bounds, settings):
    with gzip.open(ADDRESSES, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"].lower() for line in islice(lines, 20)]
    sentences = [re.findall("[a-z]+", sentence) for text in texts for sentence in text.split(". ")]
    documents = [[words] for words in sentences if words]
    settings = {"stoplist": ["none"], **settings}
    set_bounds(piece_bytes=50_000)
    termchurn.run(write_documents(tmp_path / "in.jsonl", documents), store=tmp_path / "store", **settings)
    assert_store_is_right(tmp_path / "store", documents, settings)
    if settings.get("min_count") == "auto":
        assert query(tmp_path / "store", "SELECT min(tf) FROM ngrams")[0][0] > 2


SKEWED = {
    "one word repeated": [[["a"] * 3000]],
    "one word in many documents": [[["a"] * length] for length in range(1, 80)],
    "many distinct neighbours": [[[word for number in range(1500) for word in ("hub", f"w{number}")]]],
    "one document copied": [[["to", "be", "or", "not", "to", "be"], ["that", "is", "it"]]] * 400,
    "documents longer than a block": [[["a", "b", "c"] * 500]] * 4,
}


@pytest.mark.parametrize("name", SKEWED)
@pytest.mark.slow
def test_skew_is_exact_with_parts_too_large_to_sort(tmp_path, set_bounds, name):
    documents = SKEWED[name]
    groups = ["even", "odd"] * len(documents)
    groups = groups[: len(documents)]
    settings = {"workers": 2, "stoplist": ["none"], "group_by": "group", "repeats": 4}
    set_bounds(**TINY_BOUNDS)
    termchurn.run(write_documents(tmp_path / "in.jsonl", documents, groups), store=tmp_path / "store", **settings)
    assert_store_is_right(tmp_path / "store", documents, settings, groups=groups)
    assert query(tmp_path / "store", "SELECT sum(bytes_spilled) FROM run_ranks")[0][0] > 0


def test_the_longest_ngrams_and_a_footer_of_300_tokens(tmp_path):
    footer = [[f"f{row}x{column}" for column in range(100)] for row in range(3)]
    documents = [[[f"body{number}"], *footer] for number in range(5)]
    settings = {"ngrams": (62, 64), "repeats": 64, "stoplist": ["none"]}
    termchurn.run(write_documents(tmp_path / "in.jsonl", documents), store=tmp_path / "store", **settings)
    assert_store_is_right(tmp_path / "store", documents, settings)
    assert query(tmp_path / "store", "SELECT n, tf, df FROM repeats") == [(300, 5, 5)]
