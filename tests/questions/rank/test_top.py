"""`top`."""

import pytest


@pytest.mark.parametrize("by", ["tfidf", "tf", "df", "ridf"])
@pytest.mark.parametrize("length", [None, 1, 4])
def test_top_is_a_page_of_the_whole_ranking(demo_store, by, length):
    expected = demo_store.sql(
        f"SELECT ngram FROM ngrams WHERE NOT is_stop AND n = coalesce(?, n) "
        f"ORDER BY round({by}, 9) DESC, tf DESC, ngram LIMIT 300 OFFSET 7",
        [length],
    )
    assert demo_store.top(length, by, limit=300, offset=7)["ngram"].to_list() == expected["ngram"].to_list()


def test_top_agrees_with_top_ngrams(demo_store):
    ranked = demo_store.sql("SELECT ngram FROM top_ngrams WHERE n = 3 ORDER BY rank")["ngram"].to_list()
    assert demo_store.top(3, limit=1000)["ngram"].to_list() == ranked
    assert ranked[0] == "the secretary of"


def test_filters(demo_store):
    assert demo_store.top(by="tf", stop=True, limit=1)["ngram"].item() == "the"
    assert all(" war " in f" {ngram} " for ngram in demo_store.top(contains="War", limit=0)["ngram"])
    assert "the secretary of" not in demo_store.top(3, whole=True)["ngram"]
    assert demo_store.phrases(contains="Columbia", limit=1)["ngram"].item() == "district of columbia"
    assert demo_store.extensions("civil service", limit=1)["ngram"].item() == "civil service commission"
