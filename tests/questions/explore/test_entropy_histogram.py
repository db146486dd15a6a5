def test_each_word_is_in_the_bin_of_its_entropy(demo_store):
    entropies = demo_store.sql("SELECT entropy FROM words WHERE tf >= 100")["entropy"]
    bins = demo_store.entropy_histogram(min_tf=100)
    assert bins["words"].sum() == len(entropies)
    for low, high, words in bins.rows():
        assert words == entropies.is_between(low, high, closed="left").sum()
