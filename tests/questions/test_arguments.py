"""What a question makes of its arguments."""

import pytest

import termchurn
from termchurn import UsageError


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
    assert demo_store.search(typed).is_empty()
    for rows in (demo_store.ngram(typed), demo_store.extensions(typed)):
        assert rows.is_empty()
    with pytest.raises(UsageError, match="more than one token"):
        demo_store.neighbors(typed)
    assert demo_store.top(contains=typed).is_empty()
    assert demo_store.phrases(contains=typed).is_empty()
    assert not demo_store.count([typed], literal=True)["tf"].sum()
    assert "has a break" in demo_store.ask("ngram", typed).notes[0]


@pytest.mark.parametrize("typed", ["tariff*", "war|peace", "war 😡"])
def test_a_question_of_plain_words_drops_no_part_of_them(demo_store, typed):
    for name, parameter in [("top", "contains"), ("phrases", "contains"), ("entropy", "words"), ("similar", "word")]:
        with pytest.raises(UsageError, match=r"pattern|count"):
            demo_store.ask(name, **{parameter: typed})
