"""tests/search/test_against_naive.py compares `collocates` with a naive matcher."""


def test_a_window_of_one_word_to_the_left_counts_the_pairs(demo_store):
    found = demo_store.collocates("tariff", left=1, right=0, limit=5)
    assert "protective" in found["word"]
    assert found["count"].to_list() == demo_store.count([f"{word} tariff" for word in found["word"]])["tf"].to_list()
