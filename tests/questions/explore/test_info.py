def test_info_describes_the_run_or_the_slice(demo_store):
    assert demo_store.info().select("documents", "tokens").row(0) == (233, 1_794_757)
    assert demo_store.info(where="year >= 2012")["documents"].item() == 10
