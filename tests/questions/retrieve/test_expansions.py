"""`expansions`."""


def test_expansions_that_hold_more_of_the_kept_words_come_first(demo_store):
    phrases = demo_store.expansions("the canal of panama", limit=2)["ngram"]
    assert phrases.to_list() == ["construction of the panama canal", "isthmus of panama"]
