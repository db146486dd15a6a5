def test_extensions_are_longer_phrases_that_hold_it_with_the_commonest_first(demo_store):
    found = demo_store.extensions("united states")
    assert len(found) > 1
    assert all(" united states " in f" {ngram} " and n > 2 for ngram, n in found.select("ngram", "n").rows())
    assert found["tf"].is_sorted(descending=True)
