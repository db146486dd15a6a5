"""`refine`."""

import shutil

import pytest
from running import ADDRESSES

import termchurn


def test_refine_goes_by_entropy_without_a_stoplist(tmp_path):
    store = termchurn.run(ADDRESSES, store=tmp_path, stoplist="none", ngrams=1, phrases=False)
    assert store.refine("is any of the tariff from cuba").filter("keep")["word"].to_list() == ["tariff", "cuba"]


def kept(store, query):
    return " ".join(store.refine(query).filter("keep")["word"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a of the attleboro", "attleboro"),
        ("Is any of the tariff from Cuba?", "tariff cuba"),
        ("the new deal", "new deal"),
        ("government of the people", "government people"),
        ("the treaty was not ratified", "treaty not ratified"),
        ("US AND Cuba", "us cuba"),
        ("Congress may adjourn", "congress adjourn"),
        ("to be or not to be", "to be or not to be"),
        ("?", ""),
    ],
)
def test_refine_keeps_the_topic_and_gives_a_reason_for_the_rest(demo_store, query, expected):
    rows = demo_store.refine(query)
    assert rows.columns == ["word", "entropy", "idf", "weight", "keep", "reason"]
    assert kept(demo_store, query) == expected
    assert rows["reason"].to_list() == [None if keep else "stop word" for keep in rows["keep"]]


def test_topic_words_weigh_more_and_a_repeated_word_counts_each_time(demo_store):
    weights = dict(demo_store.refine("important tariff").select("word", "weight").rows())
    assert 1 > weights["tariff"] > 2 * weights["important"] > 0
    assert demo_store.refine("tariff tariff")["weight"].sum() == pytest.approx(2 * weights["tariff"])


def test_a_stop_word_stays_where_the_corpus_makes_it_a_name_or_part_of_one(news_store):
    assert kept(news_store, "may corn futures") == "may corn futures"
    assert kept(news_store, "I sell in the first quarter") == "sell first quarter"
    assert kept(news_store, "I sell first. Quarter") == "sell quarter"


def test_refine_needs_only_the_database(news_store, tmp_path):
    shutil.copy(news_store.path / "current.duckdb", tmp_path)
    assert kept(termchurn.Store(tmp_path), "the first quarter") == "first quarter"
