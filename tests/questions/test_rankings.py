"""`top`, `phrases`, `entropy` and `refine`."""

import pytest
from running import ADDRESSES

import termchurn
from termchurn import UsageError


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


def test_entropy_of_typed_words_and_rankings(demo_store):
    rows = demo_store.entropy(["The", "tariff,", "attleboro"]).to_dicts()
    assert [row["word"] for row in rows] == ["the", "tariff", "attleboro"]
    assert rows[0]["entropy"] > rows[1]["entropy"]
    assert (rows[2]["tf"], rows[2]["entropy"]) == (0, None)
    assert demo_store.entropy(generic=True, limit=1)["word"].item() == "and"
    specific = demo_store.entropy(specific=True)
    assert specific["tf"].min() >= 50
    assert specific["entropy"].is_sorted()


def test_refine_goes_by_entropy_without_a_stoplist(tmp_path):
    store = termchurn.run(ADDRESSES, store=tmp_path, stoplist="none", ngrams=1, phrases=False)
    assert store.refine("is any of the tariff from cuba").filter("keep")["word"].to_list() == ["tariff", "cuba"]


def test_expansions_that_hold_more_of_the_kept_words_come_first(demo_store):
    phrases = demo_store.expansions("the canal of panama", limit=2)["ngram"]
    assert phrases.to_list() == ["construction of the panama canal", "isthmus of panama"]


@pytest.mark.parametrize(
    ("ask", "remedy"),
    [
        (lambda store: store.phrases(), "--no-phrases"),
        (lambda store: store.repeats(), "--repeats"),
        (lambda store: store.keyness("x"), "--group-by"),
        (lambda store: store.sql("FROM group_ngrams"), "--group-by"),
        (lambda store: store.top(6), "--ngrams"),
        (lambda store: store.top(by="size"), "tfidf"),
        (lambda store: store.top(limit=-1), "--limit"),
        (lambda store: store.entropy(), "--specific"),
        (lambda store: store.diff(), "--keep"),
        (lambda store: termchurn.Store(store.path, run="1").top(), "termchurn runs"),
        (lambda store: termchurn.Store(store.path / "none").top(), "termchurn run FILES"),
    ],
)
def test_a_refusal_names_the_remedy(bare_store, ask, remedy):
    with pytest.raises(UsageError, match=remedy):
        ask(bare_store)


def test_no_look_up_reads_across_a_typed_break(demo_store):
    assert demo_store.ngram("Supreme Court")["tf"].item() > 100
    typed = "supreme. court"
    assert demo_store.kwic(typed).is_empty()
    for rows in (demo_store.ngram(typed), demo_store.extensions(typed), demo_store.neighbors(typed)):
        assert rows.is_empty()
    assert demo_store.top(contains=typed).is_empty()
    assert demo_store.phrases(contains=typed).is_empty()
    assert not demo_store.by_group(typed)["tf"].sum()
    assert "has a break" in demo_store.ask("ngram", typed).notes[0]
