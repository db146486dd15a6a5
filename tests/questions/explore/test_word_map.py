def test_the_sample_is_repeatable_and_spans_the_frequencies(demo_store):
    sample = demo_store.word_map(limit=200)
    assert sample.equals(demo_store.word_map(limit=200))
    assert sample["tf"].min() < 10 < 10_000 < sample["tf"].max()
    assert sample["tf"].to_list() == demo_store.entropy(sample["word"].to_list())["tf"].to_list()
